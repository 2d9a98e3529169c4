/** Calls in the forms that MCP clients know: batches, and JSON-RPC bodies. */
import { openAdapter, storeOf } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import { asText, isObject, type Json, type JsonObject } from "../../base/json.ts";
import { batchInWorkspace } from "../../actions/call/batch.ts";
import type { CallRequest } from "../../actions/call/checked_call.ts";
import { callInWorkspace } from "../../actions/call/workspace_call.ts";
import { currentWorkspace } from "../../workspace/locate.ts";
import { CALL_FLAGS, type CallFlags, callOne, dryRun, outcomeOf, requestOf } from "./call.ts";
import { command, type Context, type Outcome } from "./command.ts";
import { readJson, wrongInput } from "./input.ts";
import { interruptibleOnceWriting, interruptibleRecording } from "./interrupt.ts";
import { commands as probeCommands } from "./probe.ts";

const BATCH = '[{"tool_name": "getOrder", "arguments": {"id": "1"}}]';
const BODY = '{"method": "tools/call", "params": {"name": "getOrder", "arguments": {"id": "1"}}}';

/** What a JSON-RPC body asks for. */
type Action =
  | { kind: "call"; request: CallRequest }
  | { kind: "batch"; adapter: string; calls: Json; parallel: boolean }
  | { kind: "probe"; adapter: string; query: string; limit?: string };

export const commands = [
  command({
    name: "ID_batch_call",
    takes: "ID CALLS",
    summary: "Make a list of calls and keep their results as one @N",
    flags: { parallel: { short: "p", help: "Make them at the same time" }, ...CALL_FLAGS },
    examples: [`rote shop_batch_call '${BATCH}' --parallel`],
    run: async ([adapter, typed], flags, context) =>
      batch(
        { adapter: adapter!, calls: await readJson(typed!, BATCH), parallel: flags.parallel },
        flags,
        context,
      ),
  }),
  command({
    name: "POST",
    takes: "ENDPOINT BODY",
    summary: "Send a JSON-RPC body to adapter/ID or /ID: a call, a probe, a batch or a listing",
    flags: CALL_FLAGS,
    examples: [`rote POST adapter/shop '${BODY}'`, `rote POST /shop '{"method": "tools/list"}'`],
    async run([endpoint, typed], flags, context) {
      const action = await actionOf(endpoint!, typed!, context);
      if (action.kind === "call") return callOne(requestOf(action.request, flags), flags, context);
      if (action.kind === "batch") return batch(action, flags, context);
      if (flags["dry-run"]) {
        throw new RoteError("usage", "--dry-run is for calls; a probe sends nothing");
      }
      const probe = probeCommands.find(({ name }) => name === "ID_probe")!;
      return probe.run([action.adapter, action.query], { limit: action.limit } as never, context);
    },
  }),
  command({
    name: "parallel",
    takes: "POST ENDPOINT BODY...",
    summary: "Make several POST calls at the same time, each with its own @N; also rote -p",
    flags: CALL_FLAGS,
    examples: [`rote -p POST /shop @first.json POST /shop @second.json`],
    async run(words, flags, context) {
      const requests: CallRequest[] = [];
      for (let at = 0; at < words.length; at += 3) {
        const [verb, endpoint, typed] = words.slice(at, at + 3);
        const action = verb?.toUpperCase() === "POST" && typed
          ? await actionOf(endpoint!, typed, context)
          : undefined;
        if (action?.kind !== "call") {
          throw new RoteError(
            "usage",
            `part ${at / 3 + 1} is not POST ENDPOINT BODY with a single call`,
          );
        }
        requests.push(requestOf(action.request, flags));
      }
      return flags["dry-run"]
        ? dryRun(requests, flags, context)
        : together(requests, flags, context);
    },
  }),
  command({
    name: "resources",
    takes: "ENDPOINT",
    summary: "List the resources of an MCP server, as @N",
    flags: { session: CALL_FLAGS.session },
    examples: ["rote resources adapter/docs"],
    async run([endpoint], _flags, context) {
      const adapter = await openAdapter(context.home, endpoint!);
      if (!adapter.operation("resources/list")?.auxiliary) {
        return { data: { id: null }, text: `${adapter.id} has no resources` };
      }
      const request = { adapter: adapter.id, operation: "resources/list", arguments: {} };
      const workspace = await currentWorkspace(context.home, context.workspace);
      return outcomeOf(adapter.id, (await callInWorkspace(workspace, [request], context))[0]!);
    },
  }),
];

