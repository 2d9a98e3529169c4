/** Keeps a browser to the origins that a Play declares. */
import type { BrowserContext, CDPSession } from "playwright-core";
import type { PageOrigins } from "./messages.ts";

/** A page that lacks one of these still says all that it would have. */
const DECORATIONS = ["Image", "Font", "Media", "Ping", "Manifest", "Other", "CSPViolationReport"];

export class OriginGuard {
  /** What it has refused since they were last emptied. */
  readonly refused = { pages: new Set<string>(), resources: new Set<string>() };
  readonly #declared: PageOrigins;

  constructor(declared: PageOrigins) {
    this.#declared = declared;
  }

  /** Intercepts in the browser itself, where no redirect, new tab or worker goes past. */
  async enforce(browser: CDPSession, context: BrowserContext): Promise<void> {
    browser.on("Fetch.requestPaused", async ({ requestId, request, resourceType, frameId }) => {
      const isPage = resourceType === "Document" &&
        await browser.send("Target.getTargetInfo", { targetId: frameId })
          .then(({ targetInfo }) => targetInfo.type === "page", () => false);
      const passes = this.#admits(request.url, isPage ? "Page" : resourceType);
      // The request is gone if its page is.
      await (passes
        ? browser.send("Fetch.continueRequest", { requestId })
        : browser.send("Fetch.failRequest", { requestId, errorReason: "Aborted" })).catch(() => {});
    });
    await browser.send("Fetch.enable");
    const isRefused = (url: URL) => !this.#admits(url.href, "WebSocket");
    await context.routeWebSocket(isRefused, (socket) => socket.close());
  }

  #admits(url: string, kind: string): boolean {
    const origin = serverOrigin(url);
    const { origins, resources } = this.#declared;
    if (origin === undefined || origins.includes(origin)) return true;
    if (kind !== "Page" && resources.includes(origin)) return true;
    if (!DECORATIONS.includes(kind)) {
      this.refused[kind === "Page" ? "pages" : "resources"].add(origin);
    }
    return false;
  }
}

/** Nothing for an address that reaches no server. A WebSocket has the origin of its handshake. */
export function serverOrigin(url: string): string | undefined {
  const address = URL.parse(url.replace(/^ws/, "http"));
  return address && /^https?:$/.test(address.protocol) ? address.origin : undefined;
}
