/** Copies the requests of a run into a workspace, as if each had been made there by hand. Nothing is sent. */
import { isWrite } from "../../actions/browser/messages.ts";
import { statusFailedBy } from "../../actions/call/http_head.ts";
import {
  localFilesOf,
  operationSnapshot,
  recordHeadOf,
  unpinned,
} from "../../actions/call/workspace_call.ts";
import {
  filterValues,
  isObject,
  type JsonObject,
  mapValues,
  objectAt,
  parseArgumentJson,
  stringifyJson,
} from "../../base/json.ts";
import { clip, oneLine, plural } from "../../base/text.ts";
import { AdapterAccess } from "../../engine/adapter_access.ts";
import { type NodeFailure, noPast, PlayScope, type RunContext } from "../../engine/play_scope.ts";
import { outlinePlay, type PlayOutline, type PreparedPlay } from "../../engine/prepare.ts";
import type { Run } from "../../engine/run_play.ts";
import { findRun, type PastRun } from "../../engine/runs/history.ts";
import { RunRecord } from "../../engine/runs/record.ts";
import type { ResponseNote } from "../../engine/runs/store.ts";
import type { RunSetting, StepScope } from "../../engine/step_kind.ts";
import { playRecordHead } from "../../engine/workspace_run.ts";
import type { AdapterStep, BrowserStep, Step } from "../../plays/format/play.ts";
import { iterationItems, variablesOf } from "../../query/iteration.ts";
import { REDACTION_MARK } from "../../query/sealed_marks.ts";
import { responseFlags, responseSubject } from "../../workspace/descriptions.ts";
import type { BrowserRecord, OperationSnapshot, ResponseRecord } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { sentBy } from "../fixtures/sent.ts";
import { numberSteps } from "../replay/numbered_steps.ts";
import { ProcessRecords } from "./process_records.ts";
import { STOP_NOTE } from "./stop_note.ts";

/** More items of one step than this share a line. */
const MOST_LISTED = 3;
const REQUESTS = ["call", "process", "browser", "agent", "assumed"];

type Note = ResponseNote & { id: number };

/** One step of a Play, or one item of it. */
interface Turn {
  frame: PlayScope;
  step: Step;
  path: string;
  scope: StepScope;
}

/**
 * The run's inputs become variables, unless the workspace has them. `lines` say what each `@N` is.
 * `stoppedIn` names the called Play whose expectation broke, if it was not the run's own.
 */
export async function copyRun(
  setting: RunSetting,
  run: Pick<Run, "id" | "state">,
  workspace: Workspace,
): Promise<{ lines: string[]; stoppedIn?: string }> {
  const { home } = workspace;
  const past = findRun(home, run.id);
  // A secret of the vault's is redacted in the record, and no variable may hold one.
  const values = mapValues(past.parameters, (value) => stringifyJson(value));
  workspace.bind(
    filterValues(
      values,
      (text, name) => !text.includes(REDACTION_MARK) && !workspace.binding(name),
    ),
  );
  using record = RunRecord.reopen(home, past.row);
  const context: RunContext = {
    ...{ record, state: run.state, past: noPast(), folder: past.given.folder ?? "/" },
    ...{ withheld: [], sandboxes: [], holders: new Set(), answers: { given: {} }, onLog() {} },
  };
  const outline = await outlinePlay({ ...setting, offline: true, warn() {} });
  const copier = new RunCopier(past, context, workspace);
  await copier.copyPlay(outline, { prefix: "", parameters: past.parameters });
  const { responses, bindings } = workspace.trace();
  const { lines, stoppedIn, writesLeft } = copier;
  STOP_NOTE.write(workspace, {
    run: run.id,
    responses: responses.length,
    bindings: bindings.length,
    writesLeft,
  });
  return { lines, stoppedIn };
}

class RunCopier {
  readonly lines: string[] = [];
  stoppedIn: string | undefined;
  writesLeft = false;
  readonly #notes: Map<string, Note[]>;
  readonly #processes = new Map<string, ProcessRecords>();
  /** The last browser action that led to a page. */
  #page: { id: number; to?: string } | undefined;

  constructor(
    private readonly past: PastRun,
    private readonly context: RunContext,
    private readonly workspace: Workspace,
  ) {
    this.#notes = Map.groupBy(past.responses(), ({ node }) => node);
  }

