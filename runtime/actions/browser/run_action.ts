/** One action, from its precondition to the settled page. */
import type { PageElement, Precondition, ReadyState } from "../../../sdk/ts/browser.ts";
import { delay, withTimeout } from "../../base/time/delay.ts";
import { RoteError } from "../../base/errors.ts";
import { PAGE_ACTIONS } from "./page_actions.ts";
import type { BrowserState } from "../../workspace/trace.ts";
import { NeverLoaded } from "./activity.ts";
import { changedRefs } from "./snapshot/elements.ts";
import {
  browserLost,
  refuseEscape,
  refuseFailure,
  toBrowserProblem,
  UncertainOutcome,
  untilAnswered,
} from "./failures.ts";
import { serverOrigin } from "./origin_guard.ts";
import type { BrowserInstance } from "./instance.ts";
import { awaitLateWrites, type LastWrite, LONGEST_WAIT_MILLISECONDS } from "./late_writes.ts";
import { Locators } from "./locators.ts";
import { type BrowserOutcome, type BrowserRequest, isWrite } from "./messages.ts";
import { observe, type PageSnapshot } from "./snapshot/observe.ts";
import { asksForPassword, findOn, isReady, type PreconditionResult } from "./preconditions.ts";
import { refuseUnfit } from "./input_checks.ts";
import { type ActionEffect, WaitTimedOut } from "./action_context.ts";

/** How long an action may exceed its own time limits before the browser is taken to hang. */
const MARGIN_MILLISECONDS = 15_000;
/** The least time for a snapshot, however short the limit for loading the page is. */
const LOOK_MILLISECONDS = 10_000;
const POLL_MILLISECONDS = 100;
const EVIDENCE_MILLISECONDS = 3000;

interface PageState {
  snapshot: PageSnapshot;
  ready: ReadyState | undefined;
  stamp: string | undefined;
}

/** The state of a browser that outlasts one action. */
export interface OpenBrowser {
  instance: BrowserInstance;
  profile?: string;
  hasLogin: boolean;
  last?: PageState;
  cookies?: string[];
  lastWrite?: LastWrite;
}

export class BrowserActionRun {
  readonly #open: OpenBrowser;
  readonly #instance: BrowserInstance;
  readonly #request: BrowserRequest;
  readonly #browserState: BrowserState;
  #isDelivered = false;

  constructor(open: OpenBrowser, request: BrowserRequest) {
    this.#open = open;
    this.#instance = open.instance;
    this.#request = request;
    const { instance: { id: session, launch }, profile } = open;
    this.#browserState = { session, profile, headed: launch.headed || undefined, precondition: {} };
  }

  /** Throws if the browser crashed or hangs, or its page never loaded. */
  async run(): Promise<BrowserOutcome> {
    const { timeoutMs, replay, action } = this.#request;
    const patience = replay ? replay.patienceMs + LONGEST_WAIT_MILLISECONDS : 0;
    const limit = timeoutMs + patience + (action.ms ?? 0) + MARGIN_MILLISECONDS;
    const ended = Promise.race([
      this.#attemptAndWait().catch((error) => this.#failed(error)),
      this.#instance.lost.then(() => "the browser crashed, or was closed"),
    ]);
    const late = "the page stopped answering, so its browser was closed";
    const outcome = await withTimeout(ended, limit, late);
    if (typeof outcome === "string") throw browserLost(outcome);
    return outcome;
  }

