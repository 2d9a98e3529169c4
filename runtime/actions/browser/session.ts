/** A workspace's browser, as the daemon keeps it. */
import type { DaemonSession } from "../../daemon/sessions.ts";
import type { BrowserDriver } from "./driver.ts";
import type { BrowserMessage } from "./messages.ts";

export class BrowserSession implements DaemonSession {
  /** Playwright is slow to load, and most daemons never need it. */
  readonly #loaded = import("./driver.ts").then(({ BrowserDriver }) =>
    this.#driver = new BrowserDriver()
  );
  #driver: BrowserDriver | undefined;

  async handle(message: unknown): Promise<unknown> {
    const [driver, asked] = [await this.#loaded, message as BrowserMessage];
    return "act" in asked ? driver.act(asked.act) : driver.saveAs(asked.saveAs);
  }

  status(): { pid: number } | undefined {
    const pid = this.#driver?.pid;
    return pid === undefined ? undefined : { pid };
  }

  async close(): Promise<void> {
    await this.#loaded.then((driver) => driver[Symbol.asyncDispose](), () => {});
  }
}
