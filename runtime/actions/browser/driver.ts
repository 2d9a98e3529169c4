/** Owns a browser, and runs one action at a time in it. Workspaces and runs share it. */
import { RoteError } from "../../base/errors.ts";
import { serialQueue } from "../../base/queue.ts";
import { oneLine } from "../../base/text.ts";
import { Redactor } from "../../vault/redaction.ts";
import { toBrowserProblem } from "./failures.ts";
import { BrowserInstance } from "./instance.ts";
import {
  type BrowserOutcome,
  type BrowserRequest,
  redactOutcome,
  type SavedState,
} from "./messages.ts";
import { BrowserActionRun, type OpenBrowser } from "./run_action.ts";

export class BrowserDriver implements AsyncDisposable {
  #open: OpenBrowser | undefined;
  readonly #enqueue = serialQueue();
  #isClosed = false;
  /** A page can show what was typed long after the vault has forgotten it. */
  #typed: Redactor | undefined;

  /** Nothing while no browser runs. */
  get pid(): number | undefined {
    const instance = this.#open?.instance;
    return instance && !instance.isLost ? instance.pid : undefined;
  }

  /** Never rejects: a failure is part of the outcome. */
  act(request: BrowserRequest): Promise<BrowserOutcome> {
    return this.#enqueue(async () => {
      let work: BrowserActionRun | undefined;
      this.#noteSecret(request);
      try {
        work = new BrowserActionRun(await this.#browserFor(request), request);
        const outcome = await work.run();
        return this.#typed ? redactOutcome(outcome, this.#typed) : outcome;
      } catch (error) {
        // After a crash or a hang, the browser is in no state to go on from.
        await this.#closeBrowser();
        return work?.broken(error) ?? { problem: toBrowserProblem(error, false) };
      }
    });
  }

  /** The cookies and storage of the open browser, which from now on counts as that profile. */
  saveAs(name: string): Promise<SavedState | undefined> {
    return this.#enqueue(async () => {
      if (this.pid === undefined) return undefined;
      const state = await this.#open!.instance.context.storageState({ indexedDB: true });
      Object.assign(this.#open!, { profile: name, hasLogin: true });
      const hosts = state.cookies.map(({ domain }) => domain);
      const stored = state.origins.map(({ origin }) => new URL(origin).hostname);
      return { state: JSON.stringify(state), hosts: [...new Set([...hosts, ...stored])] };
    });
  }

  /** Cuts short the action in progress. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    await this.#closeBrowser();
    await this.#enqueue(() => {});
  }

  #noteSecret({ secret, action }: BrowserRequest): void {
    if (!secret) return;
    // In a page's text, a run of spaces is one.
    const forms = [secret.value, oneLine(secret.value)];
    this.#typed ??= new Redactor([]);
    this.#typed.learn(forms.map((value) => ({ name: action.secret!, value })));
  }

  async #browserFor({ launch, fresh }: BrowserRequest): Promise<OpenBrowser> {
    const hadCrashed = this.#open?.instance.isLost;
    const isOther = (launch?.profile && launch.profile.name !== this.#open?.profile) ||
      (launch?.headed && !this.#open?.instance.launch.headed);
    if (fresh || isOther || hadCrashed) await this.#closeBrowser();
    if (this.#open) return this.#open;
    if (!launch || this.#isClosed) {
      const reason = hadCrashed
        ? "the browser has crashed"
        : "no browser is open: none was started, or it was closed, was idle for long or has crashed";
      throw new RoteError("call_failed", reason, { hint: "rote browse URL starts one" });
    }
    const instance = await BrowserInstance.start(launch);
    this.#open = { instance, profile: launch.profile?.name, hasLogin: Boolean(launch.profile) };
    if (this.#isClosed) throw new RoteError("call_failed", "the browser was closed");
    return this.#open;
  }

  async #closeBrowser(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.instance.close();
  }
}
