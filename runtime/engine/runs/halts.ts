/** A run that needs its caller has not failed: an expectation has stopped it, or a question paused it. */
import { needsCaller, RoteError } from "../../base/errors.ts";
import { failureToError } from "../control/loop.ts";
import type { NodeFailure } from "../play_scope.ts";
import type { NodeState } from "../scheduler.ts";

/** The status of a step, or of a run, that has ended with this error. */
export function statusAfter({ code }: Pick<NodeFailure, "code">): "stopped" | "paused" | "failed" {
  if (code === "not_demonstrated") return "stopped";
  return code === "answer_needed" ? "paused" : "failed";
}

/** Whether a node keeps its Play's body from running. */
export function isHalted({ status, handle }: NodeState): boolean {
  return status === "failed" && needsCaller(handle as NodeFailure);
}

/**
 * The stop among the steps of a Play, or the items of a loop. It goes before a plain failure, which
 * may come from the same data, and names that too. Drift, credentials and policy go before it.
 */
export function haltAmong(nodes: NodeState[]): RoteError | undefined {
  const failures = nodes.filter(({ status }) => status === "failed")
    .map(({ path, handle }) => ({ path, error: failureToError(handle as NodeFailure) }));
  const stop = failures.find(({ error }) => error.code === "not_demonstrated")?.error;
  const others = failures.filter(({ error }) => !needsCaller(error));
  if (!stop || others.some(({ error }) => error.exitStatus > 2)) return undefined;
  const lines = others.slice(0, 5).map(({ path, error }) =>
    `${path.slice(1)} failed: ${error.message}`
  );
  const { response_id: _response, ...details } = stop.details;
  return new RoteError(stop.code, [stop.message, ...lines].join("\n  "), {
    hint: stop.hint,
    details,
  });
}
