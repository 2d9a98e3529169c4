import { isSameAdapter, openAdapter } from "../../../adapters/adapter.ts";
import type { CallTargetInput } from "../../../api/call.ts";
import { RoteError } from "../../../base/errors.ts";
import { asText, isObject, type Json, type JsonObject } from "../../../base/json.ts";
import { adapterOf } from "../../../plays/format/play.ts";
import { frontEndHere } from "../ask.ts";
import type { Context } from "../command.ts";
import { readJson, wrongInput } from "../input.ts";

export const BATCH = '[{"tool_name": "getOrder", "arguments": {"id": "1"}}]';
export const BODY =
  '{"method": "tools/call", "params": {"name": "getOrder", "arguments": {"id": "1"}}}';

/** What a JSON-RPC body asks for. */
type Action =
  | { kind: "call"; request: CallTargetInput }
  | { kind: "batch"; adapter: string; calls: Json; parallel: boolean }
  | { kind: "probe"; adapter: string; query: string; limit?: string };

export async function rpcAction(
  endpoint: string,
  typed: string,
  { home }: Context,
): Promise<Action> {
  // The home of a script has no adapters: only the run that makes its calls knows them.
  const installed = frontEndHere() === "script" ? undefined : await openAdapter(home, endpoint);
  const adapter = installed?.id ?? adapterOf(endpoint);
  const body = await readJson(typed, BODY);
  const { method, params = {} } = isObject(body) ? body : {} as JsonObject;
  if (typeof method !== "string" || !isObject(params)) {
    throw wrongInput("a body needs a method, and params as an object", BODY);
  }
  if (method === "tools/list") return { kind: "probe", adapter, query: "", limit: "999999999" };
  if (method !== "tools/call") {
    if (installed?.operation(method)?.auxiliary) {
      return { kind: "call", request: { adapter, operation: method, arguments: params } };
    }
    throw new RoteError("not_found", `${adapter} does not take the method ${method}`, {
      hint: "tools/call and tools/list work everywhere; rote opens sessions by itself",
    });
  }
  const { _meta, ...call } = params;
  const direct = callOf(adapter, call, "name");
  if (!direct) throw wrongInput("params must have a name, its arguments, and nothing else", BODY);
  // The tools ID_probe, ID_call and ID_batch_call stand for the commands of those names.
  const [, prefix = "", verb] = /^(.+?)_(probe|call|batch_call)$/.exec(direct.operation) ?? [];
  if (
    !isSameAdapter(prefix, adapter) || installed?.operation(direct.operation)
  ) {
    return { kind: "call", request: direct };
  }
  const { query = "", limit, calls = null, parallel } = direct.arguments;
  if (verb === "batch_call") return { kind: "batch", adapter, calls, parallel: parallel === true };
  if (verb === "probe") {
    const most = limit === undefined ? undefined : asText(limit);
    return { kind: "probe", adapter, query: asText(query), limit: most };
  }
  const request = callOf(adapter, direct.arguments, "tool_name");
  if (request) return { kind: "call", request };
  throw wrongInput(
    `${direct.operation} takes a tool_name, its arguments, and nothing else`,
    BATCH.slice(1, -1),
  );
}

export function callOf(
  adapter: string,
  call: Json,
  nameKey: string,
): Required<CallTargetInput> | undefined {
  if (!isObject(call)) return undefined;
  const { [nameKey]: operation, arguments: given = {}, ...rest } = call;
  const fits = typeof operation === "string" && isObject(given) && Object.keys(rest).length === 0;
  return fits ? { adapter, operation, arguments: given } : undefined;
}
