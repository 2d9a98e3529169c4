/** A workspace as the journal of a run: each step is an `@N`, like work that was recorded by hand. */
import type { CallTarget } from "../../actions/call/target.ts";
import { operationSnapshot, recordHeadOf } from "../../actions/call/workspace_call.ts";
import { RoteError } from "../../base/errors.ts";
import {
  asText,
  type JsonObject,
  mapScalars,
  mapValues,
  own,
  stringifyJson,
} from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import { AdapterAccess } from "../../engine/adapter_access.ts";
import { headsOf, type StepAnswer } from "../../engine/answers/step_input.ts";
import type { NodeFailure, PlayScope } from "../../engine/play_scope.ts";
import { findRun } from "../../engine/runs/history.ts";
import { stepReport } from "../../engine/runs/step_reports.ts";
import type { StepScope, WorkKind } from "../../engine/step_kind.ts";
import { playRecordHead } from "../../engine/workspace_run.ts";
import type { Step } from "../../plays/format/play.ts";
import { edgesOf } from "../../query/edges.ts";
import { iterationItems, queryList, variablesOf } from "../../query/iteration.ts";
import { EXPRESSION } from "../../query/references.ts";
import { enclose } from "../../query/syntax.ts";
import { isResponseNumber } from "../../workspace/scope.ts";
import type {
  CallRecord,
  CommandReads,
  ProcessTemplate,
  ResponseRecord,
  VariableBinding,
} from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { sentBy } from "../fixtures/sent.ts";
import { type NumberedStep, numberSteps } from "./numbered_steps.ts";

const SETTLED = ["completed", "failed", "blocked", "skipped"];

/** How a step has ended, or that it has yet to. */
interface StepEnding
  extends Pick<CallRecord, "problem" | "outcomeUnknown" | "write" | "isUnfinished" | "http"> {
  payload: string;
  /** What it sent: once, once for each item, or not at all. */
  sent: JsonObject[];
  wasSkipped?: boolean;
}

export class WorkspaceJournal {
  readonly steps: NumberedStep[];
  readonly #workspace: Workspace;
  readonly #play: PlayScope;
  /** Those of the parameters, with a mark for each credential. */
  readonly #values: JsonObject;
  readonly #targets = new Map<Step, CallTarget>();
  readonly #unsettled = new Set<NumberedStep>();
  /** The variables that hold those values. */
  #inputs: VariableBinding[] = [];

