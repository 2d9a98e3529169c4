/** The classes that mod.ts exports. Each method is a view of one operation. */
import type { PageBody } from "../../sdk/ts/browser.ts";
import type { ProcessBody } from "../../sdk/ts/process.ts";
import type { Match } from "../actions/call/probe.ts";
import { processError } from "../actions/process/recording.ts";
import type { AdapterInfo } from "../adapter_admin/manage.ts";
import { Notes } from "../agents/notes/notes.ts";
import { addAdapter, setAdapter, setToken } from "../api/adapters.ts";
import { browse, closeBrowser, extract } from "../api/browser.ts";
import { call, type CallOptionInput } from "../api/call.ts";
import type { ApiOperation, ApiSession, InputOf } from "../api/operation.ts";
import { compile, learn } from "../api/plays.ts";
import { probe } from "../api/probe.ts";
import { type LIBRARY_PROCESS_KEYS, type ProcessInput, runProcess } from "../api/process.ts";
import { query } from "../api/query.ts";
import type { RuleInput } from "../api/rules.ts";
import { type LIBRARY_RUN_KEYS, run, type RunInput } from "../api/run.ts";
import { rule } from "../api/stated_rules.ts";
import { invokeChecked } from "../api/table.ts";
import { set, skip } from "../api/workspace.ts";
import { reasonOf, RoteError } from "../base/errors.ts";
import { Home } from "../base/home.ts";
import {
  type Json,
  type JsonObject,
  parseArgumentJson,
  parseJson,
  refuseNonJson,
  stringifyJson,
} from "../base/json.ts";
import { clockSetting } from "../base/time/clock.ts";
import type { StepReport } from "../engine/runs/step_reports.ts";
import type { MadeWrite } from "../engine/runs/writes.ts";
import type { CompiledPlay } from "../lifecycle/compile/compile_play.ts";
import type { LearnedPlay } from "../lifecycle/learning/learn.ts";
import type { RuleSummary } from "../workspace/descriptions.ts";
import { initWorkspace } from "../workspace/locate.ts";
import { STEP_KINDS } from "./step_kinds.ts";

/** How to open a {@link Rote}. */
export interface RoteOptions {
  /** By default `$ROTE_HOME`, else `~/.rote`. */
  home?: string;
  /** Secrets by adapter, used in place of the vault's and never stored. */
  credentials?: Record<string, string>;
  /** Receives warnings, and what a Play's body logs. By default they are dropped. */
  onWarning?(message: string): void;
}

/** Ends the work and all its processes. What was done by then stays on record. */
type Abortable = { signal?: AbortSignal };

/** The flags of `rote ID_call`, in camel case. */
export type CallOptions = CallOptionInput & RuleInput & Abortable;
/** The flags of `rote proc run`, in camel case, and `cwd`. */
export type ProcessOptions =
  & Omit<Pick<ProcessInput, typeof LIBRARY_PROCESS_KEYS[number]>, "argv">
  & Abortable;
/** One action of `rote browse`, such as `{ op: "click", ref: "e12" }`. */
export type BrowserActionInput = InputOf<typeof browse>;
/** The responses and flags of `rote rule`, in camel case. */
export type RuleOptions = InputOf<typeof rule>;
/** The flags of `rote play compile`, in camel case. */
export type CompileOptions = InputOf<typeof compile>;

/** The workspaces and flags of `rote play learn`, in camel case. */
export type LearnOptions = Omit<InputOf<typeof learn>, "play">;

/** How to run a Play. */
export interface RunOptions extends Pick<RunInput, typeof LIBRARY_RUN_KEYS[number]>, Abortable {
  /** Is shown the writes of a Play that is not approved yet, and says whether they may happen. */
  approve?(effects: string[]): boolean | Promise<boolean>;
}

/** A run that did not fail. */
export interface RunResult {
  id: string;
  /** `partial` if its body says so. */
  status: "succeeded" | "partial";
  steps: Record<string, StepReport>;
  /** The writes that it made. */
  writes: MadeWrite[];
  /** The writes that a rehearsal did not make. */
  withheld: { step: string; request: string }[];
  result: Json;
  /** What the Play prints for people. */
  text: string;
}

