/** Tries a request again while its failure may pass. */
import { duration } from "../../base/format.ts";
import { ModelFailure } from "./failures.ts";

const MAX_TRIES = 7;
const FIRST_PAUSE_MS = 500;
const LONGEST_WAIT_MS = 600_000;

export async function backOff<T>(
  attempt: () => Promise<T>,
  pause: (failure: ModelFailure, milliseconds: number) => Promise<void>,
): Promise<T> {
  for (let tries = 1;; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ModelFailure) || error.kind !== "passing") throw error;
      await pause(error, pauseAfter(error, tries));
    }
  }
}

function pauseAfter({ message, wait }: ModelFailure, tries: number): number {
  if (tries === MAX_TRIES) throw new ModelFailure("lasting", `after ${tries} tries, ${message}`);
  // Jitter, so that stages that were refused together do not all retry together.
  const spread = 1 + Math.random() / 4;
  if (wait === undefined) return Math.round(FIRST_PAUSE_MS * 2 ** (tries - 1) * spread);
  if (wait <= LONGEST_WAIT_MS) return wait;
  throw new ModelFailure("lasting", `it asks for a wait of ${duration(wait)}, with ${message}`);
}
