/** One running browser: its process, its tabs, and what interrupts their pages. */
import { chromium, selectors } from "playwright-core";
import type { Browser, BrowserContext, CDPSession, Page } from "playwright-core";
import { delay, withTimeout } from "../../base/time/delay.ts";
import { RoteError } from "../../base/errors.ts";
import { watchGroup } from "../../base/process_group.ts";
import { clip, oneLine } from "../../base/text.ts";
import { NeverLoaded, PageActivity } from "./activity.ts";
import { OriginGuard } from "./origin_guard.ts";
import { CAPTURER, WATCHER } from "./in_page.ts";
import type { BrowserLaunch } from "./messages.ts";
import { CAPTURE_ENGINE } from "./snapshot/observe.ts";
import { Tunnel } from "./tunnel/tunnel.ts";

const FLAGS = ["--disable-gpu", "--disable-quic", "--no-pings"];
const START_MILLISECONDS = 60_000;
const CLOSE_MILLISECONDS = 2000;

let registered: Promise<void> | undefined;

/** What pages did beside changing, since the action began. */
interface Interruptions {
  acceptsDialogs: boolean;
  dialogs: string[];
  /** Why the action had no effect, such as a dialog that was dismissed. */
  obstacle?: { message: string; hint?: string };
}

export class BrowserInstance {
  readonly id = crypto.randomUUID();
  readonly activity: PageActivity;
  readonly originGuard: OriginGuard | undefined;
  /** Settles if the browser or one of its pages crashes, and when it is closed. */
  readonly lost: Promise<void>;
  isLost = false;
  interruptions: Interruptions = { acceptsDialogs: false, dialogs: [] };
  readonly #browser: Browser;
  readonly #protocol: CDPSession;
  readonly #kill: () => Promise<unknown>;
  #closed: Promise<void> | undefined;