  static async open(workspace: Workspace, play: PlayScope, values: JsonObject) {
    const journal = new WorkspaceJournal(workspace, play, values);
    const calls = play.play.steps.filter((step) => step.kind === "adapter");
    const found = await new AdapterAccess({ ...play.setting, offline: true }).verify(calls);
    found.forEach((target, at) => journal.#targets.set(calls[at]!, target));
    return journal;
  }

  private constructor(workspace: Workspace, play: PlayScope, values: JsonObject) {
    this.steps = numberSteps(play.play);
    this.#workspace = workspace;
    this.#play = play;
    this.#values = values;
  }

  /**
   * Gives every step its number before the first one starts. Steps that run side by side then have
   * the same numbers each time, and a write is on record even if this process is killed.
   */
  begin(): void {
    const { responses, bindings } = this.#workspace.trace();
    if (!bindings.some(({ input }) => input)) {
      this.#workspace.bindInputs(mapValues(this.#values, (value) => stringifyJson(value)));
    }
    this.#inputs = this.#workspace.trace().bindings.filter(({ input }) => input);
    for (const numbered of this.steps) {
      const { id, step } = numbered;
      const isRestored = this.#play.run.past.completed.has(this.#play.pathOf(step.name));
      if (isRestored && responses.find((one) => one.id === id)?.status === "completed") continue;
      this.#unsettled.add(numbered);
      const write = this.#mayWrite(step);
      const open = { payload: "null", sent: [], problem: "no end", write, outcomeUnknown: write };
      this.#store(numbered, { ...open, isUnfinished: true });
    }
  }

  /** Stores the steps that have settled since the last time, and once the run `isOver` the rest. */
  async update({ isOver = false } = {}): Promise<void> {
    for (const numbered of this.#unsettled) {
      const node = this.#play.node(numbered.step.name);
      if (!node || !(isOver || SETTLED.includes(node.status))) continue;
      this.#unsettled.delete(numbered);
      this.#store(numbered, await this.#endingOf(numbered.step));
    }
  }

  /** The step with this machine's name for its adapter, or the path of a Play that it finds beside it. */
  localStep(step: Step): Step {
    if (step.kind === "play") return { ...step, play: this.#calledHead(step).target };
    if (step.kind !== "adapter") return step;
    const { adapter, operation } = this.#targets.get(step)!;
    return { ...step, adapter: adapter.id, operation: operation.name };
  }

  async #endingOf(step: Step): Promise<StepEnding> {
    const { run: { record, state } } = this.#play;
    const node = this.#play.node(step.name);
    const actions = () =>
      findRun(this.#workspace.home, record.id).responses()
        .filter((one) => one.write && `${one.node}/`.startsWith(`${node.path}/`));
    const write = this.#mayWrite(step) || (step.kind === "play" && actions().length > 0);
    if (node.status === "skipped") return { payload: "null", sent: [], write, wasSkipped: true };
    if (node.status === "completed") {
      const http = headsOf(node.handle as StepAnswer, record);
      return { payload: this.#play.body(step.name), sent: await this.#sent(step), write, http };
    }
    const { message = "an interruption" } = stepReport(node, state);
    const answer = node.status === "failed" && (node.handle as NodeFailure).details?.response_id;
    return {
      payload: answer ? record.payload(answer as number) : "null",
      http: answer && !step.forEach ? record.http(answer as number) : undefined,
      sent: [],
      write,
      problem: clip(oneLine(node.status === "blocked" ? `no start: ${message}` : message), 200),
      isUnfinished: !answer,
      // A list of writes that was done in part must not be passed over as a plain failure.
      outcomeUnknown: actions().some(({ outcomeUnknown, problem }) => outcomeUnknown || !problem),
    };
  }

  /** Works it out again with the marks of credentials, which the run itself has in clear. */
  async #sent(step: Step): Promise<JsonObject[]> {
    const { play } = this.#play;
    const scopeOf = (item: JsonObject, fields: string[] = []): StepScope => {
      const scope = this.#play.scope(mapValues(item, (value) => stringifyJson(value)));
      const names = [...play.parameters.map(({ name }) => name), ...fields];
      return {
        ...scope,
        variable: (name) =>
          Object.hasOwn(this.#values, name)
            ? stringifyJson(this.#values[name])
            : scope.variable(name),
        unset: new Set(names.filter((name) => !scope.hasVariable(name))),
      };
    };
    try {
      if (!step.forEach) return [await sentBy(step, scopeOf({}), play)];
      const { source, query } = step.forEach;
      const about = { scope: scopeOf({}), label: query, source };
      const list = await queryList(this.#play.input(source), query, about);
      const { values, fields } = iterationItems(list);
      const sent: JsonObject[] = [];
      for (const [at, item] of values.entries()) {
        sent.push(await sentBy(step, scopeOf(variablesOf(item, at), fields), play));
      }
      return sent;
    } catch (error) {
      // A query that computes with a credential cannot run on its mark.
      if (error instanceof RoteError) return [];
      throw error;
    }
  }

  #mayWrite(step: Step): boolean {
    const { called, kinds } = this.#play.prepared;
    return step.kind === "play"
      ? called.get(step.name)!.needs.some(({ effects }) => effects.length > 0)
      : kinds.get(step.kind as WorkKind)!.writeOf(step) !== undefined;
  }

  #store(numbered: NumberedStep, ending: StepEnding): void {
    const { id, step } = numbered;
    const { redactor } = this.#play.setting.gateway.vault;
    const sent = redactor.value(ending.sent);
    const target = this.#targets.get(step);
    const snapshots = target ? [operationSnapshot(target)] : [];
    const record = this.#recordOf(numbered, { ...ending, sent });
    this.#workspace.record(record, ending.payload, { id, snapshots });
  }

  #recordOf(numbered: NumberedStep, ending: StepEnding): ResponseRecord {
    const { step, template, rule } = numbered;
    const { payload, sent, write, problem, outcomeUnknown, wasSkipped } = ending;
    const isRuled = rule !== undefined || wasSkipped;
    const common = {
      status: problem ? "failed" : "completed",
      write,
      problem,
      outcomeUnknown: outcomeUnknown || undefined,
      isUnfinished: ending.isUnfinished || undefined,
      template,
      arguments: step.forEach ? {} : sent[0] ?? {},
      reads: this.#readsOf(numbered),
      ...isRuled && { rule: { ...rule, held: !wasSkipped }, each: sent },
    } as const;
    switch (step.kind) {
      case "adapter": {
        const head = recordHeadOf(this.#targets.get(step)!, problem);
        return {
          ...head,
          ...common,
          paging: step.paging,
          okStatus: step.okStatus,
          http: ending.http,
        };
      }
      case "play":
        return { ...this.#calledHead(step), ...common, run: this.#play.run.record.id };
      case "browser": {
        const { op, precondition, profile } = step;
        const to = op === "extract" ? undefined : JSON.parse(payload)?.url;
        const session = this.#play.run.record.id;
        const state = { session, precondition, profile, to, ...this.#play.play.browser };
        return { kind: "browser", op, ...state, ...common };
      }
      case "process.exec": {
        const { secrets, okExit, timeoutMs, plainOutput } = step;
        const { cwd = "", ...parts } = mapScalars(template, (one) => asText(one)) as JsonObject;
        const { arguments: _arguments, ...rest } = common;
        return {
          kind: "process",
          ...rest,
          template: { ...parts, secrets, okExit, timeoutMs, plainOutput } as ProcessTemplate,
          argv: (sent[0] ?? parts).argv as string[],
          sent: sent[0],
          cwd: cwd as string,
          // What its process may reach is in the permissions of the Play.
          allowed: { read: [], write: [], env: [], net: false },
        };
      }
      default:
        return { kind: "step", type: step.kind, ...common };
    }
  }

  #calledHead({ name }: Step) {
    return playRecordHead(this.#workspace.home, this.#play.prepared.called.get(name)!.setting.play);
  }

  #readsOf({ template, rule = {} }: NumberedStep): CommandReads {
    const queries = [rule.forEach, rule.condition, rule.until && { ...rule.until, response: 0 }]
      .flatMap((part) => part ? enclose(`@${part.response || EXPRESSION}{`, part.query, "}") : []);
    const selections: CommandReads["selections"] = [];
    const { variables, queryVariables } = edgesOf([template, queries], {
      hasVariable: (name) => own(this.#values, name) !== undefined,
      hasSource(source, _following, query) {
        if (query === undefined || !isResponseNumber(source)) return source === EXPRESSION;
        selections.push({ response: Number(source), typed: query, query });
        return true;
      },
    });
    const read = this.#inputs.filter(({ name }) => variables.has(name) || queryVariables.has(name));
    return { variables: Object.fromEntries(read.map(({ name, id }) => [name, id])), selections };
  }
}
