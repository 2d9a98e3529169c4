/**
 * The format ignores keys that it does not know, since Plays in use have many of their own. One that
 * is meant as a key of the format is refused: without `permissions`, say, a Play runs under another grant.
 */
import leven from "leven";
import { arrayAt, isObject, type Json, type JsonObject, objectAt } from "../../base/json.ts";
import { PARAMETER } from "./frontmatter_schema.ts";

/** Each key that decides what runs, with the other names that authors give it. */
type Keys = Record<string, string[]>;

const EITHER_LEVEL: Keys = {
  parameters: ["params", "param", "args", "arguments", "inputs"],
  permissions: ["perms", "grants", "grant"],
  write_permissions: ["write_perms", "allowed_writes"],
  requires_endpoints: [],
};
const TOP: Keys = { steps: ["tasks", "jobs"], metadata: ["meta"], timeout_ms: [], expect: [] };
const METADATA: Keys = { execution_model: [], pins: [] };

const OF_PARAMETER: Keys = {
  ...Object.fromEntries(Object.keys(PARAMETER.shape).map((key) => [key, []])),
  default: ["default_value"],
  valid_values: ["values", "allowed_values", "allowed", "choices", "enum"],
};
const ONLY_DESCRIBE = ["description", "example"];

/** Throws a plain error that names the key. */
export function refuseMistypedKeys(front: JsonObject): void {
  const metadata = objectAt(front.metadata);
  const given = { ...metadata, ...front };
  refuseIn(front, "", { ...EITHER_LEVEL, ...TOP }, given);
  refuseIn(metadata, "metadata.", { ...EITHER_LEVEL, ...METADATA }, given);
  const sunk = ["steps", "timeout_ms", "expect"].find((key) => key in metadata && !(key in front));
  if (sunk && (sunk !== "steps" || isObject(metadata.steps))) {
    throw new Error(`metadata.${sunk} would be ignored; move it out of metadata`);
  }
  const risen = Object.keys(METADATA).find((key) => key in front && !(key in metadata));
  if (risen) throw new Error(`${risen} would be ignored; move it under metadata`);
  for (const [at, entry] of arrayAt(front.parameters ?? metadata.parameters).entries()) {
    if (isObject(entry)) refuseIn(entry, `parameters.${at}.`, OF_PARAMETER, entry);
  }
}

function refuseIn(written: JsonObject, path: string, keys: Keys, given: JsonObject): void {
  for (const [typed, value] of Object.entries(written)) {
    if (Object.hasOwn(keys, typed) || typed.startsWith("x-")) continue;
    const meant = Object.keys(keys).find((key) =>
      isTypo(plain(typed), plain(key)) ||
      // Beside the real key, or with a sentence for its value, it is one of the author's own.
      (keys[key]!.map(plain).includes(plain(typed)) && !(key in given) && fits(key, value))
    );
    if (meant === undefined || ONLY_DESCRIBE.includes(meant)) continue;
    throw new Error(`${path}${typed} would be ignored; did you mean ${meant}?`);
  }
}

/** Short keys are one letter from other words, so only a plural or swapped letters count there. */
function isTypo(typed: string, key: string): boolean {
  if (typed.replace(/s$/, "") === key.replace(/s$/, "")) return true;
  const isSwapped = typed.length === key.length && `${[...typed].sort()}` === `${[...key].sort()}`;
  const most = isSwapped || key.length > 8 ? 2 : key.length > 5 ? 1 : 0;
  return Math.abs(typed.length - key.length) <= most && leven(typed, key) <= most;
}

function fits(key: string, value: Json): boolean {
  if (key === "default") return true;
  if (value === null || typeof value !== "object") return false;
  if (key === "valid_values" || key === "permissions" || key === "metadata") return true;
  return Object.values(value).some(isObject) || (key === "parameters" && isObject(value));
}

function plain(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, "");
}
