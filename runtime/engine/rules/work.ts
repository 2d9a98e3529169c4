/** Work that is recorded with `--for-each`, `--if` or `--until`. The scheduler runs it as it runs a step. */

import { GroupJournal, type Journal, type JournalEntry } from "../../actions/journal.ts";
import { RoteError } from "../../base/errors.ts";
import { type Json, own, stringifyJson, stringsIn } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import { POLL } from "../../plays/format/polling.ts";
import type { ReferenceScope } from "../../query/evaluate.ts";
import { answerInput, type HttpHead } from "../../query/http.ts";
import { iterationItems, queryList, variablesOf } from "../../query/iteration.ts";
import { parseTemplate, type Segment, splitQuery } from "../../query/references.ts";
import { variablesIn } from "../../query/syntax.ts";
import type { Redactor } from "../../vault/redaction.ts";
import type { Rules } from "../../workspace/rules.ts";
import { workspaceScope } from "../../workspace/scope.ts";
import type {
  CallRecord,
  CommandReads,
  OperationSnapshot,
  ProcessRecord,
  RuleRecord,
} from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { Attempts } from "../control/attempts.ts";
import { holds } from "../control/conditions.ts";
import { failureFrom, failureToError, itemFailed, loopFailure, loopLock } from "../control/loop.ts";
import { drive } from "../drive.ts";
import type { NodeFailure } from "../play_scope.ts";
import { initialState, type SchedulerEvent, type StartCommand } from "../scheduler.ts";

const LOOP = "/each";

interface RuledAction {
  /** How many items may be under way at once. */
  concurrency: number;
  signal?: AbortSignal;
  /** Makes the call, or runs the process, for one item. */
  act(item: number): Promise<{ payload: string; http?: HttpHead; error?: RoteError }>;
}

/** A call or a process that is kept in the workspace, with all its items under one `@N`. */
interface RecordedAction<Details> extends Omit<RuledAction, "act"> {
  act(item: number, journal: Journal<Details>): ReturnType<RuledAction["act"]>;
  redactor: Redactor;
  /** All but the rule and the outcome. */
  record(
    entries: (JournalEntry | undefined)[],
  ): Omit<CallRecord, "reads"> | Omit<ProcessRecord, "status">;
  /** The operation to pin, if the work succeeds. */
  pins?: OperationSnapshot[];
  /** The start of an error's message that the record need not repeat. */
  prefix?: string;
  onStored?(id: number): void;
}

export interface RuledOutcome {
  /** The JSON text to store as the `@N`. For a loop, it is the list of the items' payloads. */
  payload: string;
  /** How many items were started. */
  times: number;
  error?: RoteError;
}

interface RuledWork {
  /** A scope for each item, or a single one without `--for-each`, or none if `--if` is false. */
  scopes: ReferenceScope[];
  workspace: Workspace;
  /** What the trace keeps of the rule. Call it after the references have been resolved. */
  record(): { reads: CommandReads; rule: RuleRecord };
  run(action: RuledAction): Promise<RuledOutcome>;
}

/** The references in `template` count as read even if the list is empty or the condition false. */
export async function applyRules(
  workspace: Workspace,
  rules: Rules,
  template: Json,
): Promise<RuledWork> {
  const scope = workspaceScope(workspace);
  const [list, test] = [rules.forEach, rules.condition].map((given) =>
    given && { response: given.id, ...scope.open(String(given.id), given.query) }
  );
  const left = rules.condition && { step: String(rules.condition.id), path: rules.condition.query };
  const held = !left || await holds({ compare: { left, op: "eq", right: true } }, scope);
  const label = `--for-each ${list?.query}`;
  const items = list && held
    ? iterationItems(
      await queryList(list.payload, list.query, { scope, label, source: String(list.response) }),
    )
    : undefined;
  const fields = new Set<string>();
  const scopes = items?.values.map((_, at) => itemScope(scope, { ...items, at }, fields)) ??
    (held ? [scope] : []);
  const queries = [list?.query ?? [], rules.until?.query ?? []].flat();
  if (scopes.length === 0) {
    for (const text of stringsIn(template)) touch(parseTemplate(text, scope), scope);
  }
  for (const query of queries) touchQuery(query, scope);
  const source = (one: typeof list) => one && { response: one.response, query: one.query };
  return {
    scopes,
    workspace,
    record: () => ({
      reads: scope.reads(),
      rule: {
        forEach: source(list),
        condition: source(test),
        until: rules.until,
        fields: list && scopes.length > 0 ? [...fields] : undefined,
        held,
      },
    }),
    async run(action) {
      const { payloads, error } = await runItems(action, { workspace, rules, scopes });
      const whole = list && held ? `[${payloads.join(",")}]` : payloads[0] ?? "null";
      return { payload: whole, times: payloads.length, error };
    },
  };
}

