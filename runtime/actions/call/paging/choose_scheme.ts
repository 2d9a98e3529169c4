/** Chooses how to go on from the first page, and ends a list only on evidence that it is whole. */
import { isObject } from "../../../base/json.ts";
import { listOf } from "../../../base/text.ts";
import { countItems, countPages } from "./by_count.ts";
import { followItems } from "./by_item.ts";
import { followHints, nextPageRequest } from "./by_hint.ts";
import { tryNumbers, tryTokens } from "./by_trial.ts";
import { argumentValue, type PagingArgument } from "./paging_arguments.ts";
import { fieldsLike } from "./page.ts";
import { countIn, flagsOf, isNothing, pageCountOf, saysMore } from "./page_metadata.ts";
import { FailedPage, type FetchedPage, NoEvidence, type PageWalk, UnknownScheme } from "./walk.ts";

export async function followToEnd(walk: PageWalk): Promise<void> {
  const first = walk.last;
  if (flagsOf(first, "haspreviouspage").includes(true) && walk.skipped === 0) {
    throw new Error(
      "a page that has others before it; ask for the list from its start, with first",
    );
  }
  if (nextPageRequest(first)) return followHints(walk);
  const more = saysMore(first);
  if (more === false || (!more && (first.delivery.reply.next === null || first.hints.isEmpty))) {
    return;
  }
  const [[number], [offset]] = [walk.having("number"), walk.having("offset")];
  // Where there are both, the one that the caller has set is the one to move.
  if (offset && (!number || argumentValue(offset, walk.given) !== undefined)) {
    return countItems(walk, offset);
  }
  if (number) return countPages(walk, number);
  if (!more && (walk.isTotalMet || (first.items.length === 0 && !first.hints.named))) return;
  const selection = walk.given.__select__;
  if (!more && typeof selection === "string" && isConnection(walk, selection)) {
    throw new Error(
      "a connection that does not say whether it goes on; select pageInfo { hasNextPage endCursor }",
    );
  }
  const byItem = walk.having("item");
  const cursors = [...walk.having("cursor"), ...byItem.filter(takesToken)];
  const takeIds = cursors.filter(({ description }) => OF_IDS.test(description));
  const hasOwnCursors = first.items.every((item) => isObject(item) && "cursor" in item);
  // If the operation takes a token and the page has none, it is the last, provided that it could
  // have held one: a bare list cannot.
  const hasPlace = !isBare(first) || cursors.some(({ description }) => /header/i.test(description));
  const lacksToken = !more && !first.hints.named && hasPlace && !hidesToken(walk) &&
    (pageCountOf(first) ?? 0) <= 1;
  if (lacksToken && cursors.length > 0 && takeIds.length === 0 && !hasOwnCursors) {
    await tryLastId(walk, cursors);
    return walk.last === first ? await tryTokens(walk, cursors[0]!) : undefined;
  }
  const candidates = [...new Set([...byItem, ...cursors])];
  if (first.items.length > 0 && await followItems(walk, candidates)) return;
  // Reddit's `after` takes no id, and is null on the last page.
  const isNull = ({ name }: PagingArgument) =>
    fieldsLike(first, name).some(({ value }) => value === null);
  if (lacksToken && byItem.some((one) => one.name.includes("after") && isNull(one))) return;
  if (!more && !first.hints.named && byItem.length > 0 && hasEmptyPlace(first)) return;
  const lead = first.hints.named ?? otherLead(first) ?? remainderOf(first);
  if (more || lead || (pageCountOf(first) ?? 0) > 1) {
    const where = lead ? ` (${lead})` : "";
    throw new UnknownScheme(`a page that says there is more${where}, but not how to ask for it`);
  }
  walk.finish();
  const keys = [...new Set(walk.controls.filter(({ role }) => role).map(({ key }) => key))];
  const [size] = fieldsLike(first, "limit|perpage|pagesize|maxresults")
    .filter(({ label, value }) => !label.startsWith("header") && value === first.items.length);
  if (keys.length === 0 && size) {
    throw new UnknownScheme(`a page that is full (${size.label}), with no argument for the next`);
  }
  if (keys.length === 0) return await tryNumbers(walk);
  const taken = `the operation takes ${listOf(keys, "and")}`;
  throw new NoEvidence(`a page that does not say whether it is the last, though ${taken}`);
}

const OF_IDS = /\b(id|identifier) of the last\b|\blast \w+'s id\b|\bobject id\b/i;

/** Tries the last item's id as an undescribed `marker` or `cursor`, if the page has only items. */
async function tryLastId(walk: PageWalk, cursors: PagingArgument[]): Promise<void> {
  const { items, fields } = walk.last;
  const vague = cursors.filter(({ name, description }) =>
    /^(cursor|marker)$/.test(name) &&
    !/token|opaque|previous|return|response|next/i.test(description)
  );
  if (items.length < 2 || fields.some(({ path }) => !path.startsWith("header."))) return;
  await followItems(walk, vague).catch((error) => {
    if (!(error instanceof FailedPage) || walk.pages > 1) throw error;
  });
}

/**
 * Whether the page shows that it has no next: Okta's links only to itself, and Twitch's has
 * `pagination: {}`.
 */
function hasEmptyPlace(page: FetchedPage): boolean {
  return /rel="?self/.test(page.delivery.reply.http?.headers.link ?? "") ||
    fieldsLike(page, "paging|pagination").some(({ value }) => isNothing(value));
}

function takesToken({ description }: PagingArgument): boolean {
  return /cursor|token/i.test(description);
}

/** A bare list has no place for a token, and one in the text of an MCP tool cannot be read. */
function isBare({ items, delivery }: FetchedPage): boolean {
  return delivery.payload.trimStart().startsWith("[") ||
    (items.length > 0 &&
      items.every((one) => isObject(one) && one.type === "text" && "text" in one));
}

/** Whether a token may exist unseen, as when Google's `fields=files(id)` omits `nextPageToken`. */
function hidesToken(walk: PageWalk): boolean {
  const mask = walk.controls.filter(({ name }) => /^(fields|x?(goog)?fieldmask)$/.test(name))
    .map((one) => argumentValue(one, walk.given)).find((value) => typeof value === "string");
  const [list] = walk.listPath ?? [];
  const namesList = mask?.split(/\W+/).includes(list ?? "") ?? false;
  return (namesList && !/next|^\*$/i.test(mask!)) || otherLead(walk.last) !== undefined;
}

/** A field that looks like a token, under a name that no scheme knows, such as `resume_token`. */
function otherLead(page: FetchedPage): string | undefined {
  const names = "\\w*(token|cursor|marker|offset)|next\\w*(id|name|key|page)\\w*";
  return fieldsLike(page, names).find(({ path, value }) =>
    !/^header\.|sync|delta|prev|before|start|csrf|access/.test(path) &&
    typeof value === "string" && !isNothing(value)
  )?.label;
}

/** A bare `remaining` may be a quota too, so it counts only where nothing else shows the end. */
function remainderOf({ fields }: FetchedPage): string | undefined {
  return fields.find(({ path, value }) =>
    /^((meta|paging|pagination)\.)?(remaining|(items|results|records)(remaining|left)|omitted)$/
      .test(path) && countIn(value)
  )?.label;
}

function isConnection(walk: PageWalk, selection: string): boolean {
  return /^(nodes|edges)$/.test(walk.listPath?.at(-1) ?? "") ||
    /\b(first|last|limit|take)\s*:\s*\d/.test(selection);
}
