/**
 * Scores how well a field's name fits an argument's. A small value such as 1 counts as pasted only
 * with a good fit, as from `.[0].id` of `listTasks` to `task_id`.
 */
import { wordsOf } from "../../base/text.ts";
import { type RecordedAction, type Slot, slotName } from "./actions.ts";
import type { ValueLocation } from "./value_index.ts";

/** From here up, the names say that the field is what the argument asks for. */
export const FITS = 3;

const NUMBERS = ["index", "number", "iid", "no", "num"];
const NAMES = ["name", "slug", "login", "username", "key", "title", "label", "email"];
const IDENTIFIERS = ["id", "uuid", "sha", ...NUMBERS, ...NAMES];
const PEOPLE = ["owner", "user", "username", "assignee", "org", "author", "member", "collaborator"];
const STATES =
  "state status stage phase type kind category priority severity level conclusion result role visibility list column health"
    .split(" ");
const FILLERS =
  "get list search item data result value node edge record create new by of all response".split(
    " ",
  );

export function affinity(
  { slot, action }: { slot: Slot; action: RecordedAction },
  { document, path }: ValueLocation,
): number {
  const keys = path.filter((key) => typeof key === "string");
  // A query that shows one field does not repeat its name.
  if (keys.length === 0 && document.query !== undefined) {
    keys.push(/(\w+)\W*$/.exec(document.prefix)?.[1] ?? "");
  }
  const [wanted, key] = [stems(slotName(slot, action)), stems(keys.at(-1) ?? "")];
  if (wanted.length === 0 || key.length === 0) return 0;
  const parent = nouns(keys.at(-2) ?? "");
  const thing = parent.length > 0 ? parent : nouns(document.action.operation?.operation ?? "");
  const target = nouns(action.operation?.operation ?? "");
  const [want, has] = [wanted.at(-1)!, key.at(-1)!];
  const isSame = want === has || (NUMBERS.includes(want) && NUMBERS.includes(has));
  if (wanted.join() === key.join() || (isSame && wanted.length + key.length === 2)) {
    if (wanted.length > 1 || !IDENTIFIERS.includes(want)) return FITS + 1;
    return shares(thing, target) ? FITS + 1 : parent.length > 0 ? FITS - 1 : FITS;
  }
  if (!IDENTIFIERS.includes(has)) return 0;
  const wantedThing = wanted.filter((word) => !IDENTIFIERS.includes(word));
  const keyThing = key.length > 1 ? key.slice(0, -1) : thing;
  const isOfKind = isSame || !IDENTIFIERS.includes(want);
  if (isOfKind && shares(wantedThing.length > 0 ? wantedThing : target, keyThing)) return FITS;
  if (has === "id" && wanted.length === 1 && shares(wanted, keyThing)) return FITS;
  if (PEOPLE.includes(want) && ["login", "username"].includes(has)) return FITS;
  return IDENTIFIERS.includes(want) ? 1 : 0;
}

/** Whether a field identifies its object, as `id` and `name` do. */
export function isNaming(key: string): boolean {
  return IDENTIFIERS.includes(stems(key).at(-1) ?? "");
}

/** Whether a field identifies its object, or holds a person. */
export function isName(key: string): boolean {
  return isNaming(key) || isPerson(key);
}

export function isPerson(key: string): boolean {
  return [...PEOPLE, "login", "email"].includes(stems(key).at(-1) ?? "");
}

/** Whether a field says which of a few kinds or stages its object is of, as `state` and `list_name` do. */
export function isState(key: string): boolean {
  const words = wordsOf(key);
  return STATES.includes(words.at(-1) === "name" ? words.at(-2) ?? "" : words.at(-1) ?? "");
}

/** Whether a field holds what someone wrote, which only a reader can judge. */
export function isProse(key: string): boolean {
  return /^(title|subject|body|text|message|comment|description|content|note)$/.test(
    stems(key).at(-1) ?? "",
  );
}

/** Whether a field that stands beside a list is about the request, as `offset` and `took` are. */
export function isAboutRequest(key: string): boolean {
  return /^(offset|limit|skip|page|per page|page size|took|(processing|query|elapsed|response) time( ms)?)$/
    .test(wordsOf(key).join(" "));
}

export function sharesWord(a: string, b: string): boolean {
  return shares(stems(a), stems(b));
}

/** `project` and `project_id` name one thing. `project_id` and `task_id` do not, though they share a word. */
export function namesSameThing(a: string, b: string): boolean {
  const [mine, theirs] = [a, b].map((name) =>
    stems(name).filter((word) => !IDENTIFIERS.includes(word))
  );
  return mine!.length > 0 && theirs!.length > 0
    ? shares(mine!, theirs!)
    : mine!.length === theirs!.length && sharesWord(a, b);
}

function stems(name: string): string[] {
  return wordsOf(name).map((word) => word.replace(/ies$/, "y").replace(/(?<=..[^s])s$/, ""));
}

function nouns(name: string): string[] {
  return stems(name).filter((word) => !FILLERS.includes(word));
}

/** "repo" fits "repository". */
function shares(some: string[], others: string[]): boolean {
  const fits = (a: string, b: string) => a === b || (a.length >= 3 && b.startsWith(a));
  return some.some((a) => others.some((b) => fits(a, b) || fits(b, a)));
}