  broken(error: unknown): BrowserOutcome {
    const { timeoutMs, action } = this.#request;
    const isLate = error instanceof NeverLoaded || (error as Error).name === "TimeoutError";
    const subject = action.op === "navigate" ? action.url : "the page";
    const message = `${subject} did not load within ${timeoutMs} ms, so its browser was closed`;
    const hint = "--timeout-ms, or timeout_ms in a step, gives it longer";
    const cause = isLate ? new RoteError("call_failed", message, { hint }) : error;
    const problem = toBrowserProblem(cause, this.#isDelivered);
    problem.uncertain = this.#isDelivered && isWrite(action.op);
    return { problem, browserState: this.#browserState };
  }

  /** Late writes are awaited after the snapshot, which must show a notice that a timer removes. */
  async #attemptAndWait(): Promise<BrowserOutcome> {
    const { action, replay, isLast } = this.#request;
    if (replay && action.op === "navigate") await this.#awaitLateWrites();
    const outcome = await this.#attempt();
    if (isLast) await this.#awaitLateWrites();
    return outcome;
  }

  async #awaitLateWrites(): Promise<void> {
    const { lastWrite } = this.#open;
    this.#open.lastWrite = undefined;
    if (lastWrite) await awaitLateWrites(this.#instance, lastWrite, this.#request.timeoutMs);
  }

  async #attempt(): Promise<BrowserOutcome> {
    const instance = this.#instance;
    const { action, timeoutMs, secret } = this.#request;
    const earlier = this.#open.last;
    const isArrival = action.op === "navigate";
    const { element, extracted } = isArrival ? {} as PreconditionResult : await this.#check();
    if (extracted !== undefined) return { extracted, warning: this.#warning(true) };
    await refuseUnfit(this.#request, { page: instance.page, element });
    const before = this.#open.last;
    if (this.#request.checkOnly) {
      // The action itself must still see what has changed since the last one.
      this.#open.last = earlier;
      return {};
    }
    if (!isArrival) this.#note(before!, earlier, element);
    instance.interruptions = { acceptsDialogs: action.accept_dialog ?? false, dialogs: [] };
    instance.activity.begin();
    const unanswered = instance.tunnel.writes.fromNow();
    const began = Date.now();
    const effect = await PAGE_ACTIONS[action.op]?.({
      ...this.#request,
      instance,
      element,
      before: before?.snapshot,
      observe: async () => (await this.#look()).snapshot,
      deliver: () => this.#isDelivered = true,
    });
    let hasRested = await instance.settle(timeoutMs);
    if (secret) this.#open.hasLogin = true;
    // What a new document sends, such as the first turn of a long poll, is not the action's.
    const mayHaveWritten = isWrite(action.op) && !instance.activity.arrival;
    if (isWrite(action.op)) {
      this.#open.lastWrite = mayHaveWritten ? { began, unanswered } : undefined;
    }
    if (!hasRested && mayHaveWritten && unanswered().length > 0) {
      await untilAnswered(unanswered(), began + timeoutMs);
      hasRested = await instance.settle(timeoutMs);
    }
    refuseFailure(this.#instance);
    const after = await this.#look({ anew: true });
    // Playwright asks the page up to three questions before it reports a file chooser. The page
    // answers in order, and settling and the snapshot have asked it more.
    refuseFailure(this.#instance);
    if (isArrival && this.#request.replay) await this.#check();
    if (isArrival) this.#note(after);
    if (!this.#request.replay) await this.#noteCookies();
    const isSame = after.stamp?.split(" ")[0] === earlier?.stamp?.split(" ")[0] &&
      isWrite(action.op);
    const added = isSame && earlier
      ? changedRefs(earlier.snapshot.elements, after.snapshot.elements)
      : undefined;
    return { ...this.#outcome(effect ?? {}), added, warning: this.#warning(hasRested) };
  }

  /** Checks the precondition. In a run it polls, since the recorded page may only be late. */
  async #check(): Promise<PreconditionResult> {
    const { action, replay: { patienceMs = 0, precondition = {} } = {}, timeoutMs } = this.#request;
    const began = Date.now();
    for (;;) {
      const anew = Date.now() - began >= POLL_MILLISECONDS;
      const { snapshot, ready } = await this.#look({ anew });
      refuseEscape(this.#instance);
      const isLoading = this.#request.replay && !isReady(ready, precondition);
      try {
        if (!isLoading) return await findOn(snapshot, action, precondition);
        const state = precondition.ready ?? "interactive";
        throw new RoteError("not_found", `the page did not become ${state} within ${timeoutMs} ms`);
      } catch (error) {
        const isOver = Date.now() - began >= (isLoading ? timeoutMs : patienceMs);
        if (!(error instanceof RoteError) || error.code === "usage" || isOver) throw error;
      }
      await delay(POLL_MILLISECONDS);
    }
  }

  /** Takes a snapshot, unless the document is as it was at the last one. */
  async #look({ anew = false } = {}): Promise<PageState> {
    const { timeoutMs } = this.#request;
    for (let tries = 1;; tries++) {
      const { page, activity } = this.#instance;
      try {
        const state = await activity.stateOf(page);
        const { last } = this.#open;
        const isSame = !anew && state.stamp !== undefined && state.stamp === last?.stamp &&
          last.snapshot.url === page.url() && page.frames().length === 1;
        const limit = Math.max(timeoutMs, LOOK_MILLISECONDS);
        const snapshot = isSame ? last.snapshot : await observe(page, limit);
        return this.#open.last = { ...state, snapshot };
      } catch (error) {
        // A page can go on to another at any moment.
        const isLeft = page.isClosed() || /context was destroyed|navigat/i.test(String(error));
        if (!isLeft || tries === 5) throw error;
        await this.#instance.settle(timeoutMs);
      }
    }
  }

  /** What a step may expect of a page like this one. */
  #expected({ snapshot, ready = "interactive" }: PageState): Precondition {
    return { ready, ...this.#open.hasLogin && !asksForPassword(snapshot) && { signed_in: true } };
  }

  #note(pageState: PageState, earlier?: PageState, element?: PageElement): void {
    if (this.#request.replay) return;
    const [{ op }, { snapshot }] = [this.#request.action, pageState];
    const precondition: Precondition = {
      // A wait has no other precondition, since it is for something that is not there yet.
      ...op === "wait" ? { ready: "interactive" } : this.#expected(pageState),
      ...op === "click" && element?.role !== "radio" && typeof element?.checked === "boolean" &&
        { checked: element.checked },
    };
    Object.assign(this.#browserState, {
      precondition,
      from: op === "navigate" ? undefined : snapshot.url,
      locators: element && new Locators(snapshot).of(element),
      role: element?.role,
      hadChanged: (earlier && earlier.snapshot.text !== snapshot.text) || undefined,
    });
  }

  async #noteCookies(): Promise<void> {
    const cookies = (await this.#instance.context.cookies()).filter(({ httpOnly }) => httpOnly)
      .map(({ domain, name, value }) => `${domain} ${name}=${value}`);
    if (cookies.some((one) => !this.#open.cookies?.includes(one))) {
      this.#browserState.setsCookies = true;
    }
    this.#open.cookies = cookies;
  }

  #warning(hasRested: boolean): string | undefined {
    const refused = [...this.#instance.originGuard?.refused.resources ?? []];
    this.#instance.originGuard?.refused.resources.clear();
    if (refused.length === 0) return hasRested ? undefined : "the page was still loading";
    const origins = refused.join(", ");
    return `the page was refused scripts or data from ${origins}, which the Play does not declare`;
  }

  #outcome({ result, screenshot, typedAt }: ActionEffect): BrowserOutcome {
    const { activity, page, interruptions: { dialogs } } = this.#instance;
    const { url, title, ...content } = this.#open.last!.snapshot;
    const { op } = this.#request.action;
    const status = activity.statusOf(page);
    const reached = this.#expected(this.#open.last!);
    return {
      page: { op, url, title, status, result, ...dialogs.length > 0 && { dialogs }, ...content },
      browserState: { ...this.#browserState, to: url, reached, ...activity.takeOrigins() },
      screenshot,
      typedAt,
    };
  }

  /** A failure that leaves a page to look at. Any other is thrown on. */
  async #failed(thrown: unknown): Promise<BrowserOutcome> {
    const { action, replay, timeoutMs } = this.#request;
    let error = thrown;
    if (!(error instanceof RoteError)) {
      if (!/net::ERR_|Download is starting/.test(String(error))) throw error;
      await this.#instance.settle(timeoutMs);
      const reason = /net::\w+|Download/.exec(String(thrown));
      const unloaded = new UncertainOutcome(`cannot load ${action.url ?? "the page"}: ${reason}`);
      const checked = Promise.try(refuseFailure, this.#instance);
      error = await checked.then(() => unloaded, (cause) => cause);
    }
    if (this.#isDelivered && action.op === "code") await this.#instance.settle(timeoutMs);
    const wasOnPage = serverOrigin(this.#open.last?.snapshot.url ?? "") !== undefined;
    await this.#look({ anew: true });
    if (!wasOnPage && serverOrigin(this.#instance.page.url()) === undefined) throw error;
    const problem = toBrowserProblem(error, this.#isDelivered);
    problem.uncertain = error instanceof UncertainOutcome && isWrite(action.op);
    if (replay && (problem.code === "not_found" || error instanceof WaitTimedOut)) {
      problem.code = "drift";
    }
    const screenshot = replay &&
      await this.#instance.page.screenshot({ timeout: EVIDENCE_MILLISECONDS })
        .then((png) => png.toString("base64"), () => undefined);
    return { ...this.#outcome({ screenshot }), problem };
  }
}
