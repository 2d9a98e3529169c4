/** Puts the steps of an attempt on the scheduler, so that they are recorded as those of any run. */
import { drive } from "../../engine/drive.ts";
import { initialState, type SchedulerEvent, type StartCommand } from "../../engine/scheduler.ts";
import type { AttemptRunner } from "./agent_provider.ts";

/** Runs named steps in a row. One that gives a reason fails, and blocks the rest. */
export async function runSteps(
  steps: Record<string, () => Promise<string | undefined>>,
  { runner, signal }: { runner: AttemptRunner; signal?: AbortSignal },
): Promise<void> {
  const paths = Object.keys(steps).map((name) => `/${name}`);
  const nodes = paths.map((path, at) => ({ path, needs: at > 0 ? [paths[at - 1]!] : [] }));
  let working: Promise<unknown> | undefined;
  async function work({ node }: StartCommand): Promise<SchedulerEvent> {
    const began = Date.now();
    const step = steps[node.path.slice(1)]!();
    working = step;
    const message = await step;
    const duration = Date.now() - began;
    if (message === undefined) return { type: "completed", node, handle: { duration, items: [] } };
    const handle = { duration, code: "check_failed", message: String(message), hint: null };
    return { type: "failed", node, handle };
  }
  const state = initialState();
  try {
    await drive(nodes, { work, journal: (event) => runner.journal(event) }, { state, signal });
  } finally {
    // An interrupted step must have ended before its runner is disposed of.
    await working?.catch(() => {});
  }
  runner.finish(!state.failed);
}
