import type { ScheduleTiming } from "../../../../packages/temporal/src/client/schedules.ts";
import { Gateway } from "../../../actions/call/gateway.ts";
import { openPlay } from "../../../api/open_play.ts";
import { checkName } from "../../../base/home.ts";
import { command, usageError } from "../command.ts";
import { onTemporal, QUEUE_FLAGS, temporalClient } from "../shared/temporal_flags.ts";
import { scheduleRow } from "./shared.ts";

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

export default command({
  takes: "NAME PLAY [NAME=VALUE...]",
  summary: "Have Temporal run the current version of a Play on a schedule",
  flags: {
    every: { value: "TIME", help: "At this interval, such as 90s, 15m, 6h or 1d" },
    cron: { value: "SPEC", help: "At these times, such as '0 6 * * MON-FRI'" },
    "time-zone": { value: "ZONE", help: "The zone of --cron, such as Europe/Paris (UTC)" },
    ...QUEUE_FLAGS,
  },
  examples: [
    "rote schedule add morning latest-comments repo=beta --cron '0 6 * * *' --temporal localhost:7233",
  ],
  async run([name, target, ...words], flags, { home, warn }) {
    const { addSchedule } = await temporalClient();
    const schedule = { name: checkName("schedule", name!), words, timing: timingOf(flags) };
    const asked = { ...schedule, setting: await openPlay(home, target!, { warn }) };
    const gateway = await Gateway.open(home);
    const added = await onTemporal({ flags, gateway }, (temporal) => addSchedule(temporal, asked));
    return { data: added, rows: [scheduleRow(added)] };
  },
});

function timingOf(
  { every, cron, "time-zone": timezone }: { every?: string; cron?: string; "time-zone"?: string },
): ScheduleTiming {
  if ((every === undefined) === (cron === undefined) || (timezone && !cron)) {
    throw usageError("give either --every TIME, or --cron SPEC and perhaps --time-zone");
  }
  if (cron !== undefined) {
    return { text: `${cron} ${timezone ?? "UTC"}`, spec: { cronExpressions: [cron], timezone } };
  }
  const [, count, unit] = /^([1-9]\d{0,5}) ?([smhd])$/i.exec(every!.trim()) ?? [];
  if (!unit) throw usageError(`--every must be as in 90s, 15m, 6h or 1d, got "${every}"`);
  const milliseconds = Number(count) * SECONDS[unit.toLowerCase()]! * 1000;
  return { text: `every ${every}`, spec: { intervals: [{ every: milliseconds }] } };
}
