/** The activities of a worker. A failure of the work is an answer, so that Temporal retries only for a worker's faults. */
import { ApplicationFailure, cancellationDetails } from "@temporalio/activity";
import { asRoteError, RoteError } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { clip } from "../base/text.ts";
import type { Failure } from "../engine/play_scope.ts";
import type { Event } from "../engine/scheduler.ts";
import type { Station } from "./admission.ts";
import type { Cargo } from "./cargo.ts";
import type { Activities, Concluded, Parcel } from "./messages.ts";
import type { Visit } from "./visit.ts";
import type { Visits } from "./visits.ts";
import { narrowed } from "./width.ts";

const REFUSAL_ROOM = 64 * 1024;

export function activitiesOf(
  visits: Visits,
  { shared }: Station,
  say: (line: string) => void,
): Activities {
  const wrap = (cargo: Cargo, room: number): Parcel => shared.wrap(stringifyJson(cargo), room);

  function concluded(id: string, cargo: Cargo, room: number): Concluded {
    const { status, error } = cargo.ending!;
    const failure = error && { code: error.code, message: clip(error.message, 1000) };
    say(`${id} ${status}${failure ? `: ${failure.message}` : ""}`);
    return { ending: wrap(cargo, room), failure };
  }

  return {
    async admit(occasion) {
      try {
        const admission = await visits.use(occasion, (visit) => visit.admit());
        say(`${occasion.id} of ${occasion.name} has begun`);
        return admission;
      } catch (error) {
        return concluded(occasion.id, endingOf(error), REFUSAL_ROOM);
      }
    },

    async work(task) {
      const { occasion, node, room } = task;
      const failed = (error: unknown, visit?: Visit) => {
        const handle = failureOf(error, visit);
        const cargo = visit?.load(node.path, handle) ?? { handle, responses: [] };
        return { event: { type: "failed", node, handle: null } as const, cargo };
      };
      const { event, cargo } = await visits
        .use(occasion, (visit) => visit.work(task).catch((error) => failed(error, visit)))
        .catch((error) => failed(error));
      if (event.type === "failed") leaveToAnother(cargo);
      return narrowed({ ...event, handle: wrap(cargo, room) } as Event, task);
    },

    async conclude(task) {
      const conclude = (visit: Visit) =>
        visit.conclude(task).catch((error) => endingOf(error, visit));
      const cargo = await visits.use(task.occasion, conclude, { isLast: true }).catch((error) =>
        endingOf(error)
      );
      if (cargo.ending!.error) leaveToAnother(cargo);
      return concluded(task.occasion.id, cargo, task.room);
    },
  };
}

/** A read that this worker's shutdown has cut short is retried elsewhere. */
function leaveToAnother({ responses }: Cargo): void {
  if (cancellationDetails()?.workerShutdown && !responses.some(({ note }) => note.write)) {
    throw ApplicationFailure.retryable("its worker was stopped");
  }
}

function failureOf(thrown: unknown, visit?: Visit): Failure {
  const { code, message, hint = null, details } = (thrown as Error)?.name === "AbortError"
    ? new RoteError("temporal_failed", "it was cancelled")
    : asRoteError(thrown);
  return { duration: 0, code, message: visit?.redact(message) ?? message, hint, details };
}

function endingOf(thrown: unknown, visit?: Visit): Cargo {
  const { code, message, hint, details } = failureOf(thrown, visit);
  const status = cancellationDetails()?.cancelRequested ? "interrupted" : "failed";
  const error = { code, message, hint: hint ?? undefined, details };
  return { responses: [], ...visit?.load(""), ending: { status, error } };
}
