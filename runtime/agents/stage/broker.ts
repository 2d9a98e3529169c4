/** Answers `rote` within a stage. Each request is untrusted, and gets only what is declared. */
import { storeOf } from "../../adapters/adapter.ts";
import { asRoteError, RoteError } from "../../base/errors.ts";
import { isObject, type Json, own } from "../../base/json.ts";
import { listOf } from "../../base/text.ts";
import { listenForFrames } from "../../engine/bodies/broker_socket.ts";
import { givenValues } from "../../engine/inputs.ts";
import { runPlay } from "../../engine/run_play.ts";
import { resolveValues, runInWorkspace } from "../../engine/workspace_run.ts";
import type { CheckedCall } from "../../actions/call/checked_call.ts";
import { probe } from "../../actions/call/probe.ts";
import { callUnderRules } from "../../engine/rules/call.ts";
import { callInWorkspace } from "../../actions/call/workspace_call.ts";
import { sealVariables } from "../../vault/given_values.ts";
import { Vault } from "../../vault/vault.ts";
import { queryResponse, setVariables } from "../../workspace/querying.ts";
import { type AgentContext, useTool } from "./agents.ts";
import { StagePlay } from "./plays.ts";
import { type Requests, SHAPES } from "./requests.ts";
import { checked } from "./tool.ts";
import type { StageTrace } from "./trace.ts";

const MOST_OPEN = 64;

export type Answers = { [Type in keyof Requests]: Awaited<ReturnType<Services[Type]>> };

type Setting = Omit<AgentContext, "prompt"> & { trace: StageTrace };

/** `settled` waits for the requests that are under way. */
export function openBroker(setting: Setting): AsyncDisposable & { settled(): Promise<unknown> } {
  const [services, open] = [new Services(setting), new Set<Promise<unknown>>()];

  function answer(frame: Json | undefined): unknown {
    const { type, id: _id, ...rest } = isObject(frame) ? frame : { type: null, id: null };
    const shape = own(SHAPES, String(type));
    if (!shape) throw new RoteError("usage", "a stage cannot ask for that");
    if (open.size > MOST_OPEN) {
      throw new RoteError("usage", `a stage can have ${MOST_OPEN} requests under way`);
    }
    setting.signal.throwIfAborted();
    setting.trace.requests++;
    return services[type as keyof Requests](checked(String(type), shape, rest));
  }

  const socket = listenForFrames(setting.directories.socket, {
    onText() {},
    onFrame(frame, reply) {
      const served = Promise.try(answer, frame).then((value) => ({ value }), (thrown) => {
        const { code, message, hint } = asRoteError(thrown);
        return { code, error: message, hint };
      }).then((message) => reply(message)).finally(() => open.delete(served));
      open.add(served);
      return undefined;
    },
  });
  const settled = () => Promise.all(open);
  return { settled, [Symbol.asyncDispose]: () => socket.close().then(settled).then(() => {}) };
}

class Services {
  readonly #setting: Setting;

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  async probe({ adapter, ...request }: Requests["probe"]) {
    const { host, trace } = this.#setting;
    const { id, total, matches } = await probe(host.gateway.home, {
      ...request,
      adapter: this.#declared(adapter),
      workspace: trace.workspace,
    });
    return { id, total, matches };
  }

  async call({ rules, literal, strict, ...asked }: Requests["call"]) {
    const { directories, host, trace, signal } = this.#setting;
    const request = {
      ...asked,
      adapter: this.#declared(asked.adapter),
      readFile: (path: string) => directories.sandbox.readFile(path),
    };
    const allowWrites = (writes: CheckedCall[]) =>
      Promise.try(() => writes.forEach((write) => this.#requireDeclared(write)));
    const options = { literal, strict, signal, warn: host.warn, allowWrites, writes: host.writes };
    const result = rules
      ? await callUnderRules(trace.workspace, request, { ...options, rules })
      : (await callInWorkspace(trace.workspace, [request], options))[0]!;
    return { ...result, error: plain(result.error) };
  }

  async query({ response: id, ...request }: Requests["query"]) {
    const { trace } = this.#setting;
    const response = trace.workspace.response(id);
    const outputs = trace.answer = await queryResponse(
      trace.workspace,
      { id, ...request },
      this.#refuseSecret,
    );
    return { outputs, problem: response.status === "failed" ? response.problem : undefined };
  }

  set({ variables }: Requests["set"]) {
    const { workspace } = this.#setting.trace;
    return setVariables(workspace, variables, (values) => sealVariables(workspace.home, values));
  }

  skip({ ids, undo }: Requests["skip"]) {
    this.#setting.trace.workspace.setSkipped(ids, !undo);
  }

  list() {
    const { workspace } = this.#setting.trace;
    return {
      name: workspace.name,
      responses: workspace.responses(),
      bindings: workspace.bindings(),
    };
  }

  async process(request: Requests["process"]) {
    const { id, body, problem, hint } = await this.#setting.trace.process(
      request,
      this.#setting.signal,
    );
    return { id, body, problem, hint };
  }

  async play({ name, words, cwd }: Requests["play"]) {
    const { brief: { declared: { plays } }, directories, host, trace: { workspace }, signal } =
      this.#setting;
    if (!plays.includes(name)) throw undeclared(`the Play ${name}`, plays);
    const staged = await StagePlay.open(name, directories, host);
    const typed = await resolveValues(workspace, givenValues(staged.play, words));
    const given = { ...typed, values: staged.confined(typed.values, cwd) };
    const done = await staged.run(
      given.values,
      signal,
      (setting, request) =>
        runInWorkspace(setting, (whole) => runPlay(setting, host.kinds!, whole), {
          ...request,
          workspace,
          given,
        }),
    );
    return {
      id: done.kept?.id,
      run: done.id,
      status: done.status,
      payload: done.payload(),
      error: plain(done.error),
    };
  }

  async tool(call: Requests["tool"]) {
    const { text, isError } = await useTool(call, this.#setting);
    if (isError) throw new RoteError("usage", text);
    return text;
  }

  readonly #refuseSecret = (text: string, what: string) =>
    new Vault(this.#setting.host.gateway.home).refuseSecret(text, what);

  #declared(adapter: string): string {
    const { adapters } = this.#setting.brief.declared;
    const found = adapters.find((one) => storeOf(one) === storeOf(adapter));
    if (found === undefined) throw undeclared(`the adapter ${adapter}`, adapters);
    return found;
  }

  #requireDeclared({ adapter: { id }, operation: { name } }: CheckedCall): void {
    const { writes } = this.#setting.brief.declared;
    if (
      writes.some(({ adapter, operation }) =>
        storeOf(adapter) === storeOf(id) && operation === name
      )
    ) return;
    throw new RoteError(
      "undeclared_write",
      `${id} ${name} may write, and is not among this stage's write_permissions`,
    );
  }
}

function undeclared(what: string, declared: string[]): RoteError {
  return new RoteError(
    "not_granted",
    `${what} is not declared for this stage, which has ${listOf(declared, "and") || "none"}`,
  );
}

function plain(error: RoteError | undefined) {
  return error && { code: error.code, message: error.message, hint: error.hint };
}