  /** Steps go in the order that they are written, and items in that of their list, whichever ended first. */
  async copyPlay(outline: PlayOutline, inputs: { prefix: string; parameters: JsonObject }) {
    const frame = new PlayScope(asPrepared(outline), this.context, { ...inputs, positionals: [] });
    for (const { step } of numberSteps(frame.play)) {
      // A called Play that stopped before its first step has no nodes.
      const status = frame.node(step.name)?.status;
      const ids: number[] = [];
      const turns = this.#turnsOf(frame, step);
      for (const turn of turns) ids.push(...await this.#copyTurn(turn));
      this.lines.push(...describe(this.workspace, ids));
      const isOver = ["completed", "skipped"].includes(status) ||
        (ids.length > 0 && ids.length >= turns.length);
      this.writesLeft ||= !isOver && mayWrite(step, frame.prepared);
    }
  }

  #turnsOf(frame: PlayScope, step: Step): Turn[] {
    const turnOf = (item: JsonObject, fields: string[], at?: number): Turn => {
      const scope = frame.scope(mapValues(item, (value) => stringifyJson(value)));
      const names = [...frame.play.parameters.map(({ name }) => name), ...fields];
      const unset = new Set(names.filter((name) => !scope.hasVariable(name)));
      return { frame, step, path: frame.pathOf(step.name, at), scope: { ...scope, unset } };
    };
    if (!step.forEach) return [turnOf({}, [])];
    const { values, fields } = iterationItems(this.#saved(frame.pathOf(step.name), "list") ?? "[]");
    return values.map((item, at) => turnOf(variablesOf(item, at), fields, at));
  }

  /** Of several attempts, the last one counts, and any that may have written. */
  async #copyTurn(turn: Turn): Promise<number[]> {
    if (turn.step.kind === "play") return this.#copyCalled(turn);
    const attempts = (this.#notes.get(turn.path) ?? []).filter(({ kind }) =>
      REQUESTS.includes(kind)
    );
    const isAssumed = attempts.at(-1)?.kind === "assumed";
    const ids: number[] = [];
    for (
      const note of attempts.filter((one) =>
        one === attempts.at(-1) || (one.outcomeUnknown && !isAssumed)
      )
    ) {
      const payload = this.past.payload(note.id)!;
      const { record, snapshots } = await this.#recordOf(turn, note, payload);
      const id = this.#store(record, payload, snapshots);
      if (record.kind === "browser" && record.op !== "extract") this.#page = { id, to: record.to };
      ids.push(id);
    }
    return ids;
  }

  /** A called Play that ended is one `@N`. Of one that did not, each request is. */
  async #copyCalled({ frame, step, path, scope }: Turn): Promise<number[]> {
    const called = frame.prepared.called.get(step.name)!;
    const [parameters, result] = [this.#saved(path, "parameters"), this.#saved(path, "result")];
    if (parameters === undefined) return [];
    if (result === undefined) {
      await this.copyPlay(called, {
        prefix: path,
        parameters: parseArgumentJson(parameters) as JsonObject,
      });
      const { status, handle } = this.context.state.nodes[path]!;
      const hasStopped = status === "failed" && (handle as NodeFailure).code === "not_demonstrated";
      if (hasStopped) this.stoppedIn ??= called.setting.play.name;
      return [];
    }
    const { play, gateway: { home, vault } } = called.setting;
    const given = vault.redactor.value(await sentBy(step, scope, frame.play));
    const write = mayWrite(step, frame.prepared);
    const ending = { status: "completed", write, run: this.past.row.id } as const;
    return [this.#store({ ...playRecordHead(home, play), ...ending, ...asTyped(given) }, result)];
  }

  async #recordOf(
    { frame, step, scope }: Turn,
    note: Note,
    payload: string,
  ): Promise<{ record: ResponseRecord; snapshots?: OperationSnapshot[] }> {
    const { play, setting } = frame;
    const { problem, write = true } = note;
    const status = problem ? "failed" : "completed";
    const ending = {
      status,
      write,
      problem,
      outcomeUnknown: note.outcomeUnknown || undefined,
    } as const;
    const sent = note.arguments ??
      setting.gateway.vault.redactor.value(await sentBy(step, scope, play));
    if (step.kind === "adapter") return this.#callRecord(step, { setting, note, sent });
    if (step.kind === "browser") {
      return {
        record: { ...this.#browserRecord(step, { sent, payload }), ...play.browser, ...ending },
      };
    }
    if (step.kind !== "process.exec") {
      return { record: { kind: "step", type: "agent", ...ending, ...asTyped(sent) } };
    }
    const { workspace } = this;
    const records = this.#processes.getOrInsertComputed(
      play.entry,
      () => new ProcessRecords(play, workspace),
    );
    return { record: { ...await records.recordOf(step, { sent, scope }), ...ending } };
  }

