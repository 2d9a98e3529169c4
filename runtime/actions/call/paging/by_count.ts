/**
 * Follows pages by their number or by an offset. A short page is not the last: a server may cap the
 * size, or filter a page after it has cut it.
 */
import { argumentValue, isNumeric, type PagingArgument } from "./paging_arguments.ts";
import { fieldsLike } from "./page.ts";
import { countIn, pageCountOf, saysMore } from "./page_metadata.ts";
import { FailedPage, hasOthers, itemKey, UnknownScheme } from "./walk.ts";
import type { FetchedPage, PageWalk } from "./walk.ts";

/** WordPress's errors for a page past the end. A mere "out of range" may be a limit on depth. */
const PAST_THE_END = /rest_\w*invalid_page_number|larger than the number of pages/;
const PAGE_NUMBER = "page|currentpage|page\\.?(number|index|no)|pageable\\.pagenumber";

export async function countPages(walk: PageWalk, control: PagingArgument): Promise<void> {
  const first = walk.last;
  const [echoed] = fieldsLike(first, PAGE_NUMBER).flatMap(({ value }) => countIn(value) ?? []);
  // A server may report page 1 for the argument 0, so only a reported 0 shows where the count
  // starts.
  const known = countIn(argumentValue(control, walk.given)) ?? (echoed === 0 ? 0 : undefined);
  let [number, base] = [known ?? 0, known === 0 || known === undefined ? 0 : 1];
  let isWithinFirst = known === undefined;
  let longest = first.items.length;
  while (true) {
    const pages = pageCountOf(walk.last);
    // Some servers call the page's own length `page_count`.
    const isCountOfPages = pages !== undefined &&
      (pages !== walk.last.items.length || (pageCountOf(first) === pages && walk.last !== first));
    const left = isCountOfPages ? pages - (number - base + 1) : undefined;
    if (hasEnded(walk, (left ?? 0) > 0) || (left === 0 && (known ?? 0) < 2)) return;
    const page = await askOnward(walk, control, ++number, longest);
    if (!page) return;
    // Pages count from 0 or from 1, and with no number some servers send more than one page.
    isWithinFirst &&= page.items.length > 0 && !hasOthers(page.items, first.items);
    if (number === 1 && isWithinFirst) base = 1;
    if (number === 1 && known === 0 && walk.isRepeat(page)) base = 1;
    else if (number > 1 && walk.isRepeat(page) && isRepeatAnEnd(walk, page, longest)) return;
    else if (isWithinFirst && (number === 1 || !walk.isRepeat(page))) await walk.take(page, []);
    else await walk.take(page);
    longest = Math.max(number === 1 && isWithinFirst ? 0 : longest, page.items.length);
  }
}

export async function countItems(walk: PageWalk, control: PagingArgument): Promise<void> {
  const first = walk.last;
  // SCIM counts from 1, and says so.
  const isFromOne =
    fieldsLike(first, "startindex|startposition").some(({ value }) => value === 1) ||
    control.name === "startposition";
  const given = countIn(argumentValue(control, walk.given));
  if (given === 1 && isFromOne) walk.skipped = 0;
  // `start=3` may be the third item or the fourth.
  const mayOverlap = /^(start|startindex|startrow|startrecord|from|begin)$/
    .test(control.name);
  let start = given ?? (isFromOne ? 1 : 0);
  let stride = Math.max(first.items.length, walk.size ?? 0);
  while (!hasEnded(walk, false)) {
    const { length } = walk.last.items;
    let offset = start + (length || stride);
    let page = await askOnward(walk, control, offset, stride);
    // Jira filters users after cutting the page, so more items may start one full page later.
    if (page?.items.length === 0 && length > 0 && length < stride && !isSaidToEnd(walk, page)) {
      page = await askOnward(walk, control, offset = start + stride, stride);
    }
    if (!page || offset === start) return;
    const overlap = mayOverlap && start === 0 && walk.last === first ? walk.overlapWith(page) : 0;
    if (overlap === 1) await walk.take(page, page.items.slice(1));
    else if (walk.isRepeat(page) && isRepeatAnEnd(walk, page, 0)) return;
    else await walk.take(page);
    [start, stride] = [offset, Math.max(stride, page.items.length)];
  }
}

function isSaidToEnd(walk: PageWalk, page: FetchedPage): boolean {
  return saysMore(page) === false || walk.isTotalMet;
}

function hasEnded(walk: PageWalk, arePagesLeft: boolean): boolean {
  const { last } = walk;
  const more = saysMore(last);
  if (more !== undefined) return !more;
  if (last.items.length === 0) return !arePagesLeft;
  // A total that is the length of the first page may count only that page.
  return walk.isTotalMet && walk.pages > 1;
}

/**
 * Whether a repeated page shows the end: the total has been met, or the server answers each
 * position past the end with its short last page.
 */
function isRepeatAnEnd(walk: PageWalk, page: FetchedPage, longest: number): boolean {
  const isLastAgain = page.items.map(itemKey).join() === walk.last.items.map(itemKey).join();
  return walk.isTotalMet || (walk.pages > 1 && isLastAgain && page.items.length < longest);
}

/** Gives nothing if the server refuses the position in a way that shows the list to be over. */
async function askOnward(
  walk: PageWalk,
  control: PagingArgument,
  position: number,
  longest: number,
): Promise<FetchedPage | undefined> {
  const value = isNumeric(control) || control.types.length === 0 ? position : String(position);
  const wasPromised = saysMore(walk.last) === true;
  try {
    return await walk.askWith(control, value, wasPromised);
  } catch (error) {
    if (!(error instanceof FailedPage) || wasPromised) throw error;
    const isRefused = [400, 404, 416, 422].includes(error.status!);
    const wasShort = walk.last.items.length < longest;
    // Airtable's `offset` is a token, so it refuses a number. A page without a token is its last.
    const takesTokens = control.types.join() === "string" && walk.last.sent === walk.given &&
      [400, 422].includes(error.status!) && walk.last.delivery.payload.trimStart()[0] === "{";
    if (isRefused && (walk.isTotalMet || takesTokens)) return undefined;
    if (error.status === 416 || (error.status === 404 && wasShort)) return undefined;
    if (isRefused && position > 1 && PAST_THE_END.test(error.delivery.payload)) return undefined;
    if (!isRefused) throw error;
    throw new UnknownScheme(
      `${error.message} for ${control.key}=${position}, which may or may not be the end`,
    );
  }
}
