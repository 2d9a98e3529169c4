/** Reads the value of a date or datetime parameter. Days begin in the machine's time zone. */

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
  { now, withTime }: { now: Date; withTime: boolean },
): string | undefined {
  try {
    const moment = relative(text, now) ?? absolute(text.trim(), withTime);
    return (withTime ? moment?.toInstant() : moment?.toPlainDate())?.toString();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function relative(text: string, now: Date): Temporal.ZonedDateTime | undefined {
  // A capital M is months to some tools and minutes to others.
  if (/\dM(?![oO])/.test(text)) return undefined;
  const [, base, offsets] = RELATIVE.exec(text.replace(/\s/g, "").toLowerCase()) ?? [];
  if (base === undefined) return undefined;
  const second = Temporal.Instant.fromEpochMilliseconds(now.getTime() - now.getMilliseconds())
    .toZonedDateTimeISO(Temporal.Now.timeZoneId());
  const start = base === "now" ? second : second.add({ days: DAYS_AWAY[base] }).startOfDay();
  return [...offsets!.matchAll(/([+-]\d+)([a-z]+)/g)]
    .reduce((moment, [, count, unit]) => moment.add({ [UNITS[unit!]!]: Number(count) }), start);
}

function absolute(text: string, withTime: boolean): Temporal.ZonedDateTime | undefined {
  const zone = Temporal.Now.timeZoneId();
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return Temporal.PlainDate.from(text).toZonedDateTime(zone);
  if (!withTime || !/^\d{4}-\d\d-\d\d[T ]\d\d:/i.test(text)) return undefined;
  return /(Z|:\d\d(\.\d+)?[+-][\d:]+)$/i.test(text)
    ? Temporal.Instant.from(text).toZonedDateTimeISO(zone)
    : Temporal.PlainDateTime.from(text).toZonedDateTime(zone);
}
