/** Follows a list in the way that the adapter's `paging` setting states. */
import { type StatedScheme, withVariables } from "../../../adapters/paging_setting.ts";
import { isObject, type Json, parseJson, stringifyJson, stringsIn } from "../../../base/json.ts";
import { evaluate, type ReferenceScope } from "../../../query/evaluate.ts";
import { countItems, countPages } from "./by_count.ts";
import { followHints, nextPageRequest } from "./by_hint.ts";
import { isPosition } from "./paging_arguments.ts";
import { followToEnd } from "./choose_scheme.ts";
import { countIn, saysMore } from "./page_metadata.ts";
import { type FetchedPage, type NextPageRequest, type PageWalk, UnknownScheme } from "./walk.ts";

export async function followStated(walk: PageWalk, scheme: StatedScheme, scope: ReferenceScope) {
  if (scheme.next !== undefined) return await followQuery(walk, scheme.next, scope);
  const key = scheme.page ?? scheme.offset;
  if (key !== undefined) {
    const control = walk.controls.find((one) => [one.key, ...one.within ?? []].join(".") === key);
    if (!control) {
      throw new UnknownScheme(`a paging setting that names ${key}, which is no argument`);
    }
    return scheme.page === undefined ? countItems(walk, control) : countPages(walk, control);
  }
  if (scheme.size === undefined) return followToEnd(walk);
  if (nextPageRequest(walk.last)) return followHints(walk);
  const size = Math.min(scheme.size, walk.size ?? Infinity);
  if (walk.items.length < size && !saysMore(walk.last)) return;
  if (walk.controls.some(isPosition)) return followToEnd(walk);
  throw new Error(`a full page of ${walk.items.length} items, and no way to ask for the next`);
}

/** The total that a query gives for a page. */
export function totalBy(query: string, scope: ReferenceScope) {
  return async (page: FetchedPage) => countIn(await evaluateOn(page, query, scope));
}

async function followQuery(walk: PageWalk, query: string, scope: ReferenceScope): Promise<void> {
  while (true) {
    const page = walk.last;
    const next = requestFor(await evaluateOn(page, query, scope), page);
    if (!next || (walk.hasAsked(next) && page.items.length === 0)) return;
    if (walk.hasAsked(next)) throw new UnknownScheme("a cursor that does not advance");
    await walk.take(await walk.ask(next, true));
  }
}

function requestFor(value: Json, page: FetchedPage): NextPageRequest | undefined {
  const { delivery: { payload, reply }, sent } = page;
  if (value === null || value === "") return undefined;
  if (isObject(value)) {
    const changes = Object.entries(value).filter(([, one]) => one !== null && one !== "");
    const merged = { ...sent, ...Object.fromEntries(changes) };
    return changes.length > 0 ? { arguments: merged } : undefined;
  }
  // A setting can come with a package, so it may not lead the credential to an address of its own.
  const isFromServer = typeof value === "string" &&
    (stringsIn([parseJson(payload), reply.http?.headers ?? {}]).includes(value));
  if (isFromServer && reply.follow) return { outgoing: reply.follow(value) };
  throw new UnknownScheme(
    "a paging setting whose next gives neither arguments, null, nor an address that the page holds",
  );
}

async function evaluateOn(page: FetchedPage, query: string, scope: ReferenceScope): Promise<Json> {
  const { items, sent, delivery: { payload, reply } } = page;
  const input = `[${payload},${stringifyJson([items, sent, reply.http?.headers ?? {}])}]`;
  const [output = "null", another] = await evaluate(input, withVariables(query), scope);
  if (another !== undefined) throw new Error(`a paging setting with several results: ${query}`);
  return parseJson(output);
}
