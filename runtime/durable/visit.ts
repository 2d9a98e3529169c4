/**
 * One worker's part in one run. Any worker may be given any node, so it first takes in what that node
 * reads and enters the fan-outs and called Plays around it; the work is then the local engine's own.
 */
import { RoteError } from "../base/errors.ts";
import { type Json, parseJson } from "../base/json.ts";
import { onceEach } from "../base/once.ts";
import { Body } from "../engine/bodies/body.ts";
import { checkBodies } from "../engine/bodies/syntax.ts";
import { finalStatus } from "../engine/runs/final_status.ts";
import {
  type Expansion,
  type Inputs,
  noPast,
  PlayScope,
  type RunContext,
} from "../engine/play_scope.ts";
import { offeredBy, resolveInputs } from "../engine/inputs.ts";
import { unsealInputs } from "../engine/secret_values.ts";
import { outputCheck } from "../engine/output_check.ts";
import { PlayGraph } from "../engine/play_graph.ts";
import { type PreparedPlay, stepAt } from "../engine/prepare.ts";
import { type Event, initialState, type NodeState } from "../engine/scheduler.ts";
import { Gateway } from "../actions/call/gateway.ts";
import { startsProcesses } from "../plays/format/play.ts";
import { admitOrder, type Station } from "./admission.ts";
import type { Cargo } from "./cargo.ts";
import type { Admission, Job, NodeTask, Occasion, Parcel, Sight, Task } from "./messages.ts";
import { PassingRecord } from "./passing_record.ts";
import { readEarlier, readRequest, type Request } from "./request.ts";
import { TraitFinder } from "./traits.ts";

/** What a run has to tell its client, which goes along with the next cargo. */
class Mail {
  #unsent = { warnings: [] as string[], log: "" };
  readonly warn = onceEach((message) => this.#unsent.warnings.push(message));

  log(text: string): void {
    this.#unsent.log += text;
  }

  take({ vault: { redactor } }: Gateway): Pick<Cargo, "warnings" | "log"> {
    const unsent = this.#unsent;
    this.#unsent = { warnings: [], log: "" };
    return redactor.value(unsent);
  }
}

export class Visit implements AsyncDisposable {
  readonly id = crypto.randomUUID();
  readonly #station: Station;
  readonly #request: Request;
  readonly #mail: Mail;
  readonly #record: PassingRecord;
  readonly #frame: PlayScope;
  readonly #graph: PlayGraph;
  readonly #traits: TraitFinder;
  readonly #jobs: Job[];
  readonly #entered = new Map<string, Promise<void>>();

  private constructor(
    prepared: PreparedPlay,
    { occasion, station, request, mail, inputs }: {
      occasion: Occasion;
      station: Station;
      request: Request;
      mail: Mail;
      inputs: Inputs & { words: string[] };
    },
  ) {
    this.#station = station;
    this.#request = request;
    this.#mail = mail;
    this.#record = new PassingRecord(occasion.id, new Date(occasion.startedAt));
    const earlier = occasion.past && readEarlier(station.shared.unwrap(occasion.past));
    if (earlier) this.#record.restore(earlier.responses, earlier.tokens);
    const run: RunContext = {
      record: this.#record,
      past: earlier?.past ?? noPast(),
      state: initialState(),
      withheld: [],
      sandboxes: [],
      holders: new Set(),
      folder: request.folder,
      maxConcurrency: request.maxConcurrency,
      keepGoing: request.keepGoing,
      onLog: (text) => mail.log(text),
    };
    const { parameters, positionals, words } = inputs;
    const offered = offeredBy(prepared.setting.play, { given: request.values, parameters, words });
    this.#frame = new PlayScope(prepared, run, { prefix: "", parameters, positionals, offered });
    this.#graph = new PlayGraph(run);
    this.#traits = new TraitFinder(prepared);
    this.#jobs = this.#graph.nodes(this.#frame).map((spec) => this.#traits.jobOf(spec));
  }

