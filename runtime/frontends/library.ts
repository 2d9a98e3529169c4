/** The classes that mod.ts exports. They call what the commands call, and add no logic of their own. */
import { Notes } from "../agents/notes/notes.ts";
import { openPlay, secretCheck, STEP_KINDS, variableSealer } from "../api/wiring.ts";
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
import type { StepReport } from "../engine/runs/step_reports.ts";
import { runPlay } from "../engine/run_play.ts";
import { type AdapterInfo, addAdapter, configureAdapter } from "../adapter_admin/manage.ts";
import { setToken } from "../adapter_admin/secret_binding.ts";
import { type Match, probe } from "../actions/call/probe.ts";
import { callInWorkspace, type CallOptions } from "../actions/call/workspace_call.ts";
import {
  type CompiledPlay,
  type CompileOptions,
  compilePlay,
} from "../lifecycle/compile/compile_play.ts";
import { initWorkspace } from "../workspace/locate.ts";
import { queryResponse, setVariables } from "../workspace/querying.ts";
import type { Workspace as Store } from "../workspace/workspace.ts";

/** How to open a {@link Rote}. */
export interface RoteOptions {
  /** By default `$ROTE_HOME`, else `~/.rote`. */
  home?: string;
  /** Secrets by adapter, used in place of the vault's and never stored. */
  credentials?: Record<string, string>;
  /** Receives warnings, and what a Play's body logs. By default they are dropped. */
  onWarning?(message: string): void;
}

/** How to run a Play. */
export interface RunOptions {
  /** Is shown the writes of a Play that is not approved yet, and says whether they may happen. */
  approve?(effects: string[]): boolean | Promise<boolean>;
  /** Trusts the specs as they were last seen, without asking their sources. */
  offline?: boolean;
  /** `compatible` goes on past changes that provably harm nothing. By default, `allow_drift`. */
  allowDrift?: "none" | "compatible";
  /** Does the reads, and gives the writes as `withheld` without making them. */
  rehearse?: boolean;
  /** The id of a run to go on with, or `latest`. */
  resume?: string;
  /** The most steps at work at once. */
  maxConcurrency?: number;
  /** Fails the run unless its result fits the Play's `output.schema`. */
  checkOutput?: boolean;
  /** Ends the run and all its processes. */
  signal?: AbortSignal;
}

/** A run that did not fail. */
export interface RunResult {
  id: string;
  /** `partial` if its body says so. */
  status: "succeeded" | "partial";
  steps: Record<string, StepReport>;
  /** The writes that a rehearsal did not make. */
  withheld: { step: string; request: string }[];
  result: Json;
  /** What the Play prints for people. */
  text: string;
}

/** A workspace: what is done through it is recorded, and can be compiled. */
export interface WorkspaceHandle {
  readonly name: string;
  /** Sets variables, which arguments and queries read as `$name`. */
  set(values: Record<string, Json>): Promise<void>;
  /** Finds operations by what they do. */
  probe(adapter: string, query: string, options?: { limit?: number }): Promise<Match[]>;
  /** Calls an operation. A call that fails is recorded too, and its error has `details.id`. */
  call(
    adapter: string,
    operation: string,
    args?: JsonObject,
    options?: CallOptions & { allPages?: boolean },
  ): Promise<{ id: number; payload: Json }>;
  /** Runs jq on `@id` and gives every output. With `save`, the one output becomes a variable. */
  query(id: number, query: string, options?: { save?: string }): Promise<Json[]>;
  /** Marks responses as dead ends, which the compiler leaves out. */
  skip(...ids: number[]): void;
  /** Compiles the trace into a Play in the home. */
  compile(options?: CompileOptions): Promise<CompiledPlay>;
}

/** One home of rote's. Every failure is a {@link RoteError}. */
export class Rote implements Disposable {
  readonly #home: Home;
  readonly #warn: (message: string) => void;

  constructor(options: RoteOptions = {}) {
    this.#home = new Home(options.home);
    for (const [id, secret] of Object.entries(options.credentials ?? {})) {
      this.#home.lentSecrets.set(id, secret);
    }
    this.#warn = (message) => options.onWarning?.(message);
  }

