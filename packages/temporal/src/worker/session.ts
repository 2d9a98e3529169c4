/**
 * One worker's part in one run. Any worker may be given any node, so it first takes in what that node
 * reads and enters the fan-outs and called Plays around it; the work is then the local engine's own.
 */
import { RoteError } from "../../../../runtime/base/errors.ts";
import { type Json, parseJson } from "../../../../runtime/base/json.ts";
import { onceEach } from "../../../../runtime/base/once.ts";
import { Body } from "../../../../runtime/engine/bodies/body.ts";
import { checkBodies } from "../../../../runtime/engine/bodies/syntax.ts";
import { finalStatus } from "../../../../runtime/engine/runs/final_status.ts";
import {
  type Expansion,
  type Inputs,
  noPast,
  PlayScope,
  type RunContext,
} from "../../../../runtime/engine/play_scope.ts";
import { offeredBy, resolveInputs } from "../../../../runtime/engine/inputs.ts";
import { unsealInputs } from "../../../../runtime/engine/secret_values.ts";
import { outputCheck } from "../../../../runtime/engine/output_check.ts";
import { PlayGraph } from "../../../../runtime/engine/play_graph.ts";
import { type PreparedPlay, stepAt } from "../../../../runtime/engine/prepare.ts";
import {
  initialState,
  type NodeState,
  type SchedulerEvent,
} from "../../../../runtime/engine/scheduler.ts";
import { Gateway } from "../../../../runtime/actions/call/gateway.ts";
import { startsProcesses } from "../../../../runtime/plays/format/play.ts";
import { prepareApproved, type WorkerConfig } from "./approval.ts";
import type { NodeResult } from "../node_result.ts";
import type {
  ActivityInput,
  AdmittedRun,
  NodeActivityInput,
  NodeSnapshot,
  PayloadRef,
  RunExecution,
  WorkflowNode,
} from "../messages.ts";
import { SessionRecord } from "./session_record.ts";
import { readResumedWork, readWorkflowRequest, type TemporalRunRequest } from "../request.ts";
import { TraitFinder } from "./node_traits.ts";

/** Warnings and logs for the client, which go along with the next result. */
class PendingMessages {
  #unsent = { warnings: [] as string[], log: "" };
  readonly warn = onceEach((message) => this.#unsent.warnings.push(message));

  log(text: string): void {
    this.#unsent.log += text;
  }

  take({ vault: { redactor } }: Gateway): Pick<NodeResult, "warnings" | "log"> {
    const unsent = this.#unsent;
    this.#unsent = { warnings: [], log: "" };
    return redactor.value(unsent);
  }
}

export class WorkerSession implements AsyncDisposable {
  readonly id = crypto.randomUUID();
  readonly #config: WorkerConfig;
  readonly #request: TemporalRunRequest;
  readonly #messages: PendingMessages;
  readonly #record: SessionRecord;
  readonly #frame: PlayScope;
  readonly #graph: PlayGraph;
  readonly #traits: TraitFinder;
  readonly #jobs: WorkflowNode[];
  readonly #entered = new Map<string, Promise<void>>();

