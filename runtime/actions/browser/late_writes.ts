/** Keeps a run from leaving a page that has yet to send what an action gave it, as an autosave does. */
import { delay } from "../../base/time/delay.ts";
import { refuseDropped, untilAnswered } from "./failures.ts";
import { WATCHED } from "./in_page.ts";
import type { BrowserInstance } from "./instance.ts";
import type { OpenWrite } from "./tunnel/writes.ts";

export const LONGEST_WAIT_MILLISECONDS = 11_000;
const POLL_MILLISECONDS = 50;

/** The last action that may have written. */
export interface LastWrite {
  began: number;
  unanswered(): OpenWrite[];
}

/** Waits for the timers that the action set, and for the answers to what they send. */
export async function awaitLateWrites(
  instance: BrowserInstance,
  { began, unanswered }: LastWrite,
  timeoutMs: number,
): Promise<void> {
  const hasTimer = () =>
    instance.page.evaluate(`${WATCHED}?.hasLateTimer(${began})`).catch(() => false);
  const limit = Date.now() + LONGEST_WAIT_MILLISECONDS;
  if (await hasTimer()) {
    while (Date.now() < limit && await hasTimer()) await delay(POLL_MILLISECONDS);
    await instance.settle(timeoutMs);
  }
  await untilAnswered(unanswered(), Date.now() + timeoutMs);
  refuseDropped(instance);
}