/** Runs the work, and keeps it as one `@N`. `first` is the last attempt at the first item. */
export async function recordRuled<Details>(work: RuledWork, action: RecordedAction<Details>) {
  const { signal, redactor, pins, prefix = "" } = action;
  using group = new GroupJournal<Details>((problem): number => store(problem), signal);
  let id: number | undefined;

  function store(problem: string | undefined, whole?: string): number {
    const { reads, rule } = work.record();
    const status = problem ? "failed" : "completed";
    // If some of the writes were done, the compiler must not drop it as a plain failure.
    const outcomeUnknown = problem !== undefined && group.mayHaveWritten || undefined;
    const record = {
      ...action.record(group.entries),
      reads,
      rule,
      status,
      problem,
      outcomeUnknown,
    } as const;
    const payload = whole ?? (rule.forEach ? group.payloads : "null");
    id = work.workspace.record(record, payload, { id, snapshots: problem ? [] : pins });
    action.onStored?.(id);
    return id;
  }

  const outcome = await work.run({ ...action, act: (item) => action.act(item, group.at(item)) });
  const { payload, error } = outcome;
  if (error) error.message = redactor.text(error.message);
  const reason = error && clip(oneLine(error.message.replace(prefix, "")), 200);
  const problem = error && signal?.aborted ? `an interruption ${group.progress}` : reason;
  return {
    ...outcome,
    id: store(problem, payload),
    first: group.entries[0]?.details,
    entries: group.entries,
  };
}

/** On an interruption, items that have not started fail, and those under way are awaited. */
async function runItems(
  { concurrency, signal, act }: RuledAction,
  { workspace, rules, scopes }: { workspace: Workspace; rules: Rules; scopes: ReferenceScope[] },
): Promise<{ payloads: string[]; error?: RoteError }> {
  const payloads: string[] = [];
  const heads: (HttpHead | undefined)[] = [];
  const attempts = new Map<number, Attempts>();
  const terms = {
    until: rules.until &&
      { ...POLL, query: rules.until.query, timeoutMs: rules.until.timeoutMs ?? POLL.timeoutMs },
    signal,
    payloadOf: (item: number) => payloads[item]!,
    inputOf: (item: number) => answerInput("its answer", heads[item]),
    longer: "--until-timeout-ms gives it longer",
  };
  using tally = workspace.home.progress.begin("item", scopes.length);

  async function attempt(item: number): Promise<number> {
    signal?.throwIfAborted();
    const { payload, http, error } = await act(item);
    heads[item] = http;
    payloads[item] = payload;
    if (error) throw error;
    return item;
  }

  async function work({ node }: StartCommand): Promise<SchedulerEvent> {
    const item = Number(node.path.slice(LOOP.length + 1));
    payloads[item] ??= "null";
    try {
      const verdict = await attempts.getOrInsertComputed(item, () => new Attempts(terms))
        .next(() => attempt(item), scopes[item]!);
      if ("again" in verdict) return { type: "failed", node, handle: null, retry: true };
      tally.advance();
      return { type: "completed", node, handle: null };
    } catch (thrown) {
      const isCancelled = signal?.aborted && !(thrown instanceof RoteError);
      const error = isCancelled ? new RoteError("call_failed", "it was cancelled") : thrown;
      if (!(error instanceof RoteError)) throw error;
      const keepGoing = rules.keepGoing && !signal?.aborted;
      return itemFailed(node, failureFrom(error, 0), { loop: LOOP, keepGoing });
    }
  }

  const state = initialState();
  const locks = [loopLock(LOOP, concurrency)];
  const nodes = scopes.map((_, item) => ({ path: `${LOOP}/${item}`, needs: [], locks }));
  await drive(nodes, { work, journal() {} }, { state });
  const items = Object.values(state.nodes);
  const error = rules.forEach
    ? loopFailure(items)
    : items[0]?.status === "failed" && failureToError(items[0].handle as NodeFailure);
  if (!error) return { payloads };
  // `Attempts` reports a failed step and a response's number, and a workspace has neither here.
  const { response_id: _item, ...details } = error.details;
  const code = error.code === "step_failed" ? "call_failed" : error.code;
  return { payloads, error: new RoteError(code, error.message, { hint: error.hint, details }) };
}

/** The item and its fields hide the workspace's variables. `used` gains those that are read. */
function itemScope(
  outer: ReferenceScope,
  { values: items, fields, at }: { values: Json[]; fields: string[]; at: number },
  used: Set<string>,
): ReferenceScope {
  const values = variablesOf(items[at]!, at);
  const isOwn = (name: string) => Object.hasOwn(values, name) || fields.includes(name);
  return {
    ...outer,
    hasVariable: (name) => isOwn(name) || outer.hasVariable(name),
    variable(name) {
      if (!isOwn(name)) return outer.variable(name);
      used.add(name);
      if (own(values, name) !== undefined) return stringifyJson(values[name]);
      throw new RoteError("query_failed", `item ${at} has no field ${name}`);
    },
  };
}

/** Has the scope note what the references read, without evaluating them. */
function touch(segments: Segment[], scope: ReferenceScope): void {
  for (const segment of segments) {
    if (segment.kind === "variable") scope.variable(segment.name);
    if (segment.kind === "selection") {
      touchQuery(scope.open(segment.source, segment.query).query, scope);
    }
  }
}

function touchQuery(query: string, scope: ReferenceScope): void {
  for (const name of variablesIn(query)) if (scope.hasVariable(name)) scope.variable(name);
  touch(splitQuery(query, scope), scope);
}
