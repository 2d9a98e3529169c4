import { Gateway } from "../../../actions/call/gateway.ts";
import { oneLine } from "../../../base/text.ts";
import type { Link } from "../../../durable/link.ts";
import type { Schedule } from "../../../durable/schedules.ts";
import type { Context, FlagValues } from "../command.ts";
import { onTemporal, type PlaceFlags, SERVER_FLAGS } from "../shared/temporal_flags.ts";

export const schedules = () => import("../../../durable/schedules.ts");

export function changeCommand(change: "pause" | "unpause" | "delete", state: string) {
  return {
    takes: "NAME",
    flags: SERVER_FLAGS,
    async run([name]: string[], flags: FlagValues<typeof SERVER_FLAGS>, context: Context) {
      const { changeSchedule } = await schedules();
      await linked(flags, context, (link) => changeSchedule(link, name!, change));
      return { data: { name, state }, text: `${name} is ${state}` };
    },
  };
}

export async function linked<T>(
  flags: PlaceFlags,
  { home }: Context,
  work: (link: Link) => Promise<T>,
): Promise<T> {
  return onTemporal({ flags, gateway: await Gateway.open(home) }, work);
}

export function rowOf({ name, play, when, paused, next_at, runs: [last] }: Schedule): string[] {
  return [
    name,
    play,
    when,
    paused ? "paused" : `next ${next_at ?? "never"}`,
    last ? `last ${last}` : "",
  ].map(oneLine);
}
