/** Before a first page is taken for the whole list, tries tokens and numbers of unknown names. */
import type { Json } from "../../../base/json.ts";
import { countPages } from "./by_count.ts";
import { argumentValue, type PagingArgument, withValue } from "./paging_arguments.ts";
import { UnreadablePage } from "./items.ts";
import { isNothing } from "./page_metadata.ts";
import { FailedPage, hasOthers, type PageWalk, UnknownScheme } from "./walk.ts";

const MAX_TRIALS = 2;
const MAY_LEAD =
  /^(meta|metadata|paging|pagination|pageinfo)\.|resum|continu|after|scroll|seek|position/;
const NO_LEAD =
  /^header\.|sync|delta|prev|before|first|self|request|trace|etag|version|time|date|status|type|kind|sort|order|query|at$/;
const NO_POSITION = /ids?$|year|month|day|time|date|depth|level|version|status|state|type/;

/** Tries a field such as `meta.resume` as the cursor, and follows it if that brings other items. */
export async function tryTokens(walk: PageWalk, cursor: PagingArgument): Promise<void> {
  const candidates = walk.last.fields.filter(({ path, value }) =>
    MAY_LEAD.test(path) && !NO_LEAD.test(path) && typeof value === "string" &&
    /^\S+$/.test(value) && !isNothing(value) && value !== argumentValue(cursor, walk.given)
  );
  for (const { label, value } of candidates.slice(0, MAX_TRIALS)) {
    let page = await trial(walk, cursor, value);
    if (!page || !hasOthers(page.items, walk.items)) continue;
    while (true) {
      await walk.take(page);
      const token: Json = page.fields.find((field) => field.label === label)?.value ?? null;
      const next = { arguments: withValue(walk.given, cursor, token) };
      if (isNothing(token) || (page.items.length === 0 && walk.hasAsked(next))) return;
      page = await walk.ask(next, true);
    }
  }
}

/**
 * Throws if an integer argument of an unknown name seems to count pages: 1 or 0 gives the first
 * page, and 2 gives other items. A filter with a default behaves the same, so only the user can
 * tell.
 */
export async function tryNumbers(walk: PageWalk): Promise<void> {
  const candidates = walk.controls.filter((one) =>
    one.types.includes("integer") && !NO_POSITION.test(one.name) &&
    argumentValue(one, walk.given) === undefined
  );
  for (const control of walk.items.length > 1 ? candidates.slice(0, MAX_TRIALS) : []) {
    const second = await trial(walk, control, 2);
    if (!second || second.items.length > walk.items.length) continue;
    if (!hasOthers(second.items, walk.items)) continue;
    for (const start of [1, 0]) {
      const page = await trial(walk, control, start);
      if (!page || !walk.isRepeat(page)) continue;
      if (control.name === "current") return await countPages(walk, control);
      control.role = "unknown";
      throw new UnknownScheme(
        `a list that has other items for ${control.key}=2, which may be a page`,
      );
    }
  }
}

/** Asks for a page with this value. Undefined if the server refuses it. */
function trial(walk: PageWalk, control: PagingArgument, value: Json) {
  return walk.askWith(control, value).catch((error) => {
    const isRefused = error instanceof FailedPage
      ? [200, 400, 403, 404, 410, 416, 422].includes(error.status ?? 400)
      : error instanceof UnreadablePage;
    if (!isRefused) throw error;
  });
}