  /** Installs an adapter from the path or URL of a spec, or from `graphql+URL` or `mcp+URL`. */
  addAdapter(
    id: string,
    spec: string,
    options: { baseUrl?: string; auth?: string } = {},
  ): Promise<AdapterInfo> {
    return addAdapter(this.#home, {
      id,
      spec,
      settings: { base_url: options.baseUrl, auth: options.auth },
    }, this.#warn);
  }

  /** Changes settings of an adapter, by the keys of `rote adapter keys`. */
  setAdapter(
    id: string,
    settings: Record<string, string>,
    options: { moveCredential?: boolean } = {},
  ): Promise<AdapterInfo> {
    return configureAdapter(this.#home, { ...options, id, settings }, this.#warn);
  }

  /** Stores a secret in the vault, bound to the origin of the adapter that uses it. */
  async setToken(name: string, secret: string): Promise<void> {
    await setToken(this.#home, { name, secret: secret ?? "" }, this.#warn);
  }

  /** Opens a workspace, creating it if need be. The command line's current workspace stays as it is. */
  workspace(name: string): WorkspaceHandle {
    return wrap(initWorkspace(this.#home, name).workspace, this.#warn);
  }

  /** The notes and tasks of a workspace: by default the command line's current one, else `default`. */
  notes(workspace?: string): Notes {
    return new Notes(this.#home, { workspace, warn: this.#warn });
  }

  /** Runs a Play by name or path. If a step or the body fails, the error has `details.steps`. */
  async run(
    play: string,
    parameters: JsonObject = {},
    options: RunOptions = {},
  ): Promise<RunResult> {
    const { offline, rehearse, signal, resume, approve, maxConcurrency, checkOutput } = options;
    const setting = await openPlay(this.#home, play, {
      offline,
      allowDrift: options.allowDrift,
      rehearse,
      signal,
      warn: this.#warn,
    });
    await using _gateway = setting.gateway;
    const { id, status, steps, withheld, output, error } = await runPlay(setting, STEP_KINDS, {
      values: asJson(parameters),
      resume: resume === undefined ? undefined : { run: resume },
      approve,
      maxConcurrency,
      checkOutput,
      onLog: this.#warn,
    });
    if (error) throw withDetails(error, { run_id: id, steps: steps as unknown as Json });
    const text = output?.human ??
      Object.entries(steps).map(([name, step]) => `${name} ${step.status}\n`).join("");
    const ended = status as RunResult["status"];
    return { id, status: ended, steps, withheld, result: output?.result ?? null, text };
  }

  /** Closes the stores. */
  close(): void {
    this.#home.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

function wrap(workspace: Store, warn: (message: string) => void): WorkspaceHandle {
  const { home, name } = workspace;
  return {
    name,
    set: async (values) => void await setVariables(workspace, asJson(values), variableSealer(home)),
    async probe(adapter, query, options = {}) {
      return (await probe(home, { ...options, adapter, query, workspace })).matches;
    },
    async call(adapter, operation, args = {}, options = {}) {
      const request = {
        adapter,
        operation,
        arguments: asJson(args),
        paging: options.allPages ? {} : undefined,
      };
      const { id, payload, error } =
        (await callInWorkspace(workspace, [request], { ...options, warn }))[0]!;
      if (error) throw withDetails(error, { id });
      return { id, payload: parseJson(payload) };
    },
    async query(id, query, { save } = {}) {
      return (await queryResponse(workspace, { id, query, save }, secretCheck(home))).map(
        parseJson,
      );
    },
    skip: (...ids) => workspace.setSkipped(ids, true),
    compile: (options = {}) => compilePlay(workspace, options),
  };
}

function withDetails(error: RoteError, details: JsonObject): RoteError {
  Object.assign(error.details, details);
  return error;
}

/** Callers without types pass dates and undefined, which mean here what they mean to JSON. */
function asJson(values: JsonObject): JsonObject {
  try {
    refuseNonJson(values);
    return parseArgumentJson(stringifyJson(values)) as JsonObject;
  } catch (error) {
    throw new RoteError("invalid_arguments", reasonOf(error));
  }
}
