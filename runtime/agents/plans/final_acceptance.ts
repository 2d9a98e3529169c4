/** Judges the result of all of a plan's tasks together. */
import type { OutputCheck } from "../checks/check.ts";
import type { PlanCoordinator } from "./coordinator.ts";
import type { AttemptRunner } from "./agent_provider.ts";
import { VerificationResult } from "./checks.ts";
import type { Contract } from "./format/plan.ts";
import { runSteps } from "./steps.ts";
import type { FileChange } from "./git/trees.ts";

/** Every task's commands must still pass, and so must the plan's own acceptance. */
export async function judgeWhole(
  board: PlanCoordinator,
  shift: AttemptRunner,
  signal?: AbortSignal,
): Promise<void> {
  const { plan, tree } = board;
  const key = board.integrationKey();
  const examination = new VerificationResult(shift, plan);
  const commands = withEachCommandOnce([...plan.tasks, plan.integrated])
    .map((contract) => examination.commands(contract, tree));
  const verifier = plan.integrated.criteria.length > 0
    ? [examination.verifier(plan.integrated, { tree, changes: allChanges(board) })]
    : [];
  async function refusal(checks: OutputCheck[]): Promise<string | undefined> {
    return await examination.passes(checks) ? undefined : examination.judgment.reason;
  }
  const steps = { evidence: () => refusal(commands), verdict: () => refusal(verifier) };
  await runSteps(steps, { shift, signal });
  board.record({ type: "integrated", key, judgment: examination.judgment });
  // The files may have changed while they were judged.
  await board.current(() => {});
}

function withEachCommandOnce(contracts: Contract[]): Contract[] {
  let seen = new Set<string>();
  return contracts.map((contract) => {
    const unseen = new Set(contract.commands).difference(seen);
    seen = seen.union(unseen);
    return { ...contract, commands: [...unseen] };
  });
}

/** From each file as the first task to change it found it, to the file as it is. */
function allChanges({ plan, ledger, tree }: PlanCoordinator): FileChange[] {
  const made = plan.tasks.flatMap(({ id }) => ledger.acceptedChanges(id));
  return [...Map.groupBy(made, ({ path }) => path)].map(([path, [first]]) => ({
    path,
    before: first!.before,
    after: tree.get(path) ?? null,
  }));
}
