/** Drops probes, failures, repeats and what was skipped. They stay in the workspace as evidence. */
import { RoteError } from "../../base/errors.ts";
import {
  canonicalJson,
  isSameJson,
  type Json,
  type JsonObject,
  parseJson,
  parseShared,
  stringifyJson,
} from "../../base/json.ts";
import { isErrorHead } from "../../query/http.ts";
import type { OperationSnapshot, Response } from "../../workspace/trace.ts";
import { actionKind, hasRule, type RecordedAction, valueAt } from "./actions.ts";
import { asCopy } from "../copied_steps.ts";
import { compileError, type Omission, type Recording } from "../decisions.ts";
import type { Expressions } from "../expressions.ts";
import { okStatuses } from "./statuses.ts";

export interface FilteredActions {
  actions: RecordedAction[];
  omitted: Omission[];
  /** The calls of each batch, by its `@N`. */
  batches: Map<number, RecordedAction[]>;
  /** For a read that only repeated an earlier one, that one. */
  repeats: Map<number, number>;
}

type Place = Pick<RecordedAction, "id" | "at" | "inBatch" | "order" | "createdAt">;

export function filter(recording: Recording, expressions: Expressions): FilteredActions {
  const filtered: FilteredActions = {
    actions: [],
    omitted: [],
    batches: new Map(),
    repeats: new Map(),
  };
  let lastId = recording.responses.at(-1)?.id ?? 0;
  /** The reads since the last write, by what they asked. */
  const reads = new Map<string, RecordedAction[]>();
  const statuses = okStatuses(recording);
  for (const response of recording.responses) {
    const { id, createdAt } = response;
    const okStatus = statuses.get(id);
    const reason = okStatus ? undefined : reasonToDrop(response, recording);
    if (reason) {
      filtered.omitted.push({ id, reason });
      if (reason !== "failed" && "write" in response && response.write) reads.clear();
      continue;
    }
    const payload = recording.payloads.get(id)!;
    const place = { id, at: id, order: id, createdAt };
    const make = (record: RecordedAction["record"], text: string, own: Place = place) =>
      actOf({ ...own, record, payload: text }, recording, expressions);
    if (response.kind === "batch") {
      const answer = parseJson(payload);
      const members = response.calls.flatMap((call, at) =>
        call.status === "failed"
          ? []
          : make(call, stringifyJson(valueAt(answer, ["results", at, "result"])), {
            ...place,
            id: ++lastId,
            inBatch: at,
            order: id + at / response.calls.length,
          })
      );
      filtered.batches.set(id, members);
      filtered.actions.push(...members);
      if (members.some(({ write }) => write)) reads.clear();
      continue;
    }
    const action = make(response as RecordedAction["record"], payload);
    if (okStatus) action.okStatus = okStatus;
    const paging = "paging" in action.record && action.record.paging;
    const key = canonicalJson([actionKind(action), action.slots, paging]);
    const earlier = action.write || hasRule(action)
      ? undefined
      : reads.get(key)?.find((one) => hasSameAnswer(one, action));
    if (action.write) reads.clear();
    else if (earlier === undefined) reads.getOrInsert(key, []).push(action);
    if (earlier === undefined) filtered.actions.push(action);
    else {
      earlier.repeats++;
      if (okStatus) earlier.okStatus = [...new Set([...earlier.okStatus ?? [], ...okStatus])];
      filtered.repeats.set(id, earlier.id);
      filtered.omitted.push({ id, reason: "repeat" });
    }
  }
  return filtered;
}

export function hasSameAnswer(a: RecordedAction, b: RecordedAction): boolean {
  return isSameJson(stableAnswer(a), stableAnswer(b));
}

/** What it answered, without what differs each time that a process runs. */
function stableAnswer({ record, value }: RecordedAction): Json {
  return record.kind === "process" && !record.rule
    ? valueAt(value, ["stdout", "text"]) ?? null
    : value;
}

/** Whatever a failed process did, the Play does too if the same command later succeeded. */
function wasRunAgain(failed: Response, { responses }: Recording): boolean {
  if (failed.kind !== "process" || !failed.outcomeUnknown || failed.rule) return false;
  const commandOf = ({ argv, cwd, template }: typeof failed) =>
    stringifyJson([argv, cwd, template.stdin ?? null]);
  return responses.some((later) =>
    later.id > failed.id && later.kind === "process" && later.status === "completed" &&
    !later.skipped && commandOf(later) === commandOf(failed)
  );
}

