/** Turns a Play's steps into the scheduler's nodes, and does the work of each node. */
import { RoteError } from "../base/errors.ts";
import { mapValues, stringifyJson } from "../base/json.ts";
import { REDACTION_MARK } from "../query/sealed_marks.ts";
import type { Step } from "../plays/format/play.ts";
import { answerCheckOf } from "./answers/mod.ts";
import { stepInput } from "./answers/step_input.ts";
import { type AttemptResult, Attempts } from "./control/attempts.ts";
import { DEFAULT_CONCURRENCY, failureFrom, itemFailed, loopLock } from "./control/loop.ts";
import type { NodeRunner } from "./drive.ts";
import { FanOut } from "./steps/fan_out.ts";
import {
  type Expansion,
  HeldBack,
  type NodeFailure,
  type NodeSuccess,
  type PlayScope,
  ReadsWithheld,
  type RunContext,
} from "./play_scope.ts";
import type { Lock, NodeId, NodeSpec, SchedulerEvent, StartCommand } from "./scheduler.ts";
import type { StepScope, WorkKind } from "./step_kind.ts";

/** A node's place in its Play, and what its work has come to so far. */
interface Work {
  frame: PlayScope;
  step: Step;
  item?: number;
  /** For a fan-out, and for each of its items. */
  fanOut?: FanOut;
  called?: { frame: PlayScope; expansion: Expansion };
  attempts?: Attempts;
  /** In a rehearsal, it comes after a write that was withheld. */
  follows?: boolean;
}

export class PlayGraph implements NodeRunner {
  readonly #run: RunContext;
  readonly #onEvent: ((event: SchedulerEvent) => void) | undefined;
  readonly #work = new Map<string, Work>();
  readonly #writing = new Set<Promise<unknown>>();

  constructor(run: RunContext, onEvent?: (event: SchedulerEvent) => void) {
    this.#run = run;
    this.#onEvent = onEvent;
  }

  nodes(frame: PlayScope, follows?: boolean): NodeSpec[] {
    return frame.play.steps.map((step) => ({
      ...this.#add({ frame, step, follows }, step.needs.map((need) => frame.pathOf(need))),
      ...step.after && { after: step.after.map((other) => frame.pathOf(other)) },
    }));
  }

  journal(event: SchedulerEvent): void {
    this.#run.record.append(event);
    this.#onEvent?.(event);
  }

