/** Finds the error statuses that were answers, such as the 404 by which a rule decided to create. */
import { stringsIn } from "../../base/json.ts";
import { errorStatusesIn, readsHttp, statusesTestedBy } from "../../query/http.ts";
import type { CallRecord, CommandReads, Response } from "../../workspace/trace.ts";
import type { Recording } from "../decisions.ts";
import { mentions } from "../ir/scalars.ts";

type RecordedCall = Response & CallRecord;

/** For each call that takes error statuses as answers, by its `@N`, those statuses in order. */
export function okStatuses(recording: Recording): Map<number, number[]> {
  const found = new Map<number, number[]>();
  const readings = Map.groupBy(readingsIn(recording), ({ response }) => response);
  for (const call of recording.responses) {
    if (call.kind !== "call" || call.skipped) continue;
    const queries = readings.get(call.id)?.map(({ query }) => query) ?? [];
    const isKept = call.status === "completed" ||
      (call.failedByStatus && (queries.length > 0 || wasCheckBeforeWrite(call, recording)));
    if (!isKept) continue;
    const statuses = new Set([
      ...call.okStatus ?? [],
      ...errorStatusesIn(call.http),
      ...queries.flatMap((query) => statusesTestedBy(query, call)),
    ]);
    if (statuses.size > 0) found.set(call.id, [...statuses].sort((a, b) => a - b));
  }
  return found;
}

/** The queries that the work went by. One that only showed an error to the agent is not among them. */
function readingsIn({ responses, queries, bindings, rules, decisions }: Recording) {
  const records = responses.filter(({ skipped }) => !skipped)
    .flatMap<Response | CallRecord>((one) => one.kind === "batch" ? one.calls : one)
    .filter((one) => one.status === "completed" || ("failedByStatus" in one && one.failedByStatus));
  const saved = new Set(bindings.map(({ query }) => query));
  const last = queries.at(-1);
  const isResult = last && last.after === responses.at(-1)?.id &&
    responses.some((one) => one.id === last.response && !("write" in one && one.write));
  const used = [
    ...queries.filter(({ id }) => saved.has(id)),
    ...[decisions.result ?? (isResult ? last : [])].flat(),
  ];
  const reads: CommandReads[] = [...records, ...used, ...rules]
    .flatMap((one) => "reads" in one ? one.reads : []);
  return [
    ...reads.flatMap(({ selections }) => selections),
    ...used.filter((one) => readsHttp(one.query) || (one !== last && one.query.includes("//"))),
  ];
}

/**
 * A lookup that gave 404 before a write may be why the agent wrote. If the operation then succeeded
 * before that write, the 404 was only a wrong guess at its arguments.
 */
function wasCheckBeforeWrite(call: RecordedCall, { responses }: Recording): boolean {
  if (call.write || String(errorStatusesIn(call.http)) !== "404") return false;
  if (namesWhatWasWritten(call, responses)) return true;
  for (const later of responses) {
    if (later.id <= call.id) continue;
    for (const one of later.kind === "batch" ? later.calls : [later]) {
      if (one.status !== "completed") continue;
      if ("write" in one && one.write && !later.skipped) return true;
      if (one.kind === "call" && one.adapter === call.adapter && one.operation === call.operation) {
        return false;
      }
    }
  }
  return false;
}

/** Among lookups of several names, those that were not found and were then written. */
function namesWhatWasWritten(call: RecordedCall, responses: Response[]): boolean {
  const calls = responses.filter((one) => one.kind === "call").filter(({ skipped, status }) =>
    !skipped && status === "completed"
  );
  const found = calls.filter(({ operation }) => operation === call.operation).flatMap((one) =>
    stringsIn(one.arguments)
  );
  const own = stringsIn(call.arguments).filter((text) => !found.includes(text));
  return calls.some((later) =>
    later.id > call.id && later.write &&
    stringsIn(later.arguments).some((text) => own.some((name) => mentions(text, name)))
  );
}
