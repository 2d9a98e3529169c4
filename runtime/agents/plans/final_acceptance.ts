/** Judges the result of all of a plan's tasks together. */
import type { OutputCheck } from "../checks/check.ts";
import type { PlanCoordinator } from "./coordinator.ts";
import type { AttemptRunner } from "./agent_provider.ts";
import { PlanChecks } from "./checks.ts";
import type { TaskContract } from "./format/plan.ts";
import { runSteps } from "./steps.ts";
import type { FileChange } from "./git/trees.ts";

/** Every task's commands must still pass, and so must the plan's own acceptance. */
export async function runFinalAcceptance(
  coordinator: PlanCoordinator,
  runner: AttemptRunner,
  signal?: AbortSignal,
): Promise<void> {
  const { plan, tree } = coordinator;
  const key = coordinator.integrationKey();
  const planChecks = new PlanChecks(runner, coordinator);
  const commands = withEachCommandOnce([...plan.tasks, plan.integrated])
    .map((contract) => planChecks.commands(contract, tree));
  const verifier = plan.integrated.criteria.length > 0
    ? [planChecks.verifier(plan.integrated, { tree, changes: allChanges(coordinator) })]
    : [];
  async function refusal(checks: OutputCheck[]): Promise<string | undefined> {
    return await planChecks.passes(checks) ? undefined : planChecks.judgment.reason;
  }
  const steps = { evidence: () => refusal(commands), verdict: () => refusal(verifier) };
  await runSteps(steps, { runner, signal });
  coordinator.record({ type: "integrated", key, judgment: planChecks.judgment });
  // The files may have changed while they were judged.
  await coordinator.current(() => {});
}

function withEachCommandOnce(contracts: TaskContract[]): TaskContract[] {
  let seen = new Set<string>();
  return contracts.map((contract) => {
    const unseen = new Set(contract.commands).difference(seen);
    seen = seen.union(unseen);
    return { ...contract, commands: [...unseen] };
  });
}

/** From each file as the first task to change it found it, to the file as it is. */
function allChanges({ plan, planState, tree }: PlanCoordinator): FileChange[] {
  const made = plan.tasks.flatMap(({ id }) => planState.acceptedChanges(id));
  return [...Map.groupBy(made, ({ path }) => path)].map(([path, [first]]) => ({
    path,
    before: first!.before,
    after: tree.get(path) ?? null,
  }));
}