  async work({ node, round }: StartCommand): Promise<SchedulerEvent> {
    const kept = this.#run.past.completed.get(node.path);
    const work = this.#work.get(node.path)!;
    const { frame, step } = work;
    work.follows ||= frame.setting.rehearse && step.needs
      .some((need) => (frame.node(need).handle as NodeSuccess | null)?.follows);
    const startedAt = work.fanOut && work.item === undefined
      ? work.fanOut.expansion.startedAt
      : work.attempts?.startedAt ?? work.called?.expansion.startedAt ?? Date.now();
    try {
      if (await frame.stopAtStart()) throw new HeldBack();
      // A restored answer is checked again, since the Play may have been edited before the resume.
      if (kept) return await this.#completed(node, { ...kept, restored: true }, work);
      return await (round === 0 ? this.#begin(work, node) : this.#end(work, node));
    } catch (error) {
      if (error instanceof HeldBack) return { type: "blocked", node, handle: null };
      const duration = Date.now() - startedAt;
      const withheld = this.#withheldFor(error, work, node);
      if (withheld !== undefined) return completed(node, { duration, withheld }, work);
      if (!(error instanceof RoteError)) throw error;
      const handle = toNodeFailure(error, frame, duration);
      if (error.code === "not_demonstrated") {
        this.#run.isStopped = true;
        return { type: "failed", node, handle, stops: true };
      }
      // A question ends no loop, so that all its items are asked about at once.
      if (work.item === undefined || error.code === "answer_needed") {
        return { type: "failed", node, handle };
      }
      const { keepGoing } = this.#run;
      return itemFailed(node, handle, { loop: frame.pathOf(step.name), keepGoing });
    }
  }

  /** Waits until the writes that are under way have their answers on record. */
  async writesEnded(): Promise<void> {
    await Promise.allSettled(this.#writing);
  }

  async #begin(work: Work, node: NodeId): Promise<SchedulerEvent> {
    const { frame, step, item } = work;
    const answers = await answerCheckOf(frame.prepared);
    const isFirst = item === undefined && node.attempt === 1;
    if (step.condition && isFirst) {
      const { holds } = await import("./control/conditions.ts");
      const handle = { reason: "condition_false" };
      const scope = answers?.checking(frame) ?? frame.scope();
      if (!await holds(step.condition, scope)) return { type: "skipped", node, handle };
    }
    if (isFirst) answers?.beforeWork(step, frame);
    if (step.forEach && item === undefined) return this.#fanOut(work, node);
    const scope = scopeOf(work, item === undefined ? [] : answers?.fieldsOf(step));
    if (step.kind === "play") {
      const { enterPlay } = await import("./steps/called_play.ts");
      const called = work.called = await enterPlay(frame, { step, path: node.path, scope });
      const nodes = this.nodes(called.frame, work.follows);
      return { type: "expanded", node, nodes, handle: called.expansion };
    }
    const attempts = work.attempts ??= new Attempts({
      // After a withheld write the awaited change cannot come, so there is no retry or polling.
      ...!work.follows && { retry: step.retry, until: step.until },
      signal: frame.setting.signal,
      payloadOf: (response) => this.#run.record.payload(response),
      inputOf: (response) => stepInput(step, { response }, this.#run.record),
      longer: "until.timeout_ms gives it longer",
    });
    const verdict = await this.#attempt(work, node.path, scope).catch((error) => {
      // If `until` timed out, the field that it waited for may have been renamed, which is drift.
      const last = step.until && error.code === "step_failed" && error.details.response_id;
      if (last) answers?.arrived(step, last, frame);
      throw error;
    });
    if ("response" in verdict) answers?.arrived(step, verdict.response, frame);
    const duration = Date.now() - attempts.startedAt;
    if ("again" in verdict) {
      const handle = toNodeFailure(verdict.again, frame, duration);
      return { type: "failed", node, handle, retry: true };
    }
    const warning = "response" in verdict ? this.#run.record.warning(verdict.response) : undefined;
    return this.#completed(node, { duration, ...verdict, ...warning && { warning } }, work);
  }

  /** Throws if the answer breaks an expectation. Those of a fan-out wait for all its items. */
  async #completed(node: NodeId, handle: NodeSuccess, work: Work): Promise<SchedulerEvent> {
    const { frame, step: { name, expect }, item } = work;
    if (!expect || item !== undefined || "withheld" in handle) return completed(node, handle, work);
    const { stopFor } = await import("./control/expect.ts");
    const stop = await stopFor(expect, frame, {
      step: name,
      input: frame.payloadOf(handle),
      about: stepInput(work.step, handle, this.#run.record),
    });
    if (!stop) return completed(node, handle, work);
    if ("response" in handle) stop.details.response_id = handle.response;
    throw stop;
  }

