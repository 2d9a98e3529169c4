/** What a browser is asked and what it answers, as plain JSON: the daemon may stand in between. */
import type { BrowserOp, Locator, PageBody, Precondition } from "../../../sdk/ts/browser.ts";
import type { ErrorCode } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import type { Redactor } from "../../vault/redaction.ts";
import type { BrowserState, PageOrigins } from "../../workspace/trace.ts";

export type { BrowserState, PageOrigins };

export const SERVICE = "browser";

/** Only the page knows what a click does, so each of these counts as a write. */
const WRITES: BrowserOp[] = ["click", "type", "select", "press", "code"];

export function isWrite(op: BrowserOp): boolean {
  return WRITES.includes(op);
}

/** The arguments have the names that they have in a step. Which of them it takes depends on `op`. */
export interface PageCommand {
  op: BrowserOp;
  url?: string;
  ref?: string;
  target?: Locator;
  text?: string;
  /** The vault's name for what is typed. */
  secret?: string;
  submit?: boolean;
  options?: string[];
  key?: string;
  gone?: string;
  ms?: number;
  accept_dialog?: boolean;
  full_page?: boolean;
  code?: string;
  values?: JsonObject;
  what?: string;
  within?: string;
  columns?: string[];
}

export interface BrowserLaunch {
  program: string;
  sandbox: boolean;
  headed: boolean;
  env: Record<string, string>;
  /** `state` is JSON text. */
  profile?: { name: string; state: string };
  /** With these, every other origin is refused. */
  originGuard?: PageOrigins;
}

export interface BrowserRequest {
  action: PageCommand;
  /** Used if no browser is open. */
  launch?: BrowserLaunch;
  /** Only finds out whether the action would be refused. */
  checkOnly?: boolean;
  /** Closes the browser that is open first. */
  fresh?: boolean;
  secret?: { value: string; origin: string | null };
  /** For the page to load, or the awaited to happen. */
  timeoutMs: number;
  /** Set in a run, where a page that stays unlike the recorded one for this long has drifted. */
  replay?: { patienceMs: number; precondition: Precondition };
  /** The browser closes after it. */
  isLast?: boolean;
}

export interface BrowserProblem {
  code: ErrorCode;
  message: string;
  hint?: string;
  /** Whether the page was given the action. */
  delivered: boolean;
  /** It was, and nothing says what came of it. */
  uncertain?: boolean;
}

export interface BrowserOutcome {
  page?: PageBody;
  extracted?: Json;
  problem?: BrowserProblem;
  browserState?: BrowserState;
  /** If the document is the same as before, the refs that are new on it. */
  added?: string[];
  /** A PNG in base64. */
  screenshot?: string;
  /** The origin at which a secret was typed. */
  typedAt?: string;
  warning?: string;
}

export function redactOutcome(
  { screenshot, ...rest }: BrowserOutcome,
  redactor: Redactor,
): BrowserOutcome {
  return { ...JSON.parse(redactor.json(JSON.stringify(rest))), screenshot };
}

export interface SavedState {
  state: string;
  hosts: string[];
}

export type BrowserMessage = { act: BrowserRequest } | { saveAs: string };