/**
 * A workspace: what is done through it is recorded, and can be compiled. Work that fails is
 * recorded too, and its error has `details.id`.
 */
export class WorkspaceHandle {
  readonly name: string;
  readonly #session: ApiSession;

  constructor(name: string, session: ApiSession) {
    this.name = name;
    this.#session = session;
  }

  /** Sets variables, which arguments and queries read as `$name`. */
  async set(values: Record<string, Json>): Promise<void> {
    await ask(set, { variables: values }, this.#session);
  }

  /** Finds operations by what they do. */
  async probe(adapter: string, query: string, options: { limit?: number } = {}): Promise<Match[]> {
    return (await ask(probe, { ...options, adapter, query }, this.#session)).matches;
  }

  /** Calls an operation. Under `forEach`, the payload is the list of all the answers. */
  async call(
    adapter: string,
    operation: string,
    args: JsonObject = {},
    { signal, ...options }: CallOptions = {},
  ): Promise<{ id: number; payload: Json }> {
    const input = { ...options, adapter, operation, arguments: args };
    return recorded(await ask(call, input, { ...this.#session, signal }));
  }

  /** Runs a program in the sandbox. Under `forEach` the payload is a list, and a false `if` leaves null. */
  process(
    argv: string[],
    options?: Omit<ProcessOptions, "forEach" | "if">,
  ): Promise<{ id: number; payload: ProcessBody }>;
  process(argv: string[], options: ProcessOptions): Promise<{ id: number; payload: Json }>;
  async process(argv: string[], { signal, ...options }: ProcessOptions = {}): Promise<object> {
    const done = await ask(runProcess, { ...options, argv }, { ...this.#session, signal });
    if ("started" in done) throw new RoteError("internal", "a process went into the background");
    if ("ruled" in done) return recorded(done.ruled);
    return recorded({ ...done.ended, error: processError(done.ended) });
  }

  /** Does one action in the workspace's browser, and gives the page as it is afterwards. */
  async browse(action: BrowserActionInput): Promise<{ id: number; page: PageBody }> {
    const { id, page, warning, error } = await ask(browse, action, this.#session);
    if (error) throw withDetails(error, { id });
    if (warning) this.#session.warn(warning);
    return { id, page: page! };
  }

  /** Keeps a part of the stored page `@id` as a new response: text, a table, links or CSS. */
  async extract(
    id: number,
    what: string,
    options: Omit<InputOf<typeof extract>, "id" | "what"> = {},
  ): Promise<{ id: number; payload: Json }> {
    const kept = await ask(extract, { ...options, id, what }, this.#session);
    return { id: kept.id, payload: kept.value };
  }

  /** The browser outlasts the program unless it is closed, as it does a command. */
  async closeBrowser(): Promise<void> {
    await ask(closeBrowser, {}, this.#session);
  }

  /** Runs jq on `@id` and gives every output. With `save`, the one output becomes a variable. */
  async query(id: number, jq: string, options: { save?: string } = {}): Promise<Json[]> {
    return (await ask(query, { ...options, id, query: jq }, this.#session)).outputs.map(parseJson);
  }

  /** Marks responses as dead ends, which the compiler leaves out. */
  skip(...ids: number[]): void {
    ask(skip, { ids }, this.#session);
  }

  /** Says why recorded work was done, and gives the new rules. With no rule to store, it gives all. */
  async rule(options: RuleOptions = {}): Promise<RuleSummary[]> {
    return (await ask(rule, options, this.#session)).rules;
  }

  /** Compiles the trace, and those of `moreWorkspaces`, into a Play in the home. */
  async compile(options: CompileOptions = {}): Promise<CompiledPlay> {
    return await ask(compile, options, this.#session);
  }
}

/** One home of rote's. Every failure is a {@link RoteError}. */
export class Rote implements Disposable {
  readonly #session: ApiSession;

  constructor(options: RoteOptions = {}) {
    const home = new Home(options.home);
    for (const [id, secret] of Object.entries(options.credentials ?? {})) {
      home.lentSecrets.set(id, secret);
    }
    this.#session = { frontEnd: "library", home, warn: (message) => options.onWarning?.(message) };
  }

  /** Installs an adapter from the path or URL of a spec, or from `graphql+URL` or `mcp+URL`. */
  async addAdapter(
    id: string,
    spec: string,
    options: { baseUrl?: string; auth?: string } = {},
  ): Promise<AdapterInfo> {
    return await ask(addAdapter, { ...options, id, spec }, this.#session);
  }

  /** Changes settings of an adapter, by the keys of `rote adapter keys`. */
  async setAdapter(
    id: string,
    settings: Record<string, string>,
    options: { moveCredential?: boolean } = {},
  ): Promise<AdapterInfo> {
    return await ask(setAdapter, { ...options, id, settings }, this.#session);
  }

  /** Stores a secret in the vault, bound to the origin of the adapter that uses it. */
  async setToken(name: string, secret: string): Promise<void> {
    await ask(setToken, { name, secret: secret ?? "" }, this.#session);
  }

  /** Opens a workspace, creating it if need be. The command line's current workspace stays as it is. */
  workspace(name: string): WorkspaceHandle {
    const { workspace } = initWorkspace(this.#session.home, name);
    return new WorkspaceHandle(workspace.name, { ...this.#session, workspace });
  }

  /** The notes and tasks of a workspace: by default the command line's current one, else `default`. */
  notes(workspace?: string): Notes {
    return new Notes(this.#session.home, { workspace, warn: this.#session.warn });
  }

  /**
   * Runs a Play by name or path. If a step or the body fails, the error has `details.steps`. At a
   * question it has `details.questions`, and `resume: details.run_id` with `answers` goes on.
   */
  async run(
    play: string,
    parameters: JsonObject = {},
    { approve, signal, ...options }: RunOptions = {},
  ): Promise<RunResult> {
    const input = { ...options, play, values: parameters };
    await using pending = await ask(run, input, { ...this.#session, signal });
    const done = await pending.start(STEP_KINDS, { approve, onLog: this.#session.warn });
    const { id, status, steps, withheld, output, error } = done;
    if (error) throw withDetails(error, { run_id: id, steps: steps as unknown as Json });
    const text = output?.human ??
      Object.entries(steps).map(([name, step]) => `${name} ${step.status}\n`).join("");
    const ended = status as RunResult["status"];
    const writes = done.write ? done.writes() : [];
    return { id, status: ended, steps, writes, withheld, result: output?.result ?? null, text };
  }

  /** Compiles a Play again from all that it was shown and `workspaces`, such as that of a stopped run. */
  async learn(play: string, options: LearnOptions = {}): Promise<LearnedPlay> {
    return await ask(learn, { ...options, play }, this.#session);
  }

  /** Closes the stores. */
  close(): void {
    this.#session.home.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

function ask<Input extends object, Output>(
  operation: ApiOperation<Input, Output>,
  input: NoInfer<Input>,
  session: ApiSession,
): Output {
  // A bad ROTE_NOW is refused here, before a write is sent that could then not be recorded.
  clockSetting();
  return invokeChecked(operation, asJson(input), session);
}

/** Callers without types pass dates and undefined, which mean here what they mean to JSON. */
function asJson(input: object): Json {
  try {
    refuseNonJson(input);
    return parseArgumentJson(stringifyJson(input));
  } catch (error) {
    throw new RoteError("invalid_arguments", reasonOf(error));
  }
}

function recorded({ id, payload, error }: { id: number; payload: string; error?: RoteError }) {
  if (error) throw withDetails(error, { id });
  return { id, payload: parseJson(payload) };
}

function withDetails(error: RoteError, details: JsonObject): RoteError {
  Object.assign(error.details, details);
  return error;
}
