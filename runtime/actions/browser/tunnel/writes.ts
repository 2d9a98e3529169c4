/** Knows each write of a browser from before it leaves until its answer begins. */
import type { CDPSession } from "playwright-core";

export const READS = ["GET", "HEAD", "OPTIONS"];
/** An image, a script or a style is only ever read, and need not wait for rote. */
const WRITING_KINDS = ["Document", "XHR", "Fetch", "Ping", "Other"] as const;
const POLL_MILLISECONDS = 250;

export interface OpenWrite {
  /** Such as "POST https://example.com/orders". */
  label: string;
  authority: string;
  /** When rote let it go, by `performance.now()`. None of it was sent earlier. */
  releasedAt: number;
  /** Settles when it is answered, fails or is cancelled. */
  ended: Promise<void>;
  /** Whether a connection that may have carried it was lost. */
  mayBeDropped?: boolean;
  /** When Chromium gave up such a connection because the server was silent. */
  abandonedAt?: number;
}

export class WriteTracker {
  readonly #open = new Map<string, OpenWrite & { end(): void }>();
  #dropped: string | undefined;

  /** Intercepts in the browser itself, where no frame, new tab or worker goes past. */
  async watch(browser: CDPSession): Promise<void> {
    browser.on("Fetch.requestPaused", (event) => {
      const { requestId, request: { method, url }, responseStatusCode, responseErrorReason } =
        event;
      const isOver = responseStatusCode !== undefined || responseErrorReason !== undefined;
      const isWrite = !isOver && !READS.includes(method);
      const write = this.#open.get(requestId);
      if (responseErrorReason && write?.mayBeDropped) this.#dropped ??= write.label;
      write?.end();
      if (isWrite) this.#begin(browser, requestId, method, url);
      // The request is gone if its page is.
      browser.send("Fetch.continueRequest", { requestId, interceptResponse: isWrite || undefined })
        .catch(() => {});
    });
    await browser.send("Fetch.enable", {
      patterns: WRITING_KINDS.map((resourceType) => ({ resourceType })),
    });
  }

  /** The unanswered writes to a host and port that had been released by that time. */
  openAt(authority: string, time: number): OpenWrite[] {
    return [...this.#open.values()]
      .filter((write) => write.authority === authority && write.releasedAt <= time);
  }

  /**
   * Gives a function that lists the unanswered writes which begin from now on. One to an address
   * that has a write open now is the next turn of a long poll, and is left out.
   */
  fromNow(): () => OpenWrite[] {
    const addressOf = ({ label }: OpenWrite) => label.split("?")[0];
    const polls = new Set(this.#open.values().map(addressOf));
    return () => [...this.#open.values()].filter((write) => !polls.has(addressOf(write)));
  }

  /** Gives a write that has failed with its connection since this was last asked. */
  takeDropped(): string | undefined {
    const dropped = this.#dropped;
    this.#dropped = undefined;
    return dropped;
  }

  #begin(browser: CDPSession, requestId: string, method: string, url: string): void {
    const { promise: ended, resolve } = Promise.withResolvers<void>();
    const end = () => {
      clearInterval(poll);
      this.#open.delete(requestId);
      resolve();
    };
    // Chromium sends no event when a page cancels a request, so we ask. Continuing a request again
    // always fails, and fails with "Invalid InterceptionId" once the request is gone.
    const poll = setInterval(() => {
      browser.send("Fetch.continueRequest", { requestId }).catch((error) => {
        if (/Invalid InterceptionId|closed/.test(String(error))) end();
      });
    }, POLL_MILLISECONDS);
    Deno.unrefTimer(poll);
    const [label, authority] = [`${method} ${url}`, authorityOf(url)];
    this.#open.set(requestId, { label, authority, releasedAt: performance.now(), ended, end });
  }
}

/** The host and the port, as in "example.com:443". */
export function authorityOf(url: string): string {
  const address = URL.parse(url);
  return `${address?.hostname}:${address?.port || (address?.protocol === "https:" ? 443 : 80)}`;
}
