/** Reads a time zone that is written out as POSIX defines it, or kept in a zone file (RFC 8536). */

/** The milliseconds by which local time is ahead of UTC, at a moment in milliseconds since 1970. */
export type OffsetAt = (moment: number) => number;

export const DAY_MS = 86_400_000;

const NAME = "(?:[A-Za-z]{3,}|<[A-Za-z\\d+-]{3,}>)";
const TIME = "([+-]?\\d{1,3}(?::[0-5]?\\d){0,2})";
const CHANGE = `,(M(?:1[0-2]|0?[1-9])\\.[1-5]\\.[0-6]|J?\\d{1,3})(?:/${TIME})?`;
const RULE = new RegExp(`^${NAME}${TIME}(?:${NAME}${TIME}?${CHANGE}${CHANGE})?$`);
const HEADER_BYTES = 44;

/**
 * `PST8` is eight hours behind UTC. `CET-1CEST,M3.5.0,M10.5.0/3` is one ahead, and two from March's
 * last Sunday to October's. `CET-1CEST` gives nothing: it does not say when summer time is.
 */
export function readZoneRule(text: string): OffsetAt | undefined {
  const [, standard, saving, start, startTime = "2", end, endTime = "2"] = RULE.exec(text) ?? [];
  if (standard === undefined || Math.abs(millisecondsOf(standard)) > DAY_MS) return undefined;
  const winter = 0 - millisecondsOf(standard);
  if (start === undefined) return () => winter;
  const summer = saving === undefined ? winter + 3_600_000 : 0 - millisecondsOf(saving);
  return (moment) => {
    const year = new Date(moment + winter).getUTCFullYear();
    const from = dayOf(start, year) + millisecondsOf(startTime) - winter;
    const to = dayOf(end!, year) + millisecondsOf(endTime) - summer;
    const isSummer = from < to ? from <= moment && moment < to : moment < to || from <= moment;
    return isSummer ? summer : winter;
  };
}

/** A zone file lists past changes, and ends with the rule that holds after them. */
export function readZoneFile(bytes: Uint8Array): OffsetAt | undefined {
  if (!/^TZif[2-9]/.test(String.fromCharCode(...bytes.subarray(0, 5)))) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const { changes, times, kinds, offsets, end } = blockAt(view, blockAt(view, 0, 4).end, 8);
  const rule = readZoneRule(String.fromCharCode(...bytes.subarray(end)).trim());
  const momentAt = (at: number) => Number(view.getBigInt64(times + 8 * at)) * 1000;
  const moments = Array.from({ length: changes }, (_, at) => momentAt(at));
  return (moment) => {
    const last = moments.findLastIndex((one) => one <= moment);
    if (rule && last === changes - 1) return rule(moment);
    return view.getInt32(offsets + 6 * (last < 0 ? 0 : bytes[kinds + last]!)) * 1000;
  };
}

/** Where the parts of a block lie. A file has one block with times of 4 bytes, then one with 8. */
function blockAt(view: DataView, start: number, timeBytes: number) {
  const count = (field: number) => view.getUint32(start + 20 + 4 * field);
  const changes = count(3);
  const times = start + HEADER_BYTES;
  const kinds = times + changes * timeBytes;
  const offsets = kinds + changes;
  const end = offsets + 6 * count(4) + count(5) + count(2) * (timeBytes + 4) + count(1) + count(0);
  return { changes, times, kinds, offsets, end };
}

function millisecondsOf(time: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = time.split(":").map((part) => Math.abs(+part));
  return (time.startsWith("-") ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}

/** `M3.5.0` is March's last Sunday, `J60` always 1 March, and `59` the 60th day of the year. */
function dayOf(day: string, year: number): number {
  if (day.startsWith("J")) {
    const common = new Date(Date.UTC(2001, 0, Number(day.slice(1))));
    return Date.UTC(year, common.getUTCMonth(), common.getUTCDate());
  }
  if (!day.startsWith("M")) return Date.UTC(year, 0, 1 + Number(day));
  const [month, week, weekday] = day.slice(1).split(".").map(Number) as [number, number, number];
  const first = Date.UTC(year, month - 1, 1);
  const found = first + ((weekday - new Date(first).getUTCDay() + 7) % 7 + 7 * (week - 1)) * DAY_MS;
  return found < Date.UTC(year, month, 1) ? found : found - 7 * DAY_MS;
}
