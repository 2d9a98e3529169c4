/**
 * Keeps public pages from reaching this machine and its network. Chromium does that by itself only
 * when it knows the address of each server, which behind the tunnel it does not.
 */
import type { CDPSession } from "playwright-core";
import { isInAnyNetwork } from "./proxies.ts";
import { authorityOf } from "./writes.ts";

const LOCAL_NETWORKS = [
  ...["0.0.0.0/8", "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"],
  ...["100.64.0.0/10", "169.254.0.0/16", "::/127", "fc00::/7", "fe80::/10"],
];

export class LocalNetwork {
  /** The hosts and ports that were last reached at a public address. */
  readonly #public = new Set<string>();
  /** Where each frame was last sent. A tab's address changes only once it has an answer. */
  readonly #destinations = new Map<string, string>();
  #browser: CDPSession | undefined;

  /** The session must intercept the requests for documents. */
  watch(browser: CDPSession): void {
    this.#browser = browser;
    browser.on("Fetch.requestPaused", ({ resourceType, frameId, request: { url } }) => {
      if (resourceType === "Document") this.#destinations.set(frameId, url);
    });
  }

  /** A connection does not show its page, so a local one is refused only while every tab is public. */
  async admits(authority: string, address: string): Promise<boolean> {
    if (!isInAnyNetwork(address.replace(/^::ffff:/, ""), LOCAL_NETWORKS)) {
      this.#public.add(authority);
      return true;
    }
    // A host that was public stays so even if it now resolves locally, which may be DNS rebinding.
    if (this.#public.size === 0 || !this.#browser) return true;
    const { targetInfos } = await this.#browser.send("Target.getTargets");
    const pages = targetInfos.filter(({ type }) => type === "page")
      .flatMap(({ targetId, url }) => [url, this.#destinations.get(targetId) ?? url])
      .filter((url) => /^https?:/.test(url));
    return pages.length === 0 || pages.some((url) => !this.#public.has(authorityOf(url)));
  }
}
