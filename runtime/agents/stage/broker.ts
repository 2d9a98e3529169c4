/** Answers the `rote` within a stage. Each request is untrusted, and gets only what is declared. */
import * as z from "zod";
import type { BodyRequest } from "../../../sdk/ts/messages.ts";
import type { CheckedCall } from "../../actions/call/checked_call.ts";
import { isSameAdapter } from "../../adapters/adapter.ts";
import type { ApiSession } from "../../api/operation.ts";
import { PendingRun } from "../../api/run.ts";
import { invokeChecked, OPERATIONS } from "../../api/table.ts";
import { asRoteError, RoteError } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { checked, jsonObject, text } from "../../base/schema.ts";
import { listOf } from "../../base/text.ts";
import { Broker, sentError } from "../../engine/bodies/broker.ts";
import { listenForFrames } from "../../engine/bodies/broker_socket.ts";
import { findRun } from "../../engine/runs/history.ts";
import { type AgentContext, useTool } from "./agents.ts";
import { StagePlay } from "./plays.ts";
import type { StageTrace } from "./trace.ts";

type Stage = Omit<AgentContext, "prompt"> & { trace: StageTrace };

const TOOL_CALL = z.strictObject({ name: text, input: jsonObject });

/** `settled` waits for the requests that are under way. */
export function openBroker(stage: Stage): AsyncDisposable & { settled(): Promise<unknown> } {
  const broker = new Broker((request) =>
    answer(request, stage).catch((thrown) => Promise.reject(asRoteError(thrown)))
  );
  const socket = listenForFrames(stage.directories.socket, broker);
  const settled = () => broker.idle();
  return { settled, [Symbol.asyncDispose]: () => socket.close().then(settled) };
}

async function answer(request: BodyRequest, stage: Stage): Promise<unknown> {
  const { trace, signal } = stage;
  signal.throwIfAborted();
  trace.requests++;
  const { name, input } = request.type === "operation" ? request : { name: "", input: {} };
  if (name === "tool") {
    const call = checked(TOOL_CALL, input, { code: "usage", prefix: "cannot use a tool" });
    const { text, isError } = await useTool(call, stage);
    if (isError) throw new RoteError("usage", text);
    return text;
  }
  const operation = OPERATIONS.find((one) => one.name === name && one.callers.stage);
  if (!operation) throw new RoteError("not_granted", "a stage cannot ask for that");
  const done = await invokeChecked(operation, input, sessionOf(stage));
  const output: unknown = done instanceof PendingRun ? await start(done, stage) : done;
  if (name === "query") trace.answer = (output as { outputs: string[] }).outputs;
  return isObject(output) && output.error instanceof RoteError
    ? { ...output, error: sentError(output.error) }
    : output;
}

function sessionOf(stage: Stage): ApiSession {
  const { brief: { declared }, directories, host, trace, signal } = stage;
  function requireDeclared({ adapter: { id }, operation: { name } }: CheckedCall): void {
    const isDeclared = declared.writes.some(({ adapter, operation }) =>
      isSameAdapter(adapter, id) && operation === name
    );
    if (isDeclared) return;
    const message = `${id} ${name} may write, and is not among this stage's write_permissions`;
    throw new RoteError("undeclared_write", message);
  }

  return {
    frontEnd: "stage",
    home: host.gateway.home,
    workspace: trace.workspace,
    warn: host.warn,
    signal,
    declaredAdapter: (name) =>
      declared.adapters.find((one) => isSameAdapter(one, name)) ??
        refuse(`the adapter ${name}`, declared.adapters),
    readFile: (path) => directories.sandbox.readFile(path),
    writeGuard: {
      allowWrites: (writes) => Promise.try(() => writes.forEach(requireDeclared)),
      writes: host.writes,
    },
    runProcess: (template, options) => trace.process(template, options),
    async openPlay(name) {
      if (!declared.plays.includes(name)) refuse(`the Play ${name}`, declared.plays);
      return (await StagePlay.open(name, stage)).setting();
    },
  };
}

async function start(pending: PendingRun, stage: Stage) {
  const { directories, host } = stage;
  requireOwnPause(pending, stage);
  const staged = new StagePlay(pending.setting.play, stage);
  const values = staged.confined(await pending.values(), pending.input.cwd ?? directories.folder);
  const { kept, id: run, status, payload, error } = await staged.run(
    values,
    // Only the values have been held to the stage's folders.
    (_setting, request) => pending.start(host.kinds!, { ...request, values, words: undefined }),
  );
  return { id: kept?.id, run, status, payload: payload(), error };
}

/** Any other run may have values that lead out of the stage's folders. */
function requireOwnPause(
  { input: { resume }, setting: { play } }: PendingRun,
  { host }: Stage,
): void {
  if (resume === undefined) return;
  const { status, given } = findRun(host.gateway.home, resume, play);
  if (status === "paused" && given.labels?.parent === host.runId) return;
  throw new RoteError("not_granted", "a stage can resume only a paused run that its own run began");
}

/** What a stage is told of a Play that it has run. */
export type StagedRun = Awaited<ReturnType<typeof start>>;

function refuse(what: string, declared: string[]): never {
  throw new RoteError(
    "not_granted",
    `${what} is not declared for this stage, which has ${listOf(declared, "and") || "none"}`,
  );
}
