/** For `whole_list`: finds out whether one page holds all of its list. */
import { isPosition, type PagingArgument } from "./paging_arguments.ts";
import { FailedPage, NoEvidence, type PageWalk } from "./walk.ts";

/** The lengths at which servers cut a list that has no second page. */
const USUAL_CAPS = [10, 20, 25, 30, 40, 64, 128, 256, 512, 1024];

/** Throws unless the first page, which the walk has taken, is all that `follow` finds. */
export async function requireOnePage(
  walk: PageWalk,
  follow: () => Promise<void>,
  wanted?: number,
): Promise<void> {
  const { length } = walk.items;
  try {
    await follow();
  } catch (error) {
    const [size] = walk.having("size");
    if (!(error instanceof NoEvidence) || !size || walk.controls.some(isPosition)) throw error;
    if (await isCutBySize(walk, size)) throw outgrown(length, `give a larger ${size.key}`);
    // A page shorter than the spec's size is whole, unless its length is a usual cap of servers.
    const isUsualCap = USUAL_CAPS.includes(length) || length % 50 === 0;
    if (length >= (size.most ?? 0) || isUsualCap) throw error;
  }
  if (walk.items.length === length) return;
  const fewer = wanted ? `the server does not send ${wanted} at once, so ask for fewer, or ` : "";
  throw outgrown(length, `${fewer}record the call with --all-pages`);
}

/** Whether the list is cut by its size argument. The only test is to ask for one more item. */
async function isCutBySize(walk: PageWalk, size: PagingArgument): Promise<boolean> {
  const { length } = walk.items;
  if (walk.size !== undefined && walk.size > length) return false;
  try {
    const larger = await walk.askWith(size, length + 1);
    return larger.items.length !== length || walk.size === length;
  } catch (error) {
    if (error instanceof FailedPage && ![400, 422].includes(error.status!)) throw error;
    return true;
  }
}

function outgrown(length: number, remedy: string): Error {
  return new Error(`a list that may go on past its page of ${length} items; ${remedy}`);
}
