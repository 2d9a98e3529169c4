/** The commands that put variables and queries into a trace. */
import { RoteError } from "../base/errors.ts";
import { type Json, mapValues, stringifyJson } from "../base/json.ts";
import { evaluate, evaluateOne } from "../query/evaluate.ts";
import { isVariableName } from "../query/references.ts";
import { isStream } from "../query/syntax.ts";
import type { Transform } from "../query/transform.ts";
import { overContent, overPayload } from "../query/envelope.ts";
import { refuseSecret } from "../vault/refuse_secret.ts";
import { workspaceScope } from "./scope.ts";
import type { QueryRecord } from "./trace.ts";
import type { Workspace } from "./workspace.ts";

export function setVariables(workspace: Workspace, values: Record<string, Json>): void {
  Object.keys(values).forEach(checkVariableName);
  workspace.bind(mapValues(values, (value) => stringifyJson(value)));
}

export interface QueryRequest {
  id: number;
  query: string;
  /** The variable that takes the query's one value. */
  save?: string;
  unwrap?: boolean;
  /** TypeScript to apply to what the query gives, and the sandbox that runs it on JSON text. */
  transform?: { code: Transform; run(input: string): Promise<string> };
}

/** Runs a query on a response and records it. Each output is compact JSON text. */
export async function queryResponse(
  workspace: Workspace,
  request: QueryRequest,
): Promise<string[]> {
  const { save } = request;
  if (save !== undefined) checkVariableName(save);
  // A secret would stand in a string literal. Queries with none are spared opening the vault.
  if (request.query.includes('"')) await refuseSecret(workspace.home, request.query, "a query");
  if (request.transform) {
    await refuseSecret(workspace.home, JSON.stringify(request.transform.code), "a query");
  }
  const { record, outputs } = await tryQuery(workspace, request);
  const saved = save === undefined ? undefined : { name: save, value: outputs[0]! };
  workspace.recordQuery(record, saved);
  return outputs;
}

/** Runs a query without recording it. */
export async function tryQuery(
  workspace: Workspace,
  { id, query: typed, save, unwrap, transform }: QueryRequest,
): Promise<{ record: QueryRecord; outputs: string[]; payload: string }> {
  const response = workspace.response(id);
  if ("isUnfinished" in response) {
    throw new RoteError("not_found", `@${id} has no answer: it ended with ${response.problem}`);
  }
  const payload = workspace.payload(response);
  const query = (unwrap ? overContent : overPayload)(typed, payload, response.status === "failed");
  const outer = workspaceScope(workspace);
  const input = outer.inputOf!(String(id))!;
  // To look at an error is no use of its body as data. To save `.url // @2{.url}` would be.
  const isLook = response.status === "failed"
    ? save === undefined || !query.includes("//")
    : save === undefined && query === ".";
  const scope = { ...outer, input: isLook ? { ...input, heads: undefined } : input };
  const found = save === undefined || transform
    ? await evaluate(payload, query, scope)
    : [await evaluateOne(payload, query, { scope, label: `cannot set ${save}: ${query}` })];
  const isList = found.length !== 1 || (transform && isStream(query));
  const outputs = transform
    ? [await transform.run(isList ? `[${found.join(",")}]` : found[0]!)]
    : found;
  const isNull = found.length === 1 && found[0] === "null";
  const record = { response: id, query, reads: scope.reads(), outputs: found.length, isNull };
  if (await continuesAggregate(workspace, record)) {
    record.reads.selections.push({ response: id, typed: ".", query: "." });
  }
  return { record: { ...record, transform: transform?.code }, outputs, payload };
}

/**
 * After `aggregate @2..@5 -s labels`, the query `@5 '$labels | sort'` is about all four responses and
 * not about the one that it was typed on. It is recorded as an aggregate is: as reading that one whole.
 */
async function continuesAggregate(workspace: Workspace, { response, query, reads }: QueryRecord) {
  const isOverIt = Object.values(reads.variables).some((id) => {
    const origin = workspace.bindingById(id).query;
    return origin !== null && workspace.readsOfQuery(origin).selections
      .some((one) => one.response === response && one.typed === ".");
  });
  return isOverIt && !(await import("../query/input_use.ts")).readsInput(query);
}

export function checkVariableName(name: string): void {
  if (isVariableName(name)) return;
  throw new RoteError("usage", `${JSON.stringify(name)} is not a valid variable name`, {
    hint: "use letters, digits and '_', and no digit first",
  });
}