  private constructor(
    prepared: PreparedPlay,
    { occasion, config, request, messages, inputs }: {
      occasion: RunExecution;
      config: WorkerConfig;
      request: TemporalRunRequest;
      messages: PendingMessages;
      inputs: Inputs & { words: string[] };
    },
  ) {
    this.#config = config;
    this.#request = request;
    this.#messages = messages;
    this.#record = new SessionRecord(occasion.id, {
      startedAt: new Date(occasion.startedAt),
      clock: new Date(request.clock ?? occasion.startedAt),
    });
    const earlier = occasion.past && readResumedWork(config.shared.unwrap(occasion.past));
    if (earlier) this.#record.restore(earlier.responses, earlier.tokens);
    const run: RunContext = {
      record: this.#record,
      past: earlier?.past ?? noPast(),
      state: initialState(),
      answers: { given: request.answers ?? {} },
      withheld: [],
      sandboxes: [],
      holders: new Set(),
      folder: request.folder,
      maxConcurrency: request.maxConcurrency,
      keepGoing: request.keepGoing,
      onLog: (text) => messages.log(text),
    };
    const { parameters, positionals, words } = inputs;
    const offered = offeredBy(prepared.setting.play, { given: request.values, parameters, words });
    this.#frame = new PlayScope(prepared, run, { prefix: "", parameters, positionals, offered });
    this.#graph = new PlayGraph(run);
    this.#traits = new TraitFinder(prepared);
    this.#jobs = this.#graph.nodes(this.#frame).map((spec) => this.#traits.nodeOf(spec));
  }

  /** Makes every check that a local run makes before its first step. */
  static async open(
    occasion: RunExecution,
    config: WorkerConfig,
    signal: AbortSignal,
  ): Promise<WorkerSession> {
    const messages = new PendingMessages();
    const warn = (message: string) => messages.warn(message);
    await using untilSafe = new AsyncDisposableStack();
    const gateway = untilSafe.use(await Gateway.open(config.home, { warn, signal }));
    try {
      const request = readWorkflowRequest(config.shared.unwrap(occasion.request));
      const { tokenBudget } = request;
      const prepared = await prepareApproved(occasion, config, {
        gateway,
        warn,
        signal,
        tokenBudget,
      });
      const { values: given, words, positionals } = request;
      await gateway.vault.sealer.requireKnown(given);
      const now = new Date(request.clock ?? occasion.startedAt);
      const inputs = await unsealInputs(prepared.setting, {
        ...resolveInputs(prepared.setting, { ...request, given, now }),
        ...positionals && { positionals },
        words,
      });
      const visit = new WorkerSession(prepared, { occasion, config, request, messages, inputs });
      untilSafe.move();
      return visit;
    } catch (error) {
      if (error instanceof Error) error.message = gateway.vault.redactor.text(error.message);
      throw error;
    }
  }

  /** Whether ending the session would lose a browser or a server's session. */
  get keepsState(): boolean {
    return Boolean(this.#traits.ofBody().isPinned);
  }

  async admit(): Promise<AdmittedRun> {
    const { play } = this.#frame;
    await checkBodies(this.#frame.prepared);
    if (startsProcesses(play)) await this.#frame.sandbox();
    return {
      site: this.#config.site,
      visit: this.id,
      jobs: this.#jobs,
      body: this.#traits.ofBody(),
    };
  }

  /** Does a node's round, with all the attempts that its step asks for. */
  async work(task: NodeActivityInput): Promise<{ event: SchedulerEvent; result: NodeResult }> {
    const { node, round } = task;
    this.#requireBrowser(task);
    await this.#receive(task.view);
    let event: SchedulerEvent;
    let attempt = 0;
    do event = await this.#graph.work({
      type: "start",
      node: { ...node, attempt: ++attempt },
      round,
    }); while (event.type === "failed" && event.retry);
    if (event.type === "begun") throw new Error("a node cannot begin a run");
    const since = round > 0 && this.#frame.run.past.expanded.get(node.path)!.startedAt;
    const handle = { ...event.handle as object, ...since && { duration: Date.now() - since } };
    const result = this.pack(node.path, handle);
    if (event.type !== "expanded") return { event: { ...event, node }, result };
    const nodes = event.nodes.map((spec) => this.#traits.nodeOf(spec));
    return { event: { ...event, node, nodes }, result };
  }

  async conclude({ view }: ActivityInput): Promise<NodeResult> {
    const frame = this.#frame;
    const { words, mode, checkOutput } = this.#request;
    await this.#receive(view);
    await this.#release();
    await using body = new Body(frame.setting, {
      ...frame.inputs,
      words,
      mode,
      onLog: frame.run.onLog,
    });
    const done = await body.run(frame);
    const { status, output, error } = finalStatus(
      frame,
      done,
      checkOutput && outputCheck(frame.play),
    );
    if (!error) frame.run.sandboxes.forEach((sandbox) => sandbox.clear());
    const failure = error &&
      { code: error.code, message: error.message, hint: error.hint, details: error.details };
    return { ...this.pack(""), ending: { status, output, error: failure } };
  }

  /** Packs all that the work at a path has produced, even if the work threw. */
  pack(path: string, handle?: Json): NodeResult {
    const site = this.#frame.run.sandboxes.length > 0 ? this.#config.site : undefined;
    return {
      ...this.#record.pack(path, handle),
      ...this.#messages.take(this.#frame.setting.gateway),
      site,
    };
  }

  redact(text: string): string {
    return this.#frame.setting.gateway.vault.redactor.text(text);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#release();
    await this.#frame.setting.gateway[Symbol.asyncDispose]();
  }

  async #release(): Promise<void> {
    await Promise.all([...this.#frame.run.holders].map((frame) => frame.release()));
  }

  #requireBrowser({ node, occasion }: NodeActivityInput): void {
    if (occasion.visit === this.id) return;
    if (stepAt(this.#frame.prepared, node.path).step.kind !== "browser") return;
    throw new RoteError("step_failed", "its browser is gone, since its worker was restarted");
  }

  async #receive(view: NodeSnapshot[]): Promise<void> {
    const { nodes } = this.#frame.run.state;
    for (const snapshot of view) {
      if (snapshot.status === "expanded" || snapshot.status === "running") {
        await this.#entered.getOrInsertComputed(snapshot.path, () => this.#enter(snapshot));
      } else {nodes[snapshot.path] ??= {
          ...snapshot,
          handle: this.#handleOf(snapshot),
        } as NodeState;}
    }
  }

  /** Expands a fan-out or a called Play again on this worker, with the list that it had the first time. */
  async #enter(snapshot: NodeSnapshot): Promise<void> {
    const { path } = snapshot;
    this.#frame.run.past.expanded.set(path, this.#handleOf(snapshot) as Expansion);
    const event = await this.#graph.work({ type: "start", node: { path, attempt: 1 }, round: 0 });
    this.#record.forgetWorkAt(path);
    if (event.type === "expanded") return;
    throw new RoteError("step_failed", `${path.slice(1)} goes differently on another worker`);
  }

  #handleOf({ handle }: NodeSnapshot): Json {
    if (handle === null) return null;
    const result = parseJson(
      this.#config.shared.unwrap(handle as PayloadRef),
    ) as unknown as NodeResult;
    return this.#record.unpack(result);
  }
}
