/** What a browser does, as an action. */
import type { Action } from "../perform.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { isWrite, type Outcome, type Request } from "./messages.ts";

/** `given` are the arguments as a step names them, and `act` gives the request to a browser. */
export function pageAction(
  { action: { op } }: Request,
  given: JsonObject,
  act: () => Promise<Outcome>,
): Action<Outcome> {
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
