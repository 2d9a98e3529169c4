/** What a query on a response can know of it besides its payload. */
import { RoteError } from "../base/errors.ts";
import { own } from "../base/json.ts";
import type { ReferenceScope } from "../query/evaluate.ts";
import { answerInput, type QueryInput, skippedInput } from "../query/http.ts";
import type { CallRecord, Response, VariableBinding } from "./trace.ts";

/** Where the responses and variables are: in a workspace, or in a copy of its trace. */
export interface TraceReader {
  response(id: number): Response;
  payload(response: Response): string;
  bindingById(id: number): VariableBinding;
}

/** `base` gives the limits for the query that finds the items of a loop again. */
export function queryInputOf(id: number, trace: TraceReader, base: ReferenceScope): QueryInput {
  const [response, name] = [trace.response(id), `@${id}`];
  if ("rule" in response && response.rule?.held === false) return skippedInput(name);
  if (response.kind === "call") {
    return answerInput(name, response.http, { list: () => itemsOf(response, trace, base) });
  }
  if (response.kind === "batch") {
    const heads = response.calls.map(({ http }) => [http].flat()[0] ?? null);
    // A batch's payload is no list of answers, and says by itself which of them failed.
    return { ...answerInput(name, heads.some(Boolean) ? heads : undefined), heads: undefined };
  }
  const missing = response.kind === "flow"
    ? "it was copied from a run, with only its payload"
    : "it is no call of an API";
  return answerInput(name, undefined, { missing });
}

/** The list that a call was made for. It is not stored, since its query can be run again as it was. */
async function itemsOf(call: Response & CallRecord, trace: TraceReader, base: ReferenceScope) {
  const { rule, reads, createdAt } = call;
  if (!rule?.forEach?.response) return undefined;
  const scope: ReferenceScope = {
    ...base,
    now: Date.parse(createdAt) / 1000,
    hasVariable: (name) => Object.hasOwn(reads.variables, name),
    variable: (name) => trace.bindingById(own(reads.variables, name)!).value,
    open(source, typed) {
      const response = trace.response(Number(source));
      const read = reads.selections.find((one) =>
        one.response === response.id && one.typed === typed
      );
      return { payload: trace.payload(response), query: read?.query ?? typed };
    },
  };
  const { response: source, query } = rule.forEach;
  const { queryList } = await import("../query/iteration.ts");
  const options = { scope, label: `--for-each ${query}`, source: String(source) };
  return await queryList(trace.payload(trace.response(source)), query, options).catch((error) => {
    // A replayed step's query may use what only a Play has. The entries then lack their items.
    if (!(error instanceof RoteError)) throw error;
    return undefined;
  });
}
