/** Finds the calls that ask for a list, and joins those that fetched one page by page. */
import { canonicalJson, isObject, type Json, stringifyJson } from "../base/json.ts";
import { factsOf, findList, type Page, plain, saysMore, totalOf } from "../gateway/paging/page.ts";
import {
  hasLead,
  isPosition,
  SIZE_ARGUMENTS,
  startsAtTop,
  takesPages,
} from "../gateway/paging/schemes.ts";
import { type Act, hasRule, kindOf, literalOf, type Slot, valueAt } from "./acts.ts";

export interface Joined {
  acts: Act[];
  /** For each later page, the act that has it now and how many items come before it. */
  laterPages: Map<number, { first: number; offset: number }>;
}

export function joinPages(all: Act[]): Joined {
  const joined: Joined = { acts: [], laterPages: new Map() };
  const open = new Map<string, { first: Act; last: Act }>();
  for (const act of all) {
    if (act.write) open.clear();
    const list = listOf(act);
    const asked = act.slots.filter((slot) => !isPlace(slot, act));
    const key = list && canonicalJson([kindOf(act), asked.map(({ path, sent }) => [path, sent])]);
    const run = key === undefined ? undefined : open.get(key);
    if (list && isAtTop(act)) {
      act.pages = { list, fetched: [act.id] };
      open.set(key!, { first: act, last: act });
    } else if (list && run && follows(act, run)) {
      const items = itemsOf(run.first);
      joined.laterPages.set(act.id, { first: run.first.id, offset: items.length });
      for (const item of (valueAt(act.value, list) ?? []) as Json[]) items.push(item);
      run.first.pages!.fetched.push(act.id);
      // A reference on any page says what the same value meant on the first.
      for (const slot of run.first.slots.filter((one) => literalOf(one) !== undefined)) {
        slot.pieces = asked.find(({ path }) => String(path) === String(slot.path))?.pieces ??
          slot.pieces;
      }
      run.last = act;
      continue;
    }
    joined.acts.push(act);
  }
  return joined;
}

export function itemsOf({ value, pages }: Act): Json[] {
  return valueAt(value, pages!.list) as Json[];
}

/** Whether a slot says which page is wanted. */
export function isPlace({ path }: Slot, { operation }: Act): boolean {
  return operation?.arguments.some(({ key }) => key === path[0] && isPosition({ name: key })) ??
    false;
}

export function isSize({ path }: Slot): boolean {
  return SIZE_ARGUMENTS.includes(plain(String(path.at(-1))));
}

/** Whether the recording saw the whole list, as far as anything shows. */
export function wasWhole(act: Act): boolean {
  const { record, pages, slots, value } = act;
  if (pages!.fetched.length > 1) return true;
  const page: Page = { items: itemsOf(act), facts: factsOf(value) };
  const { more, total = totalOf(page) } = record.kind === "call" ? record : {};
  const size = slots.find(isSize);
  // A size that is a parameter is a cap that the runner chooses.
  if (size && literalOf(size) === undefined) return false;
  if (more || saysMore(page) || hasLead(page) || (total ?? 0) > page.items.length) return false;
  return !size || Number(size.sent) > page.items.length ||
    (saysMore(page) ?? more ?? total) !== undefined;
}

function listOf(act: Act): string[] | undefined {
  const { record, operation, value } = act;
  if (record.kind !== "call" || act.write || record.paging || hasRule(act) || !operation) {
    return undefined;
  }
  if (!takesPages(argumentsOf(act)) && record.more === undefined) return undefined;
  try {
    return isObject(value) || Array.isArray(value) ? findList(value) : undefined;
  } catch {
    // A page with several lists does not say which of them goes on.
    return undefined;
  }
}

function argumentsOf({ operation }: Act) {
  return operation!.arguments.map(({ key }) => ({ key, name: key }));
}

function isAtTop(act: Act): boolean {
  const places = act.slots.filter((slot) => isPlace(slot, act));
  return places.every((slot) => literalOf(slot) !== undefined) &&
    startsAtTop(argumentsOf(act), act.exchanges[0]!.sent);
}

/** The next number, the next offset, or a cursor that the last page held. */
function follows(act: Act, { first, last }: { first: Act; last: Act }): boolean {
  const places = act.slots.filter((slot) => isPlace(slot, act));
  return places.some(({ path, sent }) => {
    const before = valueAt(last.exchanges[0]!.sent, path);
    const numbers = [
      Number(before ?? 1) + 1,
      itemsOf(first).length,
      before === undefined ? 1 : NaN,
    ];
    const text = typeof sent === "string" ? sent : stringifyJson(sent);
    if (/^\d+$/.test(text) && numbers.includes(Number(text))) return true;
    return text.length > 1 && !/^\d{1,3}$/.test(text) &&
      last.exchanges[0]!.payload.includes(JSON.stringify(text).slice(1, -1));
  });
}