  private constructor(
    readonly launch: BrowserLaunch,
    readonly pid: number,
    readonly context: BrowserContext,
    readonly tunnel: Tunnel,
    { browser, protocol }: { browser: Browser; protocol: CDPSession },
  ) {
    this.#browser = browser;
    this.#protocol = protocol;
    this.#kill = watchGroup(pid);
    this.activity = new PageActivity(context);
    protocol.on("Target.targetCreated", (event) => this.activity.noteWorker(event.targetInfo.url));
    this.originGuard = launch.originGuard && new OriginGuard(launch.originGuard);
    this.lost = new Promise((resolve) => {
      const lose = () => {
        this.isLost = true;
        resolve();
      };
      browser.on("disconnected", lose);
      context.on("page", (page) => this.#watch(page.on("crash", lose)));
    });
  }

  static async start(launch: BrowserLaunch): Promise<BrowserInstance> {
    await (registered ??= selectors.register(CAPTURE_ENGINE, CAPTURER, { contentScript: true }));
    const browser = await chromium.launch({
      executablePath: launch.program,
      headless: !launch.headed,
      chromiumSandbox: launch.sandbox,
      env: launch.env,
      args: FLAGS,
      timeout: START_MILLISECONDS,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    }).catch((error) => Promise.reject(notStarted(launch, error)));
    const tunnel = new Tunnel(launch.env);
    let instance: BrowserInstance | undefined;
    try {
      const protocol = await browser.newBrowserCDPSession();
      const { processInfo } = await protocol.send("SystemInfo.getProcessInfo");
      const context = await browser.newContext({
        storageState: launch.profile && JSON.parse(launch.profile.state),
        // Names are what elements are found by, so they must not follow the machine's language.
        locale: "en-US",
        serviceWorkers: "block",
        acceptDownloads: false,
        proxy: await tunnel.listen(),
      });
      const pid = processInfo.find(({ type }) => type === "browser")!.id;
      instance = new BrowserInstance(launch, pid, context, tunnel, { browser, protocol });
      const filter = [{ type: "shared_worker" }];
      await protocol.send("Target.setDiscoverTargets", { discover: true, filter });
      await tunnel.watch(await browser.newBrowserCDPSession());
      await instance.originGuard?.enforce(protocol, context);
      await context.addInitScript(WATCHER);
      await context.newPage();
      return instance;
    } catch (error) {
      await (instance ?? browser).close();
      tunnel.close();
      throw notStarted(launch, error);
    }
  }

  /** The tab that was opened last. */
  get page(): Page {
    const page = this.context.pages().at(-1);
    if (page) return page;
    throw new RoteError("call_failed", "the browser's last page was closed");
  }

  /** Follows a tab that opens or closes meanwhile. Says whether the page came to rest. */
  async settle(timeout: number): Promise<boolean> {
    const deadline = Date.now() + timeout;
    for (;;) {
      const { page } = this;
      const hasRested = await this.activity.settle(page, Math.max(1, deadline - Date.now()))
        .catch((error) => page.isClosed() ? false : Promise.reject(error));
      while (await this.#expectsMore() && !this.#isRefused) {
        if (Date.now() > deadline) throw new NeverLoaded();
        await delay(10);
      }
      if (this.page === page) return hasRested;
    }
  }

  /** Never rejects, and leaves no process. */
  close(): Promise<void> {
    return this.#closed ??= (async () => {
      const closed = this.#browser.close().catch(() => {});
      await withTimeout(closed, CLOSE_MILLISECONDS, undefined);
      await this.#kill();
      // The tunnel closes last: a running browser would resend a request whose connection closed.
      this.tunnel.close();
      await closed;
    })();
  }

  get #isRefused(): boolean {
    return (this.originGuard?.refused.pages.size ?? 0) > 0 ||
      this.interruptions.obstacle !== undefined;
  }

  /** The browser knows of a new tab long before its page exists, and of a download before it says so. */
  async #expectsMore(): Promise<boolean> {
    if (this.activity.arrival?.isDownload) return true;
    const { targetInfos } = await this.#protocol.send("Target.getTargets");
    const tabs = targetInfos.filter(({ type, subtype }) => type === "page" && !subtype);
    return tabs.length > this.context.pages().length;
  }

  #watch(page: Page): void {
    this.activity.watch(page);
    page.on("dialog", (dialog) => {
      const { interruptions } = this;
      const message = clip(oneLine(dialog.message()), 300);
      const asks = dialog.type() === "confirm" || dialog.type() === "prompt";
      const isRefused = asks && !interruptions.acceptsDialogs;
      if (dialog.type() !== "beforeunload") interruptions.dialogs.push(message);
      if (isRefused) {
        interruptions.obstacle = {
          message: `the page asked ${JSON.stringify(message)}, and was told no`,
          hint: "--accept-dialog, or accept_dialog: true in a step, says yes",
        };
      }
      (isRefused ? dialog.dismiss() : dialog.accept(dialog.defaultValue())).catch(() => {});
    });
    page.on("download", (download) => {
      const file = oneLine(download.suggestedFilename());
      this.interruptions.obstacle = {
        message: `the page offers the file ${file}, and a browser step saves none`,
        hint: "fetch it with an adapter or a process",
      };
    });
    page.on("filechooser", () => {
      this.interruptions.obstacle = {
        message: "the page asks for a file, and a browser step sends none",
      };
    });
  }
}

function notStarted({ program, headed }: BrowserLaunch, error: unknown): RoteError {
  const said = error instanceof Error ? error.message : String(error);
  const because = (reason: string, hint?: string) =>
    new RoteError("call_failed", `cannot start the browser ${program}: ${reason}`, { hint });
  if (/sandboxing failed|No usable sandbox/i.test(said)) {
    return because(
      "this machine does not let it use its sandbox",
      'allow user namespaces; or, for pages that you trust, set "browser_sandbox": false in config.jsonc',
    );
  }
  if (headed && /X ?server|\$DISPLAY/i.test(said)) {
    return because("there is no screen to show it on");
  }
  const guess = /Timeout/.test(said) ? "it did not answer" : "it ended at once";
  return because(clip(oneLine(/\[err\] (.+)/.exec(said)?.[1] ?? guess), 300));
}
