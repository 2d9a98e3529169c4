/** The `paging` setting, in which a user states how an API's lists go on. */
import { orUndefined, RoteError } from "../base/errors.ts";
import { isObject, type Json, own } from "../base/json.ts";
import { matchesName } from "./adapter.ts";

export type StatedScheme = {
  /** A query for the list within a page. */
  items?: string;
  /** A query for the next page's arguments or address, which gives null after the last page. */
  next?: string;
  /** The argument that counts pages. */
  page?: string;
  /** The argument that counts items. */
  offset?: string;
  /** A first page with fewer items than this is the whole list. */
  size?: number;
  /** A query for the number of all items, which gives null if the API's count is not to be trusted. */
  total?: string;
};

/** By an operation's name, or a pattern with `*`. */
export type StatedSchemes = Record<string, StatedScheme>;

const WAYS = ["next", "page", "offset", "size"];
const KEYS = [...WAYS, "items", "total"];

/** An operation's own entry goes before a pattern, and a longer pattern before a shorter. */
export function schemeFor(schemes: StatedSchemes, operation: string): StatedScheme | undefined {
  const [pattern] = Object.keys(schemes).filter((one) => matchesName(one, operation))
    .sort((a, b) => b.length - a.length);
  return own(schemes, operation) ?? (pattern === undefined ? undefined : schemes[pattern]);
}

/** A query over `[PAGE, [ITEMS, ARGUMENTS, HEADERS]]` that runs the user's on the page. */
export function withVariables(query: string): string {
  return `.[1] as [$items, $arguments, $headers] | .[0] | (${query}\n)`;
}

export function queriesOf({ items, next, total }: StatedScheme): string[] {
  return [items ?? [], ...[next, total].map((one) => one ? withVariables(one) : [])].flat();
}

export function parsePaging(text: string): StatedSchemes {
  const schemes: unknown = orUndefined(() => JSON.parse(text.trim() || "{}"));
  if (!isObject(schemes) || !Object.values(schemes).every(isObject)) {
    throw refusal("must be a JSON object with a scheme for each operation");
  }
  for (const [name, scheme] of Object.entries(schemes as Record<string, Record<string, Json>>)) {
    for (const [key, value] of Object.entries(scheme)) {
      if (!KEYS.includes(key)) throw refusal(`of ${name} has no key "${key}"`);
      if (key === "size" && !(Number.isInteger(value) && Number(value) > 0)) {
        throw refusal(`of ${name}: size must be the most items that a page can have, as a number`);
      }
      if (key !== "size" && (typeof value !== "string" || value.trim() === "")) {
        throw refusal(`of ${name}: ${key} must be text, such as "null"`);
      }
    }
    const ways = WAYS.filter((key) => key in scheme);
    if (ways.length > 1) throw refusal(`of ${name} has both ${ways[0]} and ${ways[1]}`);
  }
  return schemes as StatedSchemes;
}

function refusal(reason: string): RoteError {
  const example = '{"listEvents": {"next": "{from: .resume}"}}';
  const hint = `for instance ${example}; the keys are ${KEYS.join(", ")}`;
  return new RoteError("usage", `paging ${reason}`, { hint });
}
