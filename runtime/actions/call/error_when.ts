/** Finds the failures that an API reports with a successful status. */
import type { AdapterState } from "../../adapters/adapter.ts";
import type { Reply } from "../../adapters/protocol.ts";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { typeOf } from "../../base/json.ts";
import { overPayload } from "../../query/envelope.ts";
import { emptyScope, evaluate } from "../../query/evaluate.ts";

/** The reply, with a problem if the adapter's `error_when` is true of it or cannot be decided. */
export async function withHiddenFailure(
  reply: Reply,
  { home, adapter, payload }: { home: Home; adapter: AdapterState; payload: string },
): Promise<Reply> {
  const query = adapter.settings.error_when;
  if (query === "" || reply.problem !== undefined) return reply;
  try {
    const verdicts = await evaluate(payload, overPayload(query, payload, false), emptyScope(home));
    const failed = verdicts.some((verdict) => verdict !== "false" && verdict !== "null");
    return failed ? { ...reply, problem: `an answer that fits error_when (${query})` } : reply;
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    if ("bytes" in reply.body) return reply;
    if (!reply.isUnexpectedText && isOfAnotherKind(payload, error)) return reply;
    const problem = `an answer that error_when cannot judge (${error.message})`;
    return { ...reply, problem, uncertain: true };
  }
}

/**
 * Whether `error_when` failed only because the answer is no object, and so is not the API's error
 * form.
 *
 * `.ok == false` fails on the list `[1]` and on an empty body, and both pass. A failure of
 * `.[0].error | test("limit")` does not, since that query is meant for a list.
 */
function isOfAnotherKind(payload: string, { message }: RoteError): boolean {
  const type = typeOf(JSON.parse(payload));
  if (type === "null") return true;
  const askedForField = `Cannot (index ${type} with (string|")|check whether ${type} has a string)`;
  return type !== "object" && new RegExp(askedForField).test(message);
}
