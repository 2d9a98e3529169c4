/** What `for_each` means, in a Play and in a recording: how many items run at once, and when it stops. */
import { needsCaller, RoteError } from "../../base/errors.ts";
import { isOutage } from "../../actions/call/call_queue.ts";
import type { NodeFailure } from "../play_scope.ts";
import type { Lock, NodeId, NodeState, SchedulerEvent } from "../scheduler.ts";

export const DEFAULT_CONCURRENCY = 8;

/** Each item holds it until it has settled, through its retries and polls too. */
export function loopLock(path: string, limit: number): Lock {
  return { name: path, limit, throughout: true };
}

/**
 * The first item that fails stops the loop: those under way end, and no other starts. With
 * `keepGoing` only a failure that would be every item's does, such as a rejected credential.
 */
export function itemFailed(
  node: NodeId,
  handle: NodeFailure,
  { loop, keepGoing }: { loop: string; keepGoing?: boolean },
): SchedulerEvent {
  const error = failureToError(handle);
  const stops = !keepGoing || isOutage(error) || error.code === "drift";
  return { type: "failed", node, handle, ...stops && { closes: loop } };
}

/** The error of a loop whose items have all settled, if one of them failed. */
export function loopFailure(items: NodeState[]): RoteError | undefined {
  const failed = items.filter(({ status }) => status === "failed");
  if (failed.length === 0) return undefined;
  const failures = failed.map(({ handle }) => failureToError(handle as NodeFailure));
  const left = items.filter(({ status }) => status === "blocked").length;
  const outage = left > 0 ? failures.findIndex(isOutage) : -1;
  const at = outage >= 0 ? outage : Math.max(0, failures.findIndex((one) => !needsCaller(one)));
  const { code, message, hint, details } = failures[at]!;
  const unstarted = left > 0 ? `, and ${left} ${left === 1 ? "was" : "were"} not started` : "";
  const count = `${failed.length} of ${items.length} items failed${unstarted}`;
  const goOn = left > 0 && !isOutage(failures[at]!) && code !== "drift"
    ? "--keep-going goes on after an item that fails"
    : [];
  return new RoteError(code, `${count}; item ${items.indexOf(failed[at]!)}: ${message}`, {
    hint: [hint ?? [], goOn].flat().join("\n") || undefined,
    details,
  });
}

export function failureToError({ code, message, hint, details }: NodeFailure): RoteError {
  return new RoteError(code, message, { hint: hint ?? undefined, details });
}

export function failureFrom(error: RoteError, duration: number): NodeFailure {
  const { code, message, hint, details } = error;
  return { duration, code, message, hint: hint ?? null, details };
}
