/** One Play within a run: the run's own, or one that a step calls. Its nodes share a prefix. */
import { type ErrorCode, RoteError } from "../base/errors.ts";
import { type Json, type JsonObject, mapValues, stringifyJson } from "../base/json.ts";
import { isResource, type Play, resourcePath, type Step } from "../plays/format/play.ts";
import type { ProcessSandbox } from "../actions/process/process_sandbox.ts";
import type { ReferenceScope } from "../query/evaluate.ts";
import { type QueryInput, skippedInput } from "../query/http.ts";
import { EXPRESSION } from "../query/references.ts";
import { type StepAnswer, stepInput } from "./answers/step_input.ts";
import type { BodyOutput } from "./bodies/broker.ts";
import type { PreparedPlay } from "./prepare.ts";
import { journalAt, type RunLog } from "./runs/record.ts";
import type { NodeState, SchedulerState } from "./scheduler.ts";
import type { AnswerSource, RunSetting, StepContext } from "./step_kind.ts";
import type { RunSandbox } from "./run_sandbox.ts";

/** The handle of a completed node: one response, one for each item, or why a rehearsal has none. */
export type NodeSuccess =
  & (StepAnswer | { withheld: string })
  & {
    duration: number;
    /** It completed before the run was resumed. */
    restored?: true;
    /** Why it is degraded. */
    warning?: string;
    /** In a rehearsal, it comes after a write that was withheld. */
    follows?: true;
  };

export type NodeFailure = {
  duration: number;
  code: ErrorCode;
  message: string;
  hint: string | null;
  details?: JsonObject;
};

/** The handle of a node with children: the response that holds its list, or a called Play's values. */
export type Expansion = { list: number; startedAt: number };

/** What a resumed run need not do again, by the paths of its nodes. */
export interface ResumeState {
  completed: Map<string, NodeSuccess>;
  expanded: Map<string, Expansion>;
  /** The last response of each node, if that was a success. */
  saved: Map<string, { response: number; write: boolean }>;
  /** The last response of each node, if that is known to have failed. */
  failed: Map<string, number>;
  /** What the run printed, if it got to its end. */
  output?: BodyOutput;
  forced: boolean;
}

export function noPast(): ResumeState {
  return {
    completed: new Map(),
    expanded: new Map(),
    saved: new Map(),
    failed: new Map(),
    forced: false,
  };
}

/** A write that a rehearsal did not make. */
export type WithheldWrite = { step: string; request: string };

/** What all the Plays of a run share. */
export interface RunContext {
  record: RunLog;
  state: SchedulerState;
  past: ResumeState;
  answers: AnswerSource;
  withheld: WithheldWrite[];
  sandboxes: RunSandbox[];
  /** The scopes that hold resources, such as a browser, and have yet to be released. */
  holders: Set<PlayScope>;
  /** Where the caller was when the run first began. Relative paths start there. */
  folder: string;
  /** The most steps at work at once. */
  maxConcurrency?: number;
  /** Lets a loop go on after an item has failed. */
  keepGoing?: boolean;
  /** An expectation has broken, so no write may start. */
  isStopped?: boolean;
  /** Receives what bodies write to their standard error. */
  onLog(text: string): void;
}

/** Says that a reference reads the answer to a write that was only rehearsed. */
export class ReadsWithheld extends Error {}

/** Says that a node's work is left undone, since the run has stopped. */
export class HeldBack extends Error {}

export interface Inputs {
  parameters: JsonObject;
  /** What a script Play that reads its values by position gets. */
  positionals: string[];
  /** For a Play from elsewhere, the values whose paths it may read. */
  offered?: Json[];
}

export class PlayScope {
  readonly prefix: string;
  readonly inputs: Inputs;
  readonly #variables: Record<string, string>;
  readonly #steps: string[];
  readonly #stepsByName: Map<string, Step>;
  readonly #held = new Map<string, AsyncDisposable>();
  #sandbox: Promise<ProcessSandbox> | undefined;
  #stop: Promise<RoteError | undefined> | undefined;

  constructor(
    readonly prepared: PreparedPlay,
    readonly run: RunContext,
    { prefix, ...inputs }: Inputs & { prefix: string },
  ) {
    this.prefix = prefix;
    this.inputs = inputs;
    this.#variables = mapValues(inputs.parameters, (value) => stringifyJson(value));
    this.#steps = this.play.steps.map(({ name }) => name);
    this.#stepsByName = new Map(this.play.steps.map((step) => [step.name, step]));
  }

  get setting(): RunSetting {
    return this.prepared.setting;
  }

  get play(): Play {
    return this.setting.play;
  }

  pathOf(step: string, item?: number): string {
    return `${this.prefix}/${step}${item === undefined ? "" : `/${item}`}`;
  }