async function batch(
  { adapter, calls, parallel }: { adapter: string; calls: Json; parallel: boolean },
  flags: CallFlags,
  context: Context,
): Promise<Outcome> {
  if (!Array.isArray(calls) || calls.length === 0) {
    throw wrongInput("a batch is a list of one call or more", BATCH);
  }
  const requests = calls.map((call, at) => {
    const request = callOf(adapter, call, "tool_name");
    if (!request) {
      throw wrongInput(`call ${at} must have a tool_name, its arguments, and nothing else`, BATCH);
    }
    return requestOf(request, flags);
  });
  if (flags["dry-run"]) return dryRun(requests, flags, context);
  const workspace = await currentWorkspace(context.home, context.workspace);
  const result = await interruptibleRecording(
    workspace,
    (options) =>
      batchInWorkspace(workspace, requests, { ...flags, ...options, parallel, warn: context.warn }),
  );
  const outcome = outcomeOf(adapter, result);
  return { ...outcome, hints: outcome.hints && [`rote @${result.id} '.results[0].result'`] };
}

async function together(
  requests: CallRequest[],
  flags: CallFlags,
  context: Context,
): Promise<Outcome> {
  const workspace = await currentWorkspace(context.home, context.workspace);
  const results = await interruptibleOnceWriting(
    workspace,
    (options) =>
      callInWorkspace(workspace, requests, {
        ...flags,
        ...options,
        parallel: true,
        warn: context.warn,
      }),
  );
  const outcomes = results.map((result, at) => outcomeOf(requests[at]!.adapter, result));
  const [error, ...others] = results.flatMap((result) => result.error ?? []);
  if (error) error.message = [error, ...others].map(({ message }) => message).join("\n  ");
  return {
    data: () => ({ calls: outcomes.map(({ data }) => data()) }),
    text: outcomes.map(({ text }) => text).join("\n"),
    error,
  };
}

async function actionOf(endpoint: string, typed: string, { home }: Context): Promise<Action> {
  const installed = await openAdapter(home, endpoint);
  const adapter = installed.id;
  const body = await readJson(typed, BODY);
  const { method, params = {} } = isObject(body) ? body : {} as JsonObject;
  if (typeof method !== "string" || !isObject(params)) {
    throw wrongInput("a body needs a method, and params as an object", BODY);
  }
  if (method === "tools/list") return { kind: "probe", adapter, query: "", limit: "999999999" };
  if (method !== "tools/call") {
    if (installed.operation(method)?.auxiliary) {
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
  if (storeOf(prefix) !== storeOf(adapter) || installed.operation(direct.operation)) {
    return { kind: "call", request: direct };
  }
  const { query = "", limit, calls = null, parallel } = direct.arguments;
  if (verb === "batch_call") return { kind: "batch", adapter, calls, parallel: parallel === true };
  if (verb === "probe") {
    return {
      kind: "probe",
      adapter,
      query: asText(query),
      limit: limit === undefined ? undefined : asText(limit),
    };
  }
  const request = callOf(adapter, direct.arguments, "tool_name");
  if (request) return { kind: "call", request };
  throw wrongInput(
    `${direct.operation} takes a tool_name, its arguments, and nothing else`,
    BATCH.slice(1, -1),
  );
}

export function callOf(adapter: string, call: Json, nameKey: string): CallRequest | undefined {
  if (!isObject(call)) return undefined;
  const { [nameKey]: operation, arguments: given = {}, ...rest } = call;
  const fits = typeof operation === "string" && isObject(given) && Object.keys(rest).length === 0;
  return fits ? { adapter, operation, arguments: given } : undefined;
}
