/** Reads the value of a date or datetime parameter. Days begin in the machine's time zone. */
import { localZone, momentOf } from "../../base/time/time_zone.ts";
import type { OffsetAt } from "../../base/time/zone_rule.ts";

const RELATIVE = /^(now|today|yesterday|tomorrow)((?:[+-]\d{1,6}(?:mo|[smhdwy]))*)$/;
const DAYS_AWAY: Record<string, number> = { yesterday: -1, today: 0, tomorrow: 1 };
const UNITS: Record<string, string> = {
  s: "seconds",
  m: "minutes",
  h: "hours",
  d: "days",
  w: "weeks",
  mo: "months",
  y: "years",
};

/** Gives 2026-01-31, or with the time 2026-01-31T09:00:00Z. Gives nothing for any other text. */
export function readDate(
  text: string,
  { now, withTime, zone }: { now: Date; withTime: boolean; zone?: OffsetAt },
): string | undefined {
  // Found only when it is asked, so that a TZ that is no zone does not stop 2026-01-31T09:00Z.
  const local: OffsetAt = (moment) => (zone ??= localZone())(moment);
  try {
    const moment = relative(text, now, local);
    if (moment) return (withTime ? moment : wallTimeAt(moment, local).toPlainDate()).toString();
    return absolute(text.trim(), withTime, local)?.toString();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function relative(text: string, now: Date, zone: OffsetAt): Temporal.Instant | undefined {
  // A capital M is months to some tools and minutes to others.
  if (/\dM(?![oO])/.test(text)) return undefined;
  const [, base, offsets] = RELATIVE.exec(text.replace(/\s/g, "").toLowerCase()) ?? [];
  if (base === undefined) return undefined;
  const second = Temporal.Instant.fromEpochMilliseconds(Math.floor(now.getTime() / 1000) * 1000);
  const day = () => wallTimeAt(second, zone).toPlainDate().add({ days: DAYS_AWAY[base] });
  const start = base === "now" ? second : instantAt(day().toPlainDateTime(), zone);
  return [...offsets!.matchAll(/([+-]\d+)([a-z]+)/g)].reduce((moment, [, count, unit]) => {
    const duration = { [UNITS[unit!]!]: Number(count) };
    // A day later is the same time on the clock, even if the clocks have changed.
    if (/^[smh]$/.test(unit!)) return moment.add(duration);
    return instantAt(wallTimeAt(moment, zone).add(duration), zone);
  }, start);
}

function absolute(text: string, withTime: boolean, zone: OffsetAt) {
  if (/^\d{4}-\d\d-\d\d$/.test(text)) {
    const day = Temporal.PlainDate.from(text);
    return withTime ? instantAt(day.toPlainDateTime(), zone) : day;
  }
  if (!withTime || !/^\d{4}-\d\d-\d\d[T ]\d\d:/i.test(text)) return undefined;
  // A zone in brackets, as in 09:00+01:00[Europe/Paris], would be passed over below.
  if (text.includes("[")) return Temporal.ZonedDateTime.from(text).toInstant();
  return /(Z|:\d\d([.,]\d+)?[+-][\d:]+)$/i.test(text)
    ? Temporal.Instant.from(text)
    : instantAt(Temporal.PlainDateTime.from(text), zone);
}

function wallTimeAt(moment: Temporal.Instant, zone: OffsetAt): Temporal.PlainDateTime {
  return moment.add({ milliseconds: zone(moment.epochMilliseconds) })
    .toZonedDateTimeISO("UTC").toPlainDateTime();
}

function instantAt(time: Temporal.PlainDateTime, zone: OffsetAt): Temporal.Instant {
  const asUtc = time.toZonedDateTime("UTC").toInstant();
  const wall = asUtc.epochMilliseconds;
  return asUtc.add({ milliseconds: momentOf(wall, zone) - wall });
}