  async #callRecord(
    step: AdapterStep,
    { setting, note, sent }: { setting: RunSetting; note: Note; sent: JsonObject },
  ) {
    const target = (await new AdapterAccess(setting).verify([step]))[0]!;
    const { problem, http, more, total } = note;
    const files = localFilesOf(target, []);
    // A wait that reads another step cannot be stated without that step's name.
    const until = step.until && !step.until.query.includes("@") &&
      !/\$(?!http\b)/.test(step.until.query) &&
      { query: step.until.query, timeoutMs: step.until.timeoutMs };
    const record: ResponseRecord = {
      ...recordHeadOf(target, problem),
      ...asTyped(sent),
      ...{ paging: step.paging, okStatus: step.okStatus, http, more, total },
      localFiles: files && { ...files, folder: this.context.folder },
      ...until && { rule: { until, held: true }, each: [sent] },
      failedByStatus: statusFailedBy(note) ? unpinned(this.workspace, target) : undefined,
      outcomeUnknown: note.outcomeUnknown || undefined,
    };
    return { record, snapshots: problem ? [] : [operationSnapshot(target)] };
  }

  /** By hand, an element is a ref, and its locators are noted beside that. */
  #browserRecord(
    { op, precondition, profile }: BrowserStep,
    { sent, payload }: { sent: JsonObject; payload: string },
  ) {
    const { target, ...given } = sent;
    const place = op === "extract"
      ? { page: this.#page?.id }
      : { from: this.#page?.to, to: JSON.parse(payload)?.url };
    const element = isObject(target) &&
      { locators: given.ref === undefined ? [target] : [], role: objectAt(target).role };
    const typed = asTyped(element ? { ref: "", ...given } : given);
    const session = this.past.row.id;
    return {
      kind: "browser",
      op,
      session,
      profile,
      precondition,
      ...place,
      ...element,
      ...typed,
    } as Omit<BrowserRecord, "status" | "write">;
  }

  #saved(path: string, kind: Note["kind"]): string | undefined {
    const note = this.#notes.get(path)?.findLast((one) => one.kind === kind);
    return note && this.past.payload(note.id);
  }

  /** Its time is the run's clock, from which the run counted its dates. */
  #store(record: ResponseRecord, payload: string, snapshots?: OperationSnapshot[]): number {
    return this.workspace.record(record, payload, {
      snapshots,
      createdAt: this.past.clock.toISOString(),
    });
  }
}

/** As with `--literal`: it reads nothing, so text that looks like a reference stays text. */
function asTyped(sent: JsonObject) {
  return { template: sent, arguments: sent, reads: { variables: {}, selections: [] } };
}

/** A scope that is only read needs no steps that are ready to run. */
function asPrepared({ setting, called }: PlayOutline): PreparedPlay {
  const inner = [...called].map(([name, one]) => [name, asPrepared(one)] as const);
  return { setting, called: new Map(inner), kinds: new Map(), needs: [] };
}

function mayWrite(step: Step, { setting: { play }, called }: PlayOutline): boolean {
  switch (step.kind) {
    case "adapter":
      return play.writes.some(({ operation }) => operation === step.operation);
    case "process.exec":
      return !step.readOnly;
    case "browser":
      return isWrite(step.op);
    case "play": {
      const inner = called.get(step.name)!;
      const { steps, writes } = inner.setting.play;
      return writes.length > 0 || steps.some((one) => mayWrite(one, inner));
    }
    case "agent":
      return (play.permissions?.write?.length ?? 0) > 0;
    case "ask":
    case "adapter.auth.ensure":
      return false;
  }
}

/** The lines for the responses of one step. */
function describe(workspace: Workspace, ids: number[]): string[] {
  const responses = ids.map((id) => workspace.response(id));
  const lineOf = (response: (typeof responses)[number]) => {
    const flags = responseFlags(response);
    const state = String(flags) === "write" ? "a write, already made" : flags.join(", ");
    return `@${response.id} ${clip(oneLine(responseSubject(response).join(" ")), 120)}${
      state && ` (${state})`
    }`;
  };
  if (responses.length <= MOST_LISTED) return responses.map(lineOf);
  const [first] = responses;
  const failed = responses.filter(({ status }) => status === "failed");
  const count = responses.length - failed.length;
  const done = "write" in first! && first.write
    ? `${plural(count, "write")}, already made`
    : plural(count, "read");
  return [
    `@${ids[0]} to @${ids.at(-1)} ${responseSubject(first!)[0]} (${done}${
      failed.length > 0 ? `; ${failed.length} failed` : ""
    })`,
    ...failed.slice(0, MOST_LISTED).map(lineOf),
  ];
}
