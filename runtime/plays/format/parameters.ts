/** Gives a Play's parameters their values for one run. */
import { orUndefined, RoteError } from "../../base/errors.ts";
import {
  asText,
  canonicalJson,
  isNumberLiteral,
  type Json,
  type JsonObject,
  own,
  parseJson,
  parseNumber,
  stringifyJson,
} from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { clip, listOf, plural } from "../../base/text.ts";
import { UTC } from "../../base/time/time_zone.ts";
import type { OffsetAt } from "../../base/time/zone_rule.ts";
import { SEALED } from "../../query/sealed_marks.ts";
import { readDate } from "./dates.ts";
import type { ItemType, PlayDefinition, PlayParameter } from "./play.ts";

/** What a relative path or date is relative to. */
interface RelativeBase {
  folder: string;
  now: Date;
  /** The machine's, unless given. */
  zone?: OffsetAt;
}

type Reader = { noun: string; read(text: string, origin: RelativeBase): Json | undefined };

const ANYWHERE: RelativeBase = { folder: "/", now: new Date(0), zone: UTC };
const NAMED = /^([A-Za-z_][\w-]*)=(.*)$/s;

const TYPES: Record<ItemType, Reader> = {
  string: { noun: "a string", read: (text) => text },
  integer: {
    noun: "an integer",
    read: (text) => /^-?\d+$/.test(text) ? parseNumber(text) : undefined,
  },
  number: {
    noun: "a number",
    read: (text) => isNumberLiteral(text) ? parseNumber(text, true) : undefined,
  },
  boolean: {
    noun: "true or false",
    read: (text) => own({ true: true, false: false }, text.toLowerCase()),
  },
  json: { noun: "JSON", read: (text) => orUndefined(() => parseJson(text)) },
  path: { noun: "a path", read: (text, { folder }) => text && absoluteFrom(folder, text) },
  date: {
    noun: "a date such as 2026-01-31, today or now-7d",
    read: (text, origin) => readDate(text, { ...origin, withTime: false }),
  },
  datetime: {
    noun: "a time such as 2026-01-31T09:00:00Z, today or now-2h",
    read: (text, origin) => readDate(text, { ...origin, withTime: true }),
  },
};

/** The value as that type, or nothing if it is not one. Text is read as the command line gives it. */
export function convert(value: Json, type: ItemType, origin = ANYWHERE): Json | undefined {
  return value === null && type !== "json" ? undefined : TYPES[type].read(asText(value), origin);
}

/** Throws a plain error if the value is not of the parameter's type or among its choices. */
export function readValue(parameter: PlayParameter, given: Json, origin = ANYWHERE): Json {
  const { name, type, items = "string", choices } = parameter;
  // It is read once it has been unsealed.
  if (parameter.secret && typeof given === "string" && given.startsWith(SEALED)) return given;
  if (type === "list") {
    const one = { ...parameter, name: `each item of ${name}`, type: items };
    return itemsOf(name, given).map((item) => readValue(one, item, origin));
  }
  const value = convert(given, type, origin);
  const isChoice = !choices ||
    choices.some((one) => canonicalJson(convert(one, type, origin)) === canonicalJson(value));
  if (value !== undefined && isChoice) return value;
  const rule = choices ? listOf(choices.map((one) => asText(one)), "or") : TYPES[type].noun;
  throw new Error(`${name} must be ${rule}, got ${clip(stringifyJson(given), 80)}`);
}

function itemsOf(name: string, given: Json): Json[] {
  if (Array.isArray(given)) return given;
  const text = asText(given).trim();
  if (!text.startsWith("[")) return text.split(/[,\n]/).map((item) => item.trim()).filter(Boolean);
  const items = convert(text, "json");
  if (Array.isArray(items)) return items;
  throw new Error(`${name} must be a list such as a,b or ["a", "b"], got ${clip(text, 80)}`);
}

/** Leaves `..` in place: after a link, only the system knows where it leads. */
function absoluteFrom(folder: string, path: string): string {
  const fromHome = path.replace(/^~(?=\/|$)/, () => Deno.env.get("HOME") ?? "~");
  const whole = fromHome.startsWith("/") ? fromHome : `${folder}/${fromHome}`;
  return `/${whole.split("/").filter((part) => part !== "" && part !== ".").join("/")}`;
}

