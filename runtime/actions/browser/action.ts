/** What a browser does, as an action. */
import type { Action } from "../perform.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { type BrowserOutcome, type BrowserRequest, isWrite } from "./messages.ts";

/** `given` are the arguments as a step names them, and `act` gives the request to a browser. */
export function pageAction(
  { action: { op } }: BrowserRequest,
  given: JsonObject,
  act: () => Promise<BrowserOutcome>,
): Action<BrowserOutcome> {
  return {
    intent: { kind: "browser", operation: op, arguments: given, write: isWrite(op) },
    async act() {
      const outcome = await act();
      const { page, extracted, problem, warning } = outcome;
      return {
        payload: stringifyJson(extracted ?? page ?? null),
        problem: problem?.message,
        warning,
        uncertain: problem?.uncertain,
        changedNothing: problem && !problem.delivered,
        details: outcome,
      };
    },
  };
}
