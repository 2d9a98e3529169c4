/** The time that a command takes for now. Timeouts, durations and expiry use the real time instead. */
import { orUndefined, RoteError } from "../errors.ts";
import { clip } from "../text.ts";
import { localZone, momentOf } from "./time_zone.ts";

const DAY_OR_TIME = /^\d{4}-?\d\d-?\d\d($|[T ]\d[\d:.,]*$)/i;

export function currentTime(): Date {
  return clockSetting() ?? new Date();
}

/** The time that `ROTE_NOW` names, if it is set. Without an offset it is in the machine's zone. */
export function clockSetting(): Date | undefined {
  const text = Deno.env.get("ROTE_NOW")?.trim();
  if (!text) return undefined;
  const moment = orUndefined(() => Temporal.Instant.from(text).epochMilliseconds);
  if (moment !== undefined) return new Date(moment);
  const wall = DAY_OR_TIME.test(text) && orUndefined(() => Temporal.PlainDateTime.from(text));
  if (wall) return new Date(momentOf(wall.toZonedDateTime("UTC").epochMilliseconds, localZone()));
  const message = `ROTE_NOW must be a time in ISO 8601, got ${JSON.stringify(clip(text, 80))}`;
  throw new RoteError("usage", message, {
    hint: "write it as 2026-01-31T09:00:00Z, or unset it for the real time",
  });
}