  /** Makes every check that a local run makes before its first step. */
  static async open(occasion: Occasion, station: Station, signal: AbortSignal): Promise<Visit> {
    const mail = new Mail();
    const warn = (message: string) => mail.warn(message);
    await using untilSafe = new AsyncDisposableStack();
    const gateway = untilSafe.use(await Gateway.open(station.home, { warn, signal }));
    try {
      const request = readRequest(station.shared.unwrap(occasion.request));
      const { tokenBudget } = request;
      const prepared = await admitOrder(occasion, station, { gateway, warn, signal, tokenBudget });
      const { values: given, words, positionals } = request;
      await gateway.vault.sealer.requireKnown(given);
      const now = new Date(occasion.startedAt);
      const inputs = await unsealInputs(prepared.setting, {
        ...resolveInputs(prepared.setting, { ...request, given, now }),
        ...positionals && { positionals },
        words,
      });
      const visit = new Visit(prepared, { occasion, station, request, mail, inputs });
      untilSafe.move();
      return visit;
    } catch (error) {
      if (error instanceof Error) error.message = gateway.vault.redactor.text(error.message);
      throw error;
    }
  }

  /** Whether to end it would lose a browser or a server's session. */
  get keepsState(): boolean {
    return Boolean(this.#traits.ofBody().isPinned);
  }

  async admit(): Promise<Admission> {
    const { play } = this.#frame;
    await checkBodies(this.#frame.prepared);
    if (startsProcesses(play)) await this.#frame.sandbox();
    return {
      site: this.#station.site,
      visit: this.id,
      jobs: this.#jobs,
      body: this.#traits.ofBody(),
    };
  }

  /** Does a node's round, with all the attempts that its step asks for. The handle is its cargo. */
  async work(task: NodeTask): Promise<{ event: Event; cargo: Cargo }> {
    const { node, round } = task;
    this.#requireBrowser(task);
    await this.#see(task.view);
    let event: Event;
    let attempt = 0;
    do event = await this.#graph.work({
      type: "start",
      node: { ...node, attempt: ++attempt },
      round,
    }); while (event.type === "failed" && event.retry);
    if (event.type === "begun") throw new Error("a node cannot begin a run");
    const since = round > 0 && this.#frame.run.past.expanded.get(node.path)!.startedAt;
    const handle = { ...event.handle as object, ...since && { duration: Date.now() - since } };
    const cargo = this.load(node.path, handle);
    if (event.type !== "expanded") return { event: { ...event, node }, cargo };
    const nodes = event.nodes.map((spec) => this.#traits.jobOf(spec));
    return { event: { ...event, node, nodes }, cargo };
  }

  async conclude({ view }: Task): Promise<Cargo> {
    const frame = this.#frame;
    const { words, mode, checkOutput } = this.#request;
    await this.#see(view);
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
    return { ...this.load(""), ending: { status, output, error: failure } };
  }

  /** All that has come of the work at a path, even if that has thrown. */
  load(path: string, handle?: Json): Cargo {
    const site = this.#frame.run.sandboxes.length > 0 ? this.#station.site : undefined;
    return {
      ...this.#record.load(path, handle),
      ...this.#mail.take(this.#frame.setting.gateway),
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

  #requireBrowser({ node, occasion }: NodeTask): void {
    if (occasion.visit === this.id) return;
    if (stepAt(this.#frame.prepared, node.path).step.kind !== "browser") return;
    throw new RoteError("step_failed", "its browser is gone, since its worker was restarted");
  }

  async #see(view: Sight[]): Promise<void> {
    const { nodes } = this.#frame.run.state;
    for (const sight of view) {
      if (sight.status === "expanded" || sight.status === "running") {
        await this.#entered.getOrInsertComputed(sight.path, () => this.#enter(sight));
      } else nodes[sight.path] ??= { ...sight, handle: this.#handleOf(sight) } as NodeState;
    }
  }

  /** To expand a node has no effect, and it keeps the list that it had the first time. */
  async #enter(sight: Sight): Promise<void> {
    const { path } = sight;
    this.#frame.run.past.expanded.set(path, this.#handleOf(sight) as Expansion);
    const event = await this.#graph.work({ type: "start", node: { path, attempt: 1 }, round: 0 });
    this.#record.forgetWorkAt(path);
    if (event.type === "expanded") return;
    throw new RoteError("step_failed", `${path.slice(1)} goes differently on another worker`);
  }

  #handleOf({ handle }: Sight): Json {
    if (handle === null) return null;
    const cargo = parseJson(this.#station.shared.unwrap(handle as Parcel)) as unknown as Cargo;
    return this.#record.unload(cargo);
  }
}
