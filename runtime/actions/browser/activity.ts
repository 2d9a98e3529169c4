/** Watches what a browser's pages are doing, to know when one has settled. */
import type { BrowserContext, Frame, Page, Request } from "playwright-core";
import type { ReadyState } from "../../../sdk/ts/browser.ts";
import { orUndefined } from "../../base/errors.ts";
import { delay, withTimeout } from "../../base/time/delay.ts";
import { serverOrigin } from "./origin_guard.ts";
import { WATCHED } from "./in_page.ts";
import type { PageOrigins } from "./messages.ts";

/** How long a parsed page gets to fetch its data, before it is taken as it is. */
const SETTLE_MILLISECONDS = 5000;
/** How long its own timers get, such as the debounce of a search box. */
const TIMER_MILLISECONDS = 1500;
const ANSWER_MILLISECONDS = 1000;
const POLL_MILLISECONDS = 5;
/** A request that one action repeats more often is taken for polling, and not waited for. */
const MAX_REPEATS = 2;
const MAX_COUNTED = 1000;
const AWAITED = ["document", "script", "stylesheet", "xhr", "fetch"];
/** No failures: a navigation that another replaced, and a status that is reported anyway. */
const NO_FAILURES = ["net::ERR_ABORTED", "net::ERR_HTTP_RESPONSE_CODE_FAILURE"];

export const READY_STATES: ReadyState[] = ["interactive", "loaded", "idle"];

export class PageActivity {
  #began = Date.now();
  #requests = 0;
  readonly #pending = new Set<Request>();
  readonly #repeats = new Map<string, number>();
  readonly #workers = new Set<string>();
  readonly #statuses = new WeakMap<Page, number>();
  readonly #stalled = new WeakSet<Page>();
  readonly #reached = { origins: new Set<string>(), resources: new Set<string>() };
  /** The outcome of the last navigation since the action began. */
  arrival:
    | { url: string; status?: number; failure?: string; isPdf?: boolean; isDownload?: boolean }
    | undefined;

