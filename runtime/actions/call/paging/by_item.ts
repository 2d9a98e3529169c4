/** Follows pages that start after, or before, the id of an item. */
import { canonicalJson, type Json } from "../../../base/json.ts";
import { argumentValue, type PagingArgument } from "./paging_arguments.ts";
import { valueAtPath } from "./page.ts";
import { saysMore } from "./page_metadata.ts";
import { FailedPage, hasOthers, itemKey, UnknownScheme } from "./walk.ts";
import type { FetchedPage, PageWalk } from "./walk.ts";

/** Discord's members and bans have no id but that of their user. */
const ID_PATHS = "cursor id _id uuid gid sid user.id node.id key name".split(" ")
  .map((path) => path.split("."));
const BACKWARD = /before|max|until|latest|lt$/;

/** Whether one of the arguments turned out to take an item's id, and led to the end. */
export async function followItems(walk: PageWalk, controls: PagingArgument[]): Promise<boolean> {
  const first = walk.last;
  const path = ID_PATHS.find((path) => {
    const ids = first.items.map((item) => valueAtPath(item, path) ?? null);
    return new Set(ids).size === ids.length && !ids.includes(null);
  });
  if (!path) return false;
  const idOf = (item: Json) => valueAtPath(item, path) ?? null;
  const attempt = (control: PagingArgument, item: Json) =>
    walk.askWith(control, idOf(item)).catch((error) => {
      const isRefused = error instanceof FailedPage
        ? [400, 404, 422, undefined].includes(error.status)
        : error.code === "invalid_arguments";
      if (!isRefused) throw error;
    });
  // To change an argument other than the caller's own would move the bound that the caller set.
  const given = controls.filter((one) => argumentValue(one, walk.given) !== undefined);
  const candidates = (given.length > 0 ? given : controls)
    .toSorted((a, b) => Number(BACKWARD.test(a.name)) - Number(BACKWARD.test(b.name)));
  const found = await (first.items.length > 1 ? byOverlap : byOnlyItem)(first, candidates, attempt);
  if (!found) return false;
  let { page } = found;
  const opposite = given.length === 0 && saysMore(first) === undefined &&
    controls.find(({ name }) => BACKWARD.test(name) !== BACKWARD.test(found.control.name));
  const earlier = opposite && await attempt(opposite, first.items[0]!);
  if (earlier && hasOthers(earlier.items, first.items)) {
    throw new UnknownScheme("a first page that has items both before and after it");
  }
  for (let isTrial = first.items.length > 1;; isTrial = false) {
    // Some servers send the item that was named once more.
    const anchor = canonicalJson(valueAtPath(walk.items.at(-1), path));
    const fresh = page.items.slice(
      page.items.findIndex((item) => canonicalJson(valueAtPath(item, path)) === anchor) + 1,
    );
    if (!isTrial && fresh.length === 0 && page.items.length > 1) return false;
    await walk.take(page, fresh);
    if (saysMore(page) === false || (fresh.length === 0 && !isTrial)) return true;
    if (walk.isTotalMet && walk.pages > 1) return true;
    page = await walk.askWith(found.control, idOf(walk.items.at(-1)!), saysMore(page) === true);
  }
}

type Attempt = (control: PagingArgument, item: Json) => Promise<FetchedPage | void>;

/**
 * Finds the argument that continues after an item, by trying each: names and empty answers do not
 * show it. After `[a, b, c]`, the right one answers `b` with a page that starts at `c`, or at `b,
 * c`.
 */
async function byOverlap({ items }: FetchedPage, candidates: PagingArgument[], attempt: Attempt) {
  const [named, last] = items.slice(-2).map(itemKey);
  for (const control of candidates) {
    const page = await attempt(control, items.at(-2)!);
    const [one, two] = page?.items.map(itemKey) ?? [];
    if (page && (one === last || (one === named && two === last))) return { control, page };
  }
}

/** One item shows no order, so the list is over only if no argument finds another. */
async function byOnlyItem({ items }: FetchedPage, candidates: PagingArgument[], attempt: Attempt) {
  let ended;
  for (const control of candidates) {
    const page = await attempt(control, items[0]!);
    if (page && hasOthers(page.items, items)) return { control, page };
    if (page?.items.length === 0) ended ??= { control, page };
  }
  return ended;
}
