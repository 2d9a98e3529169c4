/** What the status and headers of a response say about the list in its body. */
import type { Outgoing, Reply } from "../protocol.ts";

type Follow = (url: string) => Outgoing;

export function pagingHeaders(response: Response, follow: Follow): Partial<Reply> {
  const { status, headers } = response;
  const head = { status, headers: Object.fromEntries(headers) };
  const { "set-cookie": _cookie, ...rest } = head.headers;
  const http = { status, headers: rest, isEmpty: headers.get("content-length") === "0" };
  return { ...linkedPages(response, follow), total: totalIn(headers), http, head };
}

/** Confluence's `/rest/api/content?start=25` leaves out the `/wiki` under which the API is mounted. */
export function pageUrl(address: string, current: string): URL {
  const [url, { pathname }] = [new URL(address, current), new URL(current)];
  const isRooted = /^\/[^/?]/.test(address);
  if (isRooted && pathname.endsWith(url.pathname)) url.pathname = pathname;
  return url;
}

/** Nothing if the Link header says nothing of pages. `next` is null if it shows that none follow. */
function linkedPages(response: Response, follow: Follow): Pick<Reply, "next" | "hasLaterPages"> {
  const links = [...response.headers.get("link")?.matchAll(/<([^>]*)>([^<]*)/g) ?? []];
  const related = (names: string) =>
    links.find(([, , parameters]) =>
      new RegExp(`;\\s*rel\\s*=\\s*("[^"]*|')?\\b(${names})\\b`, "i").test(parameters!)
    );
  const [, next, parameters = ""] = related("next") ?? [];
  // Sentry always links to a next page, and says beside the link whether it has anything.
  if (/;\s*results="?false/i.test(parameters)) return { next: null };
  if (next !== undefined && /^https?:$/.test(URL.parse(next, response.url)?.protocol ?? "")) {
    return { next: follow(next) };
  }
  if (next !== undefined || !related("first|prev|previous|last")) return {};
  const [first, last] = ["first", "last"].map((name) => {
    const address = related(name)?.[1];
    return address === undefined ? undefined : URL.parse(address, response.url)?.searchParams;
  });
  const current = URL.parse(response.url)?.searchParams;
  const isAhead = [...last ?? []].some(([name, value]) => {
    const isPosition = first
      ? first.get(name) !== value
      : /^(p|page|offset|start|skip)$/i.test(name);
    const here = current?.get(name) ?? (related("prev|previous") ? value : first?.get(name) ?? 1);
    return isPosition && Number(value) > Number(here);
  });
  return isAhead ? { hasLaterPages: true } : { next: null };
}

/** Gitea counts commits before it filters them by date, and says beside that whether more follow. */
function totalIn(headers: Headers): number | undefined {
  if (headers.get("x-hasmore") === "false") return undefined;
  return Number(headers.get("x-total-count") ?? headers.get("x-total")) || undefined;
}