  constructor(context: BrowserContext) {
    context.on("request", (request) => this.#note(request));
    context.on("requestfinished", (request) => this.#pending.delete(request));
    context.on("requestfailed", (request) => {
      this.#pending.delete(request);
      const failure = request.failure()?.errorText;
      if (isForPage(request) && !NO_FAILURES.includes(failure!)) {
        this.arrival = { url: request.url(), failure };
      }
    });
    context.on("response", (response) => {
      const [request, status] = [response.request(), response.status()];
      const { "content-type": type = "", "content-disposition": disposition = "" } = response
        .headers();
      if (type.includes("event-stream")) this.#pending.delete(request);
      if (!isForPage(request)) return;
      const isPdf = /^application\/pdf/i.test(type);
      const isDownload = status === 200 && /^attachment/i.test(disposition);
      this.arrival = { url: request.url(), status, isPdf, isDownload };
      const page = pageOf(request);
      if (page && status !== 204) this.#statuses.set(page, status);
    });
  }

  watch(page: Page): void {
    if (this.arrival?.status) this.#statuses.set(page, this.arrival.status);
    const forget = (frame?: Frame) =>
      this.#forget((one) => pageOf(one) === page && (!frame || one.frame() === frame));
    page.on("close", () => forget());
    page.on("framedetached", forget);
    page.on("domcontentloaded", () => this.#stalled.delete(page));
    page.on("websocket", (socket) => this.#reach("resources", socket.url()));
  }

  /** Stops waiting for a shared worker's script, since the page never reports that it arrived. */
  noteWorker(url: string): void {
    this.#workers.add(url);
    this.#forget((request) => request.url() === url);
  }

  #forget(test: (request: Request) => boolean): void {
    for (const request of this.#pending) if (test(request)) this.#pending.delete(request);
  }

  /** Only what starts from here on is waited for: a poll that never ends would hold up every action. */
  begin(): void {
    this.#began = Date.now();
    this.#pending.clear();
    this.#repeats.clear();
    this.arrival = undefined;
  }

  statusOf(page: Page): number | null {
    return this.#statuses.get(page) ?? null;
  }

  /** The origins that were reached since this was last asked. */
  takeOrigins(): PageOrigins {
    const { origins, resources } = this.#reached;
    const taken = { origins: [...origins], resources: [...resources.difference(origins)] };
    origins.clear();
    resources.clear();
    return taken;
  }

  /**
   * Waits for the page to become idle, and gives false if it did not in time. Throws if it is never
   * parsed.
   */
  async settle(page: Page, timeout: number): Promise<boolean> {
    const deadline = Date.now() + timeout;
    let limit = Date.now() + SETTLE_MILLISECONDS;
    let timers = Date.now() + TIMER_MILLISECONDS;
    while (!page.isClosed()) {
      const requests = this.#requests;
      if ([...this.#pending].some((one) => isForPage(one) && !one.existingResponse())) {
        if (Date.now() > deadline) throw new NeverLoaded();
        await delay(POLL_MILLISECONDS);
        [limit, timers] = [Date.now() + SETTLE_MILLISECONDS, Date.now() + TIMER_MILLISECONDS];
        continue;
      }
      await page.waitForLoadState("domcontentloaded", timeoutAt(deadline));
      if (Date.now() > Math.min(limit, deadline + SETTLE_MILLISECONDS)) return false;
      if (!await this.#load(page, limit)) return false;
      if (this.#pending.size > 0) {
        await delay(POLL_MILLISECONDS);
        continue;
      }
      if (await this.#rest(page, timers) && this.#requests === requests) return true;
    }
    return true;
  }

  /** An image or a frame that never comes is waited for once, and not at every action. */
  async #load(page: Page, until: number): Promise<boolean> {
    if (this.#stalled.has(page)) return true;
    try {
      await page.waitForLoadState("load", timeoutAt(until));
      return true;
    } catch {
      this.#stalled.add(page);
      return false;
    }
  }

  /**
   * Waits for the page's timers and DOM to be still. False if it navigates meanwhile, which makes
   * the script fail or hang.
   */
  async #rest(page: Page, until: number): Promise<boolean> {
    const patience = Math.max(0, until - Date.now()) + ANSWER_MILLISECONDS;
    try {
      const rested = page.evaluate(`${WATCHED}?.rest(${this.#began}, ${until})`).then(() => true);
      return await withTimeout(rested, patience, false);
    } catch {
      await delay(POLL_MILLISECONDS);
      return false;
    }
  }

  /** `stamp` stays the same for as long as the document does. */
  async stateOf(page: Page): Promise<{ ready: ReadyState | undefined; stamp: string | undefined }> {
    const [state, stamp] = await page.evaluate<[string, string?]>(
      `[document.readyState, ${WATCHED}?.stamp()]`,
    );
    const loaded = this.#pending.size > 0 ? "loaded" : "idle";
    const ready = state === "complete" ? loaded : state === "interactive" ? state : undefined;
    return { ready, stamp };
  }

  #note(request: Request): void {
    const isPage = isForPage(request);
    this.#reach(isPage ? "origins" : "resources", request.url());
    if (!AWAITED.includes(request.resourceType()) || this.#workers.has(request.url())) return;
    // A navigation cancels the old document's requests, with no event.
    if (isPage) {
      this.#pending.clear();
      this.#repeats.clear();
    } else if (this.#countRepeat(request) > MAX_REPEATS) return;
    this.#pending.add(request);
    this.#requests++;
  }

  #countRepeat(request: Request): number {
    // A poll often carries the time or a random number, to get past caches.
    const url = request.url().replace(/=(\d{10,13}|0\.\d+)(?=&|$)/g, "=");
    const key = `${request.method()} ${url} ${request.postData()?.slice(0, 2000)}`;
    const count = (this.#repeats.get(key) ?? 0) + 1;
    if (this.#repeats.size < MAX_COUNTED || count > 1) this.#repeats.set(key, count);
    return count;
  }

  #reach(kind: keyof PageOrigins, url: string): void {
    const origin = serverOrigin(url);
    if (origin) this.#reached[kind].add(origin);
  }
}

export class NeverLoaded extends Error {}

/** Playwright takes a timeout of 0 for none. */
const timeoutAt = (time: number) => ({ timeout: Math.max(1, time - Date.now()) });

function isForPage(request: Request): boolean {
  return request.isNavigationRequest() && (!pageOf(request) || !request.frame().parentFrame());
}

/** The first request of a new tab comes before its page does. */
function pageOf(request: Request): Page | undefined {
  return orUndefined(() => request.frame().page());
}
