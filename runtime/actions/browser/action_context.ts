/** What an action is given, and what all actions on an element share. */
import type { Locator as Handle } from "playwright-core";
import type { PageElement } from "../../../sdk/ts/browser.ts";
import { RoteError } from "../../base/errors.ts";
import { elementLabel } from "./snapshot/elements.ts";
import type { BrowserInstance } from "./instance.ts";
import type { BrowserRequest } from "./messages.ts";
import type { PageSnapshot } from "./snapshot/observe.ts";

/** The longest wait for an element to become visible, enabled, still and uncovered. */
const ELEMENT_MILLISECONDS = 5000;

export interface ActionContext extends BrowserRequest {
  instance: BrowserInstance;
  before?: PageSnapshot;
  element?: PageElement;
  observe(): Promise<PageSnapshot>;
  /** Called once the page may have been given the action. */
  deliver(): void;
}

export interface ActionEffect {
  result?: unknown;
  screenshot?: string;
  typedAt?: string;
}

export function timeoutOf({ timeoutMs }: ActionContext): number {
  return Math.min(timeoutMs, ELEMENT_MILLISECONDS);
}

export function elementHandle({ instance, element }: ActionContext): Handle {
  return instance.page.locator(`aria-ref=${element!.ref}`);
}

/** Playwright's message ends in a log, whose last complaint is the reason. */
export function unusableError({ action, element }: ActionContext, error: unknown): RoteError {
  const said = String(error);
  const reason = [
    ["intercepts pointer events", "something else covers it"],
    ["option being selected is not enabled", "that option is disabled"],
    ["not enabled", "it is disabled"],
    ["not editable", "it is read-only"],
    ["not visible", "it is not visible"],
    ["not stable", "it keeps moving"],
    ["outside of the viewport", "it is outside the window"],
    ["not a <select>", "it is no <select>; click it, and then its option"],
    ["Malformed value", "its field takes no such text"],
    ["Cannot type text", "its field takes no such text"],
    ["not an <input>", "it takes no text"],
    ["cannot be filled", "it takes no text"],
  ].find(([sign]) => said.includes(sign!))?.[1] ?? "it has left the page";
  const verb = { type: "type into", select: "select in", press: "focus" }[action.op as string] ??
    "click";
  return new WaitTimedOut(`cannot ${verb} ${elementLabel(element!)}: ${reason}`);
}

/** What was waited for did not happen. */
export class WaitTimedOut extends RoteError {
  constructor(message: string) {
    super("call_failed", message);
  }
}
