/**
 * The calls of a shell flow. Its rote has an empty home in the sandbox, so it has the run's broker
 * make each call, and keeps the answer in a workspace of its own.
 */
import type { BodyRequest } from "../../../sdk/ts/messages.ts";
import { RoteError } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, stringifyJson } from "../../base/json.ts";
import { isOutage, notSent } from "../../actions/call/call_queue.ts";
import type { CallRequest } from "../../actions/call/checked_call.ts";
import { ruledRequests } from "../../engine/rules/call.ts";
import { substitute } from "../../query/evaluate.ts";
import { currentWorkspace } from "../../workspace/locate.ts";
import type { Rules } from "../../workspace/rules.ts";
import { workspaceScope } from "../../workspace/scope.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { askBroker } from "./ask_broker.ts";
import { CALL_FLAGS, type CallFlags, outcomeOf } from "./call/call.ts";
import type { Command, Context, FlagValues, Outcome } from "./command.ts";
import { readJson, wrongInput } from "./input.ts";
import { callOf } from "./post/json_rpc.ts";
import { RULE_FLAGS, rulesOf } from "./shared/rule_flags.ts";

const EXAMPLE = '{"id": "1"}';

export const commands = [
  brokered(
    "ID_call",
    "ID OPERATION [ARGUMENTS]",
    async ([adapter, operation, typed = "{}"], flags, context) => {
      const call = { name: operation!, arguments: await readJson(typed, EXAMPLE) };
      const [request, rules] = [checked(callOf(adapter!, call, "name")), rulesOf(flags)];
      return rules ? ruled(request, { ...flags, rules }, context) : single(request, flags, context);
    },
  ),
  brokered("ID_batch_call", "ID CALLS", async ([adapter, typed], flags, context) => {
    const calls = [await readJson(typed!, EXAMPLE)].flat();
    return batch(calls.map((call) => checked(callOf(adapter!, call, "tool_name"))), flags, context);
  }),
  brokered("POST", "ENDPOINT BODY", async ([endpoint, typed], flags, context) => {
    const body = await readJson(typed!, EXAMPLE);
    const params = isObject(body) && body.method === "tools/call" ? body.params : undefined;
    const direct = checked(callOf(endpoint!, params ?? null, "name"));
    const wrapped = direct.operation.endsWith("_call") &&
      callOf(endpoint!, direct.arguments, "tool_name");
    return single(wrapped || direct, flags, context);
  }),
  brokered("ID_probe", "ID [QUERY...]", () => {
    throw new RoteError("not_granted", "a flow can call an adapter, but not search it");
  }),
  brokered("init-session", "ENDPOINT", async (adapters) => {
    await ask({ type: "preflight", adapters });
    return { data: {} };
  }),
];

function brokered(
  name: string,
  takes: string,
  run: (
    words: string[],
    flags: CallFlags & FlagValues<typeof RULE_FLAGS>,
    context: Context,
  ) => Promise<Outcome>,
): Command {
  const { literal, session, strict, "all-pages": pages } = CALL_FLAGS;
  const flags = {
    literal,
    session,
    strict,
    "all-pages": pages,
    parallel: { short: "p", help: "" },
    ...name === "ID_call" && RULE_FLAGS,
  };
  return { name, takes, flags, summary: "", examples: [], run: run as unknown as Command["run"] };
}

function checked(request: CallRequest | undefined): CallRequest {
  if (request) return request;
  throw wrongInput("in a flow, a call is the name of an operation and an object", EXAMPLE);
}

async function single(request: CallRequest, flags: CallFlags, context: Context): Promise<Outcome> {
  const number = nextNumber(await currentWorkspace(context.home, context.workspace));
  const { payload, error } = await call({ ...request, number }, flags, context);
  return keep(request, { payload: stringifyJson(payload), error }, context);
}

async function ruled(
  typed: CallRequest,
  { rules, ...flags }: CallFlags & { rules: Rules },
  context: Context,
): Promise<Outcome> {
  const workspace = await currentWorkspace(context.home, context.workspace);
  const { work, requests } = await ruledRequests(workspace, typed, rules);
  const place = { number: nextNumber(workspace), isItem: Boolean(rules.forEach) };
  const send = (request: BrokeredCall) => call(request, { ...flags, literal: true }, context);
  const last = new Map<number, Json>();
  // Only the host knows whether the operation writes, so the items go one after another.
  const outcome = await work.run({
    concurrency: 1,
    async act(item) {
      // An answer that `--until` waits past is not the one that later queries read.
      const { payload, error } = await send({ ...requests[item]!, ...!rules.until && place });
      if (rules.until) last.set(item, payload);
      return { payload: stringifyJson(payload), error };
    },
  });
  for (const [item, polled] of outcome.error ? [] : last) {
    await send({ ...requests[item]!, ...place, polled });
  }
  return keep(typed, outcome, context);
}

async function batch(
  requests: CallRequest[],
  flags: CallFlags,
  context: Context,
): Promise<Outcome> {
  const results = [];
  let outage: RoteError | undefined;
  for (const [index, request] of requests.entries()) {
    const { payload: result, error } = outage
      ? { payload: null, error: notSent(outage) }
      : await call(request, flags, context);
    if (error && isOutage(error)) outage ??= error;
    results.push({
      index,
      tool_name: request.operation,
      success: !error,
      error: error?.message,
      result,
    });
  }
  const failed = results.filter(({ success }) => !success).length;
  const total = results.length;
  const error = failed > 0
    ? new RoteError("call_failed", `${failed} of ${total} calls failed`)
    : undefined;
  const payload = stringifyJson({ total, succeeded: total - failed, failed, results });
  return keep(
    { adapter: requests[0]?.adapter ?? "", operation: "batch" },
    { payload, error },
    context,
  );
}

type BrokeredCall = CallRequest & { number?: number; isItem?: boolean; polled?: Json };

async function call(
  { adapter, operation, arguments: template, number, isItem, polled }: BrokeredCall,
  flags: CallFlags,
  { home, workspace }: Context,
): Promise<{ payload: Json; error?: RoteError }> {
  const scope = workspaceScope(await currentWorkspace(home, workspace));
  const given = flags.literal ? template : await substitute(template, scope) as JsonObject;
  try {
    const allPages = flags["all-pages"];
    return {
      payload: await ask({
        type: "call",
        adapter,
        operation,
        arguments: given,
        allPages,
        number,
        isItem,
        polled,
      }),
    };
  } catch (error) {
    if (!(error instanceof RoteError) || error.code !== "call_failed") throw error;
    return { payload: { message: error.message }, error };
  }
}

/** The run holds the answer to what the script reads of that `@N`. */
function nextNumber(workspace: Workspace): number {
  return workspace.summary().responses + 1;
}

async function keep(
  { adapter, operation }: Pick<CallRequest, "adapter" | "operation">,
  { payload, error }: { payload: string; error?: RoteError },
  { home, workspace }: Context,
): Promise<Outcome> {
  const id = (await currentWorkspace(home, workspace)).record({
    kind: "flow",
    status: error ? "failed" : "completed",
    problem: error?.message,
    request: `${adapter} ${operation}`,
  }, payload);
  return outcomeOf(adapter, { id, operation, payload, error });
}

function ask(request: BodyRequest): Promise<Json> {
  return askBroker(request);
}