/** Reads `name=value` words. The other words fill the remaining parameters in declared order. */
export function namedValues(play: PlayDefinition, words: string[]): JsonObject {
  const isScript = isScriptPlay(play);
  const values = new Map<string, string>();
  const positional: string[] = [];
  for (const word of play.parameters.length === 0 && play.steps.length === 0 ? [] : words) {
    const [, name, value] = NAMED.exec(word) ?? [];
    if (name === undefined) positional.push(word);
    else if (values.has(name)) throw refusal(play, `${name} is given twice`);
    else values.set(name, value!);
  }
  const open = play.parameters.filter(({ name }) => !values.has(name));
  if (positional.length > open.length && !isScript) {
    throw refusal(play, `${plural(positional.length - open.length, "value")} too many`);
  }
  positional.slice(0, open.length).forEach((value, at) => values.set(open[at]!.name, value));
  return Object.fromEntries(values);
}

/** The body of a script Play does the work, and so may take arguments that it does not declare. */
export function isScriptPlay({ body }: PlayDefinition): boolean {
  return body !== undefined && body !== "presentation";
}

/**
 * What a body that reads positionals gets: its parameters, then any further words. A false at the
 * end is left out, since as text it would pass for true.
 */
export function positionalsOf(
  play: PlayDefinition,
  { given, bound, words = [] }: { given: JsonObject; bound: JsonObject; words?: string[] },
): string[] {
  if (play.parameters.length === 0) return words;
  const isSet = (name: string) =>
    Object.hasOwn(given, name) || (own(bound, name) ?? false) !== false;
  const last = play.parameters.findLastIndex(({ name }) => isSet(name));
  const declared = play.parameters.slice(0, last + 1).map(({ name }) => own(bound, name) ?? "");
  const bare = words.filter((word) => !NAMED.test(word));
  const extra = bare.slice(play.parameters.length - (words.length - bare.length));
  return [...declared.map((value) => asText(value)), ...extra];
}

/** Applies types, choices and defaults. An optional parameter with no value is left out. */
export function bindParameters(
  play: PlayDefinition,
  given: JsonObject,
  origin = ANYWHERE,
): JsonObject {
  checkNames(play, Object.keys(given));
  return Object.fromEntries(play.parameters.flatMap((parameter) => {
    const { name, type } = parameter;
    const isGiven = Object.hasOwn(given, name);
    if (!isGiven && parameter.default === undefined) return [];
    if (!isGiven && !isRelative(parameter) && type !== "list") return [[name, parameter.default!]];
    try {
      return [[name, readValue(parameter, isGiven ? given[name]! : parameter.default!, origin)]];
    } catch (error) {
      throw error instanceof RoteError ? error : refusal(play, (error as Error).message);
    }
  }));
}

/** Throws unless these are all parameters, and include those that must be given. */
export function checkNames(play: PlayDefinition, given: string[]): void {
  const names = play.parameters.map(({ name }) => name);
  const unknown = given.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw refusal(play, `it has no parameter ${unknown}${didYouMean(unknown, names)}`);
  }
  const missing = play.parameters.find((one) => isNeeded(one) && !given.includes(one.name));
  if (missing) throw refusal(play, `${missing.name} is required`);
}

export function isNeeded(parameter: PlayParameter): boolean {
  return parameter.required && parameter.default === undefined;
}

/** Whether its value depends on where and when the Play runs. */
export function isRelative({ type, items }: PlayParameter): boolean {
  return ["path", "date", "datetime"].includes(items ?? type);
}

function refusal(play: PlayDefinition, reason: string): RoteError {
  const usage = play.parameters.map(({ name, type }) => `${name}=${type.toUpperCase()}`).join(" ");
  return new RoteError("invalid_arguments", `cannot run ${play.name}: ${reason}`, {
    hint: usage ? `its parameters are ${usage}` : "it takes no parameters",
  });
}
