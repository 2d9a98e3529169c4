/** Workers and schedules on Temporal. */
import { openPlay, STEP_KINDS } from "../../api/wiring.ts";
import { RoteError } from "../../base/errors.ts";
import { table } from "../../base/format.ts";
import { checkName } from "../../base/home.ts";
import { oneLine } from "../../base/text.ts";
import type { Link } from "../../durable/link.ts";
import type { Schedule, Timing } from "../../durable/schedules.ts";
import { Gateway } from "../../actions/call/gateway.ts";
import { KEY_PATTERN } from "../../registry/package/signing.ts";
import { ALLOW_FLAGS, allowedBy } from "./allow_flags.ts";
import { command, type Context } from "./command.ts";
import { wholeNumber } from "./input.ts";
import {
  onTemporal,
  type PlaceFlags,
  placeFor,
  QUEUE_FLAGS,
  SERVER_FLAGS,
} from "./temporal_flags.ts";
import { log } from "./terminal.ts";

const SLOTS = 32;
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const schedules = () => import("../../durable/schedules.ts");

const CHANGES = [
  ["pause", "pause", "paused", "Start no more runs of a schedule, until it is resumed"],
  ["resume", "unpause", "resumed", "Let a paused schedule start runs again"],
  ["remove", "delete", "removed", "Delete a schedule; a run that is under way goes on"],
] as const;

export const commands = [
  command({
    name: "worker",
    summary: "Run the steps of approved Plays for Temporal, with this home's adapters and vault",
    flags: {
      ...QUEUE_FLAGS,
      trust: { value: "KEY", repeats: true, help: "Also run any package that this key has signed" },
      slots: { value: "N", help: `The most steps at work at once (${SLOTS})` },
      ...ALLOW_FLAGS,
    },
    examples: ["rote worker --temporal localhost:7233 --queue nightly"],
    async run(_words, flags, { home }) {
      if (!flags.trust.every((key) => new RegExp(KEY_PATTERN).test(key))) {
        throw new RoteError(
          "usage",
          "--trust takes a publisher's key, as rote registry key prints it",
        );
      }
      const gateway = await Gateway.open(home);
      const place = await placeFor(flags, gateway);
      const slots = wholeNumber("slots", flags.slots) ?? SLOTS;
      const { serve } = await import("../../durable/worker.ts");
      await serve(place, gateway, {
        kinds: STEP_KINDS,
        trustedKeys: flags.trust,
        choices: { allowed: allowedBy(flags), unconfined: flags["no-sandbox"] },
        slots,
        signal: stopSignal(),
        say: (line) => log(`${oneLine(line)}\n`),
      });
      return { data: { queue: place.queue } };
    },
  }),
  command({
    name: "schedule add",
    takes: "NAME PLAY [NAME=VALUE...]",
    summary: "Have Temporal start a Play, as it is now, again and again",
    flags: {
      every: { value: "TIME", help: "At this interval, such as 90s, 15m, 6h or 1d" },
      cron: { value: "SPEC", help: "At these times, such as '0 6 * * MON-FRI'" },
      "time-zone": { value: "ZONE", help: "That of --cron, such as Europe/Paris (UTC)" },
      ...QUEUE_FLAGS,
    },
    examples: [
      "rote schedule add morning latest-comments repo=beta --cron '0 6 * * *' --temporal localhost:7233",
    ],
    async run([name, target, ...words], flags, context) {
      const wish = { name: checkName("schedule", name!), words, timing: timingOf(flags) };
      const setting = await openPlay(context.home, target!, context);
      const { addSchedule } = await schedules();
      const added = await linked(flags, context, (link) => addSchedule(link, { ...wish, setting }));
      return { data: added, text: table([rowOf(added)]) };
    },
  }),
  command({
    name: "schedule list",
    summary: "List the schedules, each with its next time and its last run",
    flags: SERVER_FLAGS,
    examples: ["rote schedule list --temporal localhost:7233"],
    async run(_words, flags, context) {
      const all = await linked(flags, context, (await schedules()).listSchedules);
      return {
        data: { schedules: all },
        text: all.length > 0 ? table(all.map(rowOf)) : "no schedules",
      };
    },
  }),
  ...CHANGES.map(([verb, change, state, summary]) =>
    command({
      name: `schedule ${verb}`,
      takes: "NAME",
      summary,
      flags: SERVER_FLAGS,
      examples: [`rote schedule ${verb} morning --temporal localhost:7233`],
      async run([name], flags, context) {
        const { changeSchedule } = await schedules();
        await linked(flags, context, (link) => changeSchedule(link, name!, change));
        return { data: { name, state }, text: `${name} is ${state}` };
      },
    })
  ),
];

async function linked<T>(
  flags: PlaceFlags,
  { home }: Context,
  work: (link: Link) => Promise<T>,
): Promise<T> {
  return onTemporal({ flags, gateway: await Gateway.open(home) }, work);
}

/** The first signal lets the steps under way finish. The second does not. */
function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const [signal, status] of [["SIGINT", 130], ["SIGTERM", 143]] as const) {
    Deno.addSignalListener(signal, () => {
      if (stop.signal.aborted) Deno.exit(status);
      log("stopping, once the steps under way have ended\n");
      stop.abort();
    });
  }
  return stop.signal;
}

function timingOf(
  { every, cron, "time-zone": timezone }: { every?: string; cron?: string; "time-zone"?: string },
): Timing {
  if ((every === undefined) === (cron === undefined) || (timezone && !cron)) {
    throw new RoteError(
      "usage",
      "give either --every TIME, or --cron SPEC and perhaps --time-zone",
    );
  }
  if (cron !== undefined) {
    return { text: `${cron} ${timezone ?? "UTC"}`, spec: { cronExpressions: [cron], timezone } };
  }
  const [, count, unit] = /^([1-9]\d{0,5}) ?([smhd])$/i.exec(every!.trim()) ?? [];
  if (!unit) {
    throw new RoteError("usage", `--every must be as in 90s, 15m, 6h or 1d, got "${every}"`);
  }
  const milliseconds = Number(count) * SECONDS[unit.toLowerCase()]! * 1000;
  return { text: `every ${every}`, spec: { intervals: [{ every: milliseconds }] } };
}

function rowOf({ name, play, when, paused, next_at, runs: [last] }: Schedule): string[] {
  return [
    name,
    play,
    when,
    paused ? "paused" : `next ${next_at ?? "never"}`,
    last ? `last ${last}` : "",
  ].map(oneLine);
}
