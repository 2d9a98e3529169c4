/** Follows a list to its end. It gives all of the items or fails, and never a part as if it were all. */
import type { Argument } from "../../adapters/arguments.ts";
import { reasonOf } from "../../base/errors.ts";
import {
  canonicalJson,
  isObject,
  type Json,
  type JsonObject,
  own,
  parseJson,
  stringifyJson,
} from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { evaluateOne, type Scope } from "../../query/evaluate.ts";
import type { Delivery } from "../delivery.ts";
import { factsOf, findList, listsIn, saysMore, totalOf } from "./page.ts";
import {
  type Arrival,
  chooseScheme,
  hasLead,
  identityOf,
  type Next,
  type Scheme,
  startsAtTop,
  takesPages,
} from "./schemes.ts";

const DEFAULT_MOST_PAGES = 1000;
const LIMIT_MIB = 256;

export interface Paging {
  /** A query for the list within a page, where the page has several. */
  items?: string;
  maxPages?: number;
}

interface Walk extends Paging {
  arguments: Argument[];
  given: JsonObject;
  scope: Scope;
  fetch(next: Next): Promise<Delivery>;
}

export async function allPages(first: Delivery, walk: Walk): Promise<Delivery> {
  const { maxPages = DEFAULT_MOST_PAGES } = walk;
  const readItems = itemReader(walk);
  const [items, seen] = [[] as Json[], new Set<string>()];
  let [delivery, size, number] = [first, 0, 1];
  let scheme: Scheme | undefined;
  let next: Next | undefined;
  try {
    while (!delivery.problem) {
      const value = parseJson(delivery.payload);
      const page: Arrival = {
        items: await readItems(value, delivery),
        facts: factsOf(value),
        reply: delivery.reply,
        count: 0,
      };
      const isRepeat = page.items.length > 0 && seen.has(identityOf(page));
      if (isRepeat && !(next && "mayRepeat" in next && next.mayRepeat)) {
        throw new Error("a page that repeats an earlier one");
      }
      if (!isRepeat) {
        if (page.items.length > 0 && number++ > maxPages) throw tooMany(maxPages);
        const fresh = (next && "sift" in next && next.sift?.(page.items)) || page.items;
        for (const item of fresh) items.push(item);
        seen.add(identityOf(page));
      }
      page.count = items.length;
      size += delivery.payload.length;
      if (size > LIMIT_MIB * 2 ** 20) {
        throw new Error(`pages that are over the limit of ${LIMIT_MIB} MiB`);
      }
      scheme ??= chooseScheme({ first: page, arguments: walk.arguments, given: walk.given });
      next = scheme(page);
      if (!next) {
        const gap = shortfallOf(page, {
          isOnly: number <= 2,
          fromStart: startsAtTop(walk.arguments, walk.given),
        });
        if (gap) throw new Error(gap);
        return { ...delivery, payload: stringifyJson(items) };
      }
      const request = "outgoing" in next
        ? next.outgoing.preview().request
        : canonicalJson(next.arguments);
      if (seen.has(request)) throw new Error("a cursor that does not advance");
      // Empty pages count too, or a cursor that leads through them for ever would never stop.
      if (page.items.length === 0 && number++ > maxPages) throw tooMany(maxPages);
      seen.add(request);
      delivery = await walk.fetch(next);
    }
    return number === 1
      ? delivery
      : { ...delivery, problem: `${delivery.problem} on page ${number}` };
  } catch (error) {
    const problem = reasonOf(error);
    return { ...delivery, payload: JSON.stringify({ message: problem }), problem };
  }
}

function tooMany(maxPages: number): Error {
  return new Error(
    `more than ${maxPages} pages; --max-pages N, or all_pages.max_pages in a Play, raises the cap`,
  );
}

/** Says what shows that the list goes on, when there is no way left to follow it. */
function shortfallOf(
  page: Arrival,
  { isOnly, fromStart }: { isOnly: boolean; fromStart: boolean },
): string | undefined {
  const more = saysMore(page);
  if (more === false) return undefined;
  if (more || (isOnly && hasLead(page))) {
    return "a page that says there is more, but not how to ask for it";
  }
  // A header's count is often taken before the server filters by permission, so it decides least.
  const total = totalOf(page) ??
    (isOnly && page.reply.next === undefined ? page.reply.total : undefined);
  if (fromStart && total !== undefined && total > page.count) {
    return `only ${page.count} of the ${total} items that the server counts`;
  }
}

function isErrorPage(value: Json): boolean {
  return isObject(value) &&
    Boolean(value.error || value.errors || value.ok === false || value.success === false);
}

function itemReader(walk: Walk): (value: Json, delivery: Delivery) => Promise<Json[]> {
  let path: string[] | undefined;
  return async (value, { payload }) => {
    if (walk.items !== undefined) {
      const options = { scope: walk.scope, label: `--items ${walk.items}` };
      const list = parseJson(await evaluateOne(payload, walk.items, options));
      if (!Array.isArray(list)) throw new Error(`--items ${walk.items}, which gives no list`);
      // Offsets and ends are counted from the items, so they must be all that the page holds.
      const lengths = listsIn(value).map(({ length }) => length);
      if (lengths.length === 0 || lengths.includes(list.length)) return list;
      throw new Error(`--items ${walk.items}, which changes the list; filter the result instead`);
    }
    path ??= findList(value);
    const list = path?.reduce<Json | undefined>(
      (parent, key) => isObject(parent) ? own(parent, key) : undefined,
      value,
    );
    if (Array.isArray(list)) return list;

    if (isErrorPage(value)) throw new Error(`a page that is an error: ${clip(payload, 200)}`);
    // Some APIs leave an empty list out of the page, or give null for it.
    if ((list ?? null) === null && typeof value === "object" && takesPages(walk.arguments)) {
      return [];
    }
    throw new Error("an answer that holds no list");
  };
}
