/** Follows pages that each say how to ask for the next. */
import { saysMore } from "./page_metadata.ts";
import { hasOthers, UnknownScheme } from "./walk.ts";
import type { FetchedPage, NextPageRequest, PageWalk } from "./walk.ts";

export function nextPageRequest(page: FetchedPage): NextPageRequest | undefined {
  const { delivery: { reply }, hints } = page;
  if (reply.next) return { outgoing: reply.next };
  if ((saysMore(page) ?? reply.next !== null) === false) return undefined;
  if (hints.arguments) return { arguments: hints.arguments };
  return hints.address && reply.follow ? { outgoing: reply.follow(hints.address) } : undefined;
}

export async function followHints(walk: PageWalk): Promise<void> {
  const { items: first, hints: { isAnnounced } } = walk.last;
  // Where pages name a `next`, one that has only a `cursor` is the last.
  const hasStopped = () =>
    isAnnounced && !walk.last.hints.isAnnounced && !walk.last.delivery.reply.next &&
    !saysMore(walk.last);
  for (let next; !hasStopped() && (next = nextPageRequest(walk.last));) {
    if (walk.hasAsked(next)) {
      // A log or a feed ends with an empty page that hands the same cursor back.
      const isOver = walk.last.items.length === 0 || (walk.isTotalMet && walk.pages > 1);
      if (isOver) return;
      throw new UnknownScheme("a cursor that does not advance");
    }
    const page = await walk.ask(next, true);
    // With no page number, Gitea sends some lists whole and still links to their second page.
    const isWithinFirst = walk.total !== undefined && walk.items.length === first.length &&
      page.items.length < first.length && !hasOthers(page.items, first);
    await walk.take(page, isWithinFirst ? [] : undefined);
  }
  const { last } = walk;
  const isSaidToEnd = hasStopped() || saysMore(last) === false || last.delivery.reply.next === null;
  if (last.hints.named && last.items.length > 0 && !isSaidToEnd) {
    throw new UnknownScheme(
      `a page that says there is more (${last.hints.named}), but not how to ask for it`,
    );
  }
}
