/** A workspace's browser, as the daemon keeps it. */
import type { Session } from "../../daemon/sessions.ts";
import type { Driver } from "./driver.ts";
import type { Message } from "./messages.ts";

export class BrowserSession implements Session {
  /** Playwright is slow to load, and most daemons never need it. */
  readonly #loaded = import("./driver.ts").then(({ Driver }) => this.#driver = new Driver());
  #driver: Driver | undefined;

  async handle(message: unknown): Promise<unknown> {
    const [driver, asked] = [await this.#loaded, message as Message];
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
