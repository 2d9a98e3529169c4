import { Gateway } from "../../../actions/call/gateway.ts";
import { oneLine } from "../../../base/text.ts";
import type { TemporalConnection } from "../../../../packages/temporal/src/client/connection.ts";
import type { ScheduleSummary } from "../../../../packages/temporal/src/client/schedules.ts";
import type { Context, FlagValues } from "../command.ts";
import {
  onTemporal,
  SERVER_FLAGS,
  temporalClient,
  type TemporalFlags,
} from "../shared/temporal_flags.ts";

export function changeCommand(change: "pause" | "unpause" | "delete", state: string) {
  return {
    takes: "NAME",
    flags: SERVER_FLAGS,
    async run([name]: string[], flags: FlagValues<typeof SERVER_FLAGS>, context: Context) {
      const { changeSchedule } = await temporalClient();
      await connected(flags, context, (temporal) => changeSchedule(temporal, name!, change));
      return { data: { name, state }, text: `${name} is ${state}` };
    },
  };
}

export async function connected<T>(
  flags: TemporalFlags,
  { home }: Context,
  work: (temporal: TemporalConnection) => Promise<T>,
): Promise<T> {
  return onTemporal({ flags, gateway: await Gateway.open(home) }, work);
}

export function scheduleRow(
  { name, play, when, paused, next_at, runs: [last] }: ScheduleSummary,
): string[] {
  return [
    name,
    play,
    when,
    paused ? "paused" : `next ${next_at ?? "never"}`,
    last ? `last ${last}` : "",
  ].map(oneLine);
}
