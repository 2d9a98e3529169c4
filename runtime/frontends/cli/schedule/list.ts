import { Gateway } from "../../../actions/call/gateway.ts";
import { command } from "../command.ts";
import { onTemporal, SERVER_FLAGS, temporalClient } from "../shared/temporal_flags.ts";
import { scheduleRow } from "./shared.ts";

export default command({
  summary: "List the schedules, each with its next time and its last run",
  flags: SERVER_FLAGS,
  examples: ["rote schedule list --temporal localhost:7233"],
  async run(_words, flags, { home }) {
    const { listSchedules } = await temporalClient();
    const schedules = await onTemporal({ flags, gateway: await Gateway.open(home) }, listSchedules);
    return { data: { schedules }, rows: schedules.map(scheduleRow), ifEmpty: "no schedules" };
  },
});
