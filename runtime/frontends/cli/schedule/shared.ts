import type { ScheduleSummary } from "../../../../packages/temporal/src/client/schedules.ts";
import { Gateway } from "../../../actions/call/gateway.ts";
import { oneLine } from "../../../base/text.ts";
import type { Context, FlagValues } from "../command.ts";
import { onTemporal, SERVER_FLAGS, temporalClient } from "../shared/temporal_flags.ts";

export function changeCommand(change: "pause" | "unpause" | "delete", state: string) {
  return {
    takes: "NAME",
    flags: SERVER_FLAGS,
    async run([name]: string[], flags: FlagValues<typeof SERVER_FLAGS>, { home }: Context) {
      const { changeSchedule } = await temporalClient();
      const gateway = await Gateway.open(home);
      await onTemporal({ flags, gateway }, (temporal) => changeSchedule(temporal, name!, change));
      return { data: { name, state }, text: `${name} is ${state}` };
    },
  };
}

export function scheduleRow({ name, play, when, paused, next_at, runs: [last] }: ScheduleSummary) {
  const next = paused ? "paused" : `next ${next_at ?? "never"}`;
  return [name, play, when, next, last ? `last ${last}` : ""].map(oneLine);
}
