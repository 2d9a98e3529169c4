/** Reads scalars as numbers, times and words, as the jq that is printed for them does. */
import { asText, type Json, typeOf } from "../../base/json.ts";

export const DAY_SECONDS = 86_400;
export const DAY_FORMAT = "%Y-%m-%d";
export const MOMENT_FORMAT = "%Y-%m-%dT%H:%M:%SZ";

/** A day, or a moment with its zone, within a text. */
export const DATE =
  /(?<![\w-])\d{4}-[01]\d-[0-3]\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?(?![\w:-])/g;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d+)? ?(Z|[+-]\d\d:?\d\d)?)?$/;

/** APIs send numbers as text too, but "00000181" is an id. */
export function numberOf(value: Json | undefined): number | undefined {
  if (value === undefined) return undefined;
  const isNumber = typeOf(value) === "number" ||
    (typeof value === "string" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value));
  return isNumber ? Number(value) : undefined;
}

/** Seconds since 1970, as the query function `epoch` gives them. A time with no zone is UTC. */
export function timeOf(value: Json | undefined): number | undefined {
  const [, day, minutes = "00:00", seconds = ":00", fraction = "", zone = "Z"] =
    typeof value === "string" && TIME.exec(value) || [];
  const time = Date.parse(`${day}T${minutes}${seconds}${zone.replace(/(\d\d)(\d\d)$/, "$1:$2")}`);
  return Number.isNaN(time) ? undefined : time / 1000 + Number(`0${fraction}`);
}

export function isDay(value: Json | undefined): boolean {
  return typeof value === "string" && value.length === 10 && timeOf(value) !== undefined;
}

/** The `strftime` format that writes a time as this one is written, if there is one. */
export function formatOf(text: string): string | undefined {
  const [found, between, seconds, zone = ""] =
    /^\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d)?(Z)?)?$/.exec(text) ?? [];
  if (!found || !between) return found && DAY_FORMAT;
  return `${DAY_FORMAT}${between}%H:%M${seconds ? ":%S" : ""}${zone}`;
}

export function formatTime(seconds: number, format: string): string | null {
  const date = new Date(seconds * 1000);
  if (Number.isNaN(date.getTime())) return null;
  const parts = date.toISOString().split(/\D/);
  return format.replace(/%(\w)/g, (_, letter) => parts["YmdHMS".indexOf(letter)]!);
}

/** As jq's `ascii_downcase`. */
export function lowerCase(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function slugOf(text: string): string {
  return lowerCase(text).match(/[a-z0-9]+/g)?.join("-") ?? "";
}

/** As the query function `mentions`: `part` stands in the text as whole words, in any letter case. */
export function mentions(text: Json, part: Json): boolean {
  if (typeof text !== "string" || part === null || part === "") return false;
  const [whole, wanted] = [text.toLowerCase(), asText(part).toLowerCase()];
  const isLetter = (character = "") => /[\p{L}\p{N}]/u.test(character);
  for (let at = whole.indexOf(wanted); at >= 0; at = whole.indexOf(wanted, at + 1)) {
    if (!isLetter(whole[at - 1]) && !isLetter(whole[at + wanted.length])) return true;
  }
  return false;
}

/** Nothing unless it spells readable text, which a word or a hash hardly ever does. */
export function textOfBase64(encoded: string): string | undefined {
  if (encoded.length < 8 || encoded.length % 4 > 0 || !/^[A-Za-z\d+/]+={0,2}$/.test(encoded)) {
    return undefined;
  }
  const text = new TextDecoder().decode(Uint8Array.fromBase64(encoded));
  return /\ufffd|[^\P{Cc}\t\n\r]/u.test(text) ? undefined : text;
}