  async #attempt(
    { frame, step, attempts }: Work,
    path: string,
    scope: StepScope,
  ): Promise<AttemptResult | { withheld: string }> {
    const ready = frame.prepared.kinds.get(step.kind as WorkKind)!;
    const site = frame.stepContext(path);
    const answers = await answerCheckOf(frame.prepared);
    const journal = answers?.replies.watching(site.journal) ?? site.journal;
    const attempt = { ...site, scope, journal };
    const writes = ready.writeOf(step) !== undefined;
    const saved = attempts!.isFirst ? this.#run.past.saved.get(path) : undefined;
    if (this.#run.isStopped && (writes || step.kind === "ask")) throw new HeldBack();
    if (frame.setting.rehearse && writes) {
      const request = await ready.rehearse(step, attempt);
      this.#run.withheld.push({ step: path.slice(1), request });
      return { withheld: "it writes" };
    }
    return await attempts!.next(async () => {
      if (saved && (saved.write || step.kind === "ask")) return saved.response;
      // The pause before a retry may have outlasted an expectation.
      if (writes && this.#run.isStopped) throw new HeldBack();
      const executing = ready.execute(step, attempt);
      if (writes) this.#writing.add(executing);
      return await executing.finally(() => this.#writing.delete(executing));
    }, scope);
  }

  async #end(work: Work, node: NodeId): Promise<SchedulerEvent> {
    const { frame, step } = work;
    const answers = await answerCheckOf(frame.prepared);
    if (!work.called) {
      const all = work.fanOut!.gather();
      if ("items" in all) answers?.gathered(step, all.items, frame);
      return this.#completed(node, all, work);
    }
    const { leavePlay } = await import("./steps/called_play.ts");
    const left = await leavePlay(work.called.frame, work.called.expansion);
    if ("response" in left) answers?.arrived(step, left.response, frame);
    return this.#completed(node, left, work);
  }

  async #fanOut(work: Work, node: NodeId): Promise<SchedulerEvent> {
    const fanOut = work.fanOut = await FanOut.open(work.frame, work.step);
    const limit = work.step.forEach!.concurrency ?? this.#run.maxConcurrency ?? DEFAULT_CONCURRENCY;
    const lock = loopLock(node.path, limit);
    const nodeOf = (item: number) => this.#add({ ...work, item }, [], [lock]);
    const nodes = Array.from({ length: fanOut.size }, (_, item) => nodeOf(item));
    return { type: "expanded", node, nodes, handle: fanOut.expansion };
  }

  #add(work: Work, needs: string[], own: Lock[] = []): NodeSpec {
    const path = work.frame.pathOf(work.step.name, work.item);
    const limit = this.#run.maxConcurrency;
    const locks = limit === undefined ? own : [...own, { name: "run", limit }];
    this.#work.set(path, work);
    return locks.length > 0 ? { path, needs, locks } : { path, needs };
  }

  /** A rehearsal cannot do a step that depends on what it withheld, and that is no failure. */
  #withheldFor(error: unknown, { frame, step, follows }: Work, node: NodeId): string | undefined {
    if (error instanceof ReadsWithheld) {
      const write = step.kind === "play"
        ? `the Play ${step.play}`
        : frame.prepared.kinds.get(step.kind as WorkKind)!.writeOf(step);
      const request = `${write}, depending on the answer to ${error.message}`;
      if (write !== undefined) this.#run.withheld.push({ step: node.path.slice(1), request });
      return `it reads ${error.message}`;
    }
    if (!follows || !(error instanceof RoteError)) return undefined;
    if (error.exitStatus !== 1 && error.code !== "not_demonstrated") return undefined;
    return `without the writes before it, ${toNodeFailure(error, frame, 0).message}`;
  }
}

function completed(node: NodeId, handle: NodeSuccess, { follows }: Work): SchedulerEvent {
  const isAfterWrite = follows || "withheld" in handle;
  return { type: "completed", node, handle: isAfterWrite ? { ...handle, follows: true } : handle };
}

function toNodeFailure(error: RoteError, frame: PlayScope, duration: number): NodeFailure {
  const message = frame.setting.gateway.vault.redactor.text(error.message);
  return { ...failureFrom(error, duration), message };
}

/**
 * The scope of a step's references. `expected` are the fields that items should have: even if no
 * item has one, its `$name` must not be sent as text.
 */
function scopeOf({ frame, item, fanOut }: Work, expected: string[] = []): StepScope {
  const values = item === undefined ? {} : fanOut!.variablesOf(item);
  const scope = frame.scope(mapValues(values, (value) => stringifyJson(value)));
  const parameters = frame.play.parameters.map(({ name }) => name);
  const names = [...parameters, ...fanOut?.fields ?? [], ...expected];
  function variable(name: string): string {
    const value = scope.variable(name);
    if (!Object.hasOwn(values, name) || !value.includes(REDACTION_MARK)) return value;
    throw new RoteError("step_failed", `$${name} holds a secret that was redacted`);
  }
  return { ...scope, variable, unset: new Set(names.filter((name) => !scope.hasVariable(name))) };
}