function reasonToDrop(response: Response, recording: Recording): Omission["reason"] | undefined {
  const { id } = response;
  if (recording.trials.has(id)) return "trial";
  if (wasRunAgain(response, recording)) return "failed";
  if (response.kind === "probe") return "probe";
  if (response.skipped) return response.status === "failed" ? "failed" : "skipped";
  if (response.kind === "flow" && response.run) return "within a run";
  if (response.kind === "flow" && response.isJudgment) {
    const hint = `if a Play of its other work is of use, rote skip @${id}`;
    throw compileError(`the stage was not mechanical: ${response.request}`, hint);
  }
  if (response.kind === "flow") {
    const hint = `rote skip @${id} drops it`;
    throw compileError(`@${id} is from a script Play, which is a program already`, hint);
  }
  if ("outcomeUnknown" in response && response.outcomeUnknown) {
    throw compileError(
      `the write @${id} may have happened, and the Play would not repeat it`,
      `rote skip @${id} if it is no part of the method, or a later call did its work`,
    );
  }
  if (response.kind === "process" && response.lease) {
    const hint = `rote skip @${id} drops it`;
    throw compileError(`@${id} ran in the background, which a step cannot`, hint);
  }
  const didWrite = response.kind === "batch" &&
    response.calls.some(({ write, status }) => write && status === "completed");
  return response.status === "failed" && !didWrite ? "failed" : undefined;
}

function actOf(
  { payload, ...place }: Place & { record: RecordedAction["record"]; payload: string },
  { operations, replayed }: Recording,
  expressions: Expressions,
): RecordedAction {
  const { record } = place;
  const { rule, each } = record;
  const value = parseShared(payload);
  const sent = record.kind === "process" ? record.sent ?? { argv: record.argv } : record.arguments;
  const answers = rule?.forEach && rule.held
    ? (value as Json[]).map((one) => stringifyJson(one))
    : [payload];
  const heads = record.kind === "call" ? [record.http ?? []].flat() : [];
  const asData = (answer: Json, at = 0) => isErrorHead(heads[at]) ? null : answer;
  const action: RecordedAction = {
    ...place,
    operation: operationOf(record, operations),
    write: record.write,
    slots: [],
    value: rule?.forEach && rule.held ? (value as Json[]).map(asData) : asData(value),
    exchanges: (each ?? [sent]).map((one, at) => ({
      sent: one,
      payload: answers[at]!,
      ...heads[at],
    })),
    problem: problemOf(place),
    notes: record.kind === "play" && record.target.startsWith("/")
      ? [`calls ${record.play} by its path, which other machines will not have`]
      : [],
    repeats: 0,
  };
  const copied = replayed?.steps.find(({ id }) => id === place.id);
  if (copied) return asCopy(action, copied, replayed!);
  try {
    const selection = (part?: { response: number; query: string }) =>
      part && expressions.selection(part.response, part.query, { reads: record.reads });
    action.slots = expressions.slots(templateOf(record), action.exchanges[0]?.sent, record);
    action.forEach = selection(rule?.forEach);
    action.condition = selection(rule?.condition);
    action.until = rule?.until &&
      { ...rule.until, query: expressions.query(rule.until.query, record) };
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    action.problem = error;
  }
  return action;
}

function operationOf(record: RecordedAction["record"], operations: OperationSnapshot[]) {
  if (record.kind === "play") {
    const { play: operation, summary, parameters } = record;
    const unpinned = { adapter: "", fingerprint: "", contract: "" };
    return { ...unpinned, operation, summary, arguments: parameters };
  }
  if (record.kind !== "call") return undefined;
  return operations.find(({ adapter, operation }) =>
    adapter === record.adapter && operation === record.operation
  ) ?? record.failedByStatus?.operation;
}

function templateOf(record: RecordedAction["record"]): JsonObject {
  if (record.kind === "browser") {
    const { code: _code, secret: _secret, ...rest } = record.template;
    return rest;
  }
  if (record.kind !== "process") return record.template;
  const { argv, env, stdin, capture: { files = [], ...streams } } = record.template;
  const capture = { ...streams, ...files.length > 0 && { files } };
  const parts = Object.entries({ argv, env, stdin: stdin ?? {}, capture });
  return Object.fromEntries(parts.filter(([, part]) => Object.keys(part).length > 0));
}

function problemOf({ at, record }: Pick<RecordedAction, "at" | "record">): RoteError | undefined {
  if (record.kind !== "play" || !record.hasOwnWords) return undefined;
  return compileError(
    `@${at} gave ${record.play} words that are no values of its parameters, which a step cannot`,
    `declare them as parameters in its frontmatter and run it again, then rote skip @${at}`,
  );
}
