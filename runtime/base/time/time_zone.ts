/**
 * The local time zone, as `date` finds it. Deno knows a zone only by its name: it takes `PST8` or
 * the path of a zone file for UTC, and `GMT+3` for the opposite of what it means.
 */
import { orUndefined, RoteError } from "../errors.ts";
import { DAY_MS, type OffsetAt, readZoneFile, readZoneRule } from "./zone_rule.ts";

const MAX_FILE_BYTES = 65_536;
/** How far back a named zone is compared with one that has no name, and how far it must agree. */
const MAX_YEARS = 60;
const LEAST_YEARS = 3;

export const UTC: OffsetAt = () => 0;

/** Throws if `variable`, the value of TZ, is no time zone. */
export function localZone(variable = Deno.env.get("TZ")): OffsetAt {
  if (variable === undefined) return zoneIn("/etc/localtime") ?? named(Temporal.Now.timeZoneId());
  const name = nameIn(variable);
  if (name) return named(name);
  const text = variable.replace(/^:/, "");
  const zone = text.startsWith("/") ? zoneIn(text) : readZoneRule(text);
  if (zone) return zone;
  throw refusal(variable, "it is no zone's name, zone file or complete POSIX rule");
}

/** The name of the local zone, or else of the zone whose clocks have agreed with it longest. */
export function localZoneName(variable: string): string {
  const name = nameIn(variable);
  if (name) return name;
  const zone = localZone(variable);
  const fixed = Array.from({ length: 27 }, (_, at) => `Etc/GMT${at < 14 ? "" : "+"}${at - 14}`);
  let names = [...fixed, ...Intl.supportedValuesOf("timeZone")];
  const next = new Date().getUTCFullYear() + 1;
  for (let back = 0; back < MAX_YEARS; back++) {
    const moments = telltaleMoments(zone, next - back);
    const agreeing = names.filter((one) => moments.every((at) => named(one)(at) === zone(at)));
    if (agreeing.length === 0 && back < LEAST_YEARS) {
      throw refusal(variable, "Deno needs a named zone, and none changes its clocks like this one");
    }
    if (agreeing.length > 0) names = agreeing;
    if (agreeing.length <= 1) break;
  }
  return names[0]!;
}

/**
 * The moment at which the zone's clocks show `wall`, both in milliseconds since 1970. As in Temporal,
 * a time that occurs twice is the earlier one, and one that is skipped moves on by the gap.
 */
export function momentOf(wall: number, zone: OffsetAt): number {
  const [before, after] = [wall - zone(wall - DAY_MS), wall - zone(wall + DAY_MS)];
  return [before, after].find((moment) => moment + zone(moment) === wall) ?? before;
}

/** The middle of winter and of summer, and the second before and after each change of the clocks. */
function telltaleMoments(zone: OffsetAt, year: number): number[] {
  const moments = [Date.UTC(year, 0, 15), Date.UTC(year, 6, 15)];
  for (let day = Date.UTC(year, 0); day < Date.UTC(year + 1, 0); day += DAY_MS) {
    if (zone(day) === zone(day + DAY_MS)) continue;
    let change = day;
    while (zone(change) === zone(day)) change += 15 * 60_000;
    moments.push(change - 1000, change);
  }
  return moments;
}

function nameIn(variable: string): string | undefined {
  const name = variable.replace(/^:?(posix\/)?/, "") || "UTC";
  if (!/^[a-z][\w/+-]*$/i.test(name)) return undefined;
  return orUndefined(() => new Temporal.ZonedDateTime(0n, name).timeZoneId);
}

function named(name: string): OffsetAt {
  return (moment) =>
    Temporal.Instant.fromEpochMilliseconds(moment).toZonedDateTimeISO(name).offsetNanoseconds / 1e6;
}

function zoneIn(path: string): OffsetAt | undefined {
  return orUndefined(() => {
    const { isFile, size } = Deno.statSync(path);
    return isFile && size <= MAX_FILE_BYTES ? readZoneFile(Deno.readFileSync(path)) : undefined;
  });
}

function refusal(variable: string, reason: string): RoteError {
  return new RoteError("usage", `cannot use the time zone TZ=${variable}: ${reason}`, {
    hint: "set TZ to a name such as Europe/Berlin",
  });
}