  node(step: string, item?: number): NodeState {
    return this.run.state.nodes[this.pathOf(step, item)]!;
  }

  /** What references see: the parameters, the resources, and each step that has completed or was skipped. */
  scope(extra: Record<string, string> = {}): ReferenceScope {
    const variables = { ...extra, ...this.#variables };
    return {
      hasVariable: (name) => Object.hasOwn(variables, name),
      variable: (name) => variables[name]!,
      hasSource: (source) =>
        [EXPRESSION, "resource"].includes(source) || this.#stepsByName.has(source),
      open: (source, query) =>
        isResource(source, query, this.#steps)
          ? { payload: JSON.stringify(`${this.play.folder}/${resourcePath(query)}`), query: "." }
          : { payload: this.input(source), query },
      wasSkipped: (source) => this.#wasSkipped(source),
      inputOf: (source) => this.#inputOf(source),
      timeLimit: () => Promise.resolve(this.setting.gateway.config.query_timeout),
      openMarks: (marks) => this.setting.gateway.vault.sealer.openMarks(marks),
      now: this.run.record.clock.getTime() / 1000,
    };
  }

  /** The stop, if the parameters break what the Play expects of them. */
  stopAtStart(): Promise<RoteError | undefined> | undefined {
    const { expect } = this.play;
    return expect && (this.#stop ??= import("./control/expect.ts")
      .then(({ stopFor }) => stopFor(expect, this, { input: "null" })));
  }

  /** What a query on a step reads. A step that is not in `after` skips its readers along with it. */
  input(name: string): string {
    return this.#wasSkipped(name) ? "null" : this.body(name);
  }

  /** A completed step's body as JSON text. That of a fan-out is the list of its items' bodies. */
  body(name: string): string {
    if (name === EXPRESSION) return "null";
    const node = this.#stepsByName.has(name) ? this.node(name) : undefined;
    if (node?.status !== "completed") {
      const reason = node ? `it is ${node.status}` : "there is no such step";
      throw new RoteError("step_failed", `cannot read the step ${name}: ${reason}`);
    }
    const handle = node.handle as NodeSuccess;
    if ("withheld" in handle) throw new ReadsWithheld(name);
    return this.payloadOf(handle);
  }

  payloadOf(handle: { response: number } | { items: number[] }): string {
    const { record } = this.run;
    if ("response" in handle) return record.payload(handle.response);
    return `[${handle.items.map((response) => record.payload(response)).join(",")}]`;
  }

  stepContext(node: string): StepContext {
    return {
      path: node,
      answers: this.run.answers,
      sandbox: () => this.sandbox(),
      hold: (name, make) => this.#hold(name, make),
      keep: (extension, content) => {
        const name = `${node.slice(1).replaceAll("/", ".")}.${extension}`;
        const path = this.setting.gateway.home.prepare(`rote/runs/${this.run.record.id}/${name}`);
        Deno.writeFileSync(path, content, { mode: 0o600 });
        return path;
      },
      note: (note) => this.run.record.note({ ...note, stage: node.slice(1) }),
      spend: (tokens) => this.run.record.spend(tokens),
      journal: journalAt(this.run.record, node),
      save: (note, payload) => this.run.record.addResponse({ ...note, node }, payload),
    };
  }

  sandbox(): Promise<ProcessSandbox> {
    return this.#sandbox ??= this.#prepareSandbox();
  }

  /** Lets go of what its steps have held. */
  async release(): Promise<void> {
    this.run.holders.delete(this);
    for (const held of this.#held.values()) await held[Symbol.asyncDispose]();
  }

  #inputOf(name: string): QueryInput | undefined {
    if (this.#wasSkipped(name)) return skippedInput(`the step ${name}`);
    const step = this.#stepsByName.get(name);
    const handle = step && this.node(name)?.status === "completed" &&
      this.node(name).handle as NodeSuccess;
    return handle && !("withheld" in handle) ? stepInput(step, handle, this.run.record) : undefined;
  }

  #wasSkipped(name: string): boolean {
    return this.#stepsByName.has(name) && this.node(name)?.status === "skipped";
  }

  #hold<Held extends AsyncDisposable>(name: string, make: () => Held): Held {
    this.run.holders.add(this);
    return this.#held.getOrInsertComputed(name, () => make()) as Held;
  }

  async #prepareSandbox(): Promise<ProcessSandbox> {
    const { id: runId, clock: startedAt } = this.run.record;
    const { parameters, positionals: words, offered } = this.inputs;
    const { RunSandbox } = await import("./run_sandbox.ts");
    const [key, callerFolder] = [runId + this.prefix, this.run.folder];
    const options = { key, runId, startedAt, callerFolder, parameters, words, offered };
    const runSandbox = await RunSandbox.prepare(this.setting, options);
    this.run.sandboxes.push(runSandbox);
    return runSandbox.sandbox;
  }
}
