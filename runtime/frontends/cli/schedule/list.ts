import { table } from "../../../base/format.ts";
import { command } from "../command.ts";
import { SERVER_FLAGS, temporalClient } from "../shared/temporal_flags.ts";
import { connected, scheduleRow } from "./shared.ts";

export default command({
  summary: "List the schedules, each with its next time and its last run",
  flags: SERVER_FLAGS,
  examples: ["rote schedule list --temporal localhost:7233"],
  async run(_words, flags, context) {
    const { listSchedules } = await temporalClient();
    const schedules = await connected(flags, context, listSchedules);
    return { data: { schedules }, text: table(schedules.map(scheduleRow)) || "no schedules" };
  },
});
