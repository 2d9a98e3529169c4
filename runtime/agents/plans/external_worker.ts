/** Lets an agent outside do a plan's work, under the same rules. Its verdicts are self-checks, and say so. */
import { existsSync } from "node:fs";
import { RoteError } from "../../base/errors.ts";
import { didYouMean } from "../../base/nearest.ts";
import { realPathOf } from "../../sandbox/paths.ts";
import { paragraphs } from "../stage/prompt.ts";
import { AttemptRun, CHECKING } from "./attempt.ts";
import type { PlanCoordinator } from "./coordinator.ts";
import { nextWithWorker } from "./controller.ts";
import { Unavailable, type VerifierInput } from "./agent_provider.ts";
import type { Execution, TaskPhase } from "./state.ts";
import { INTEGRATED, isSpecTaskId, type PlanTask, type TaskContract } from "./format/plan.ts";
import type { PlanSession } from "./session.ts";
import { type AttemptContext, HostAttemptRunner } from "./attempt_runner.ts";
import { contextOf, criteriaText, ranText, workerText } from "./prompts.ts";
import { digestOf } from "./git/trees.ts";
import { criteriaOf, VERDICT_FORM, verdictFaults } from "./verdict.ts";
import { runFinalAcceptance } from "./final_acceptance.ts";

const OUTSIDE = { requested: "inherited", resolved: "an agent outside", actual: "unknown" };

/** What the agent outside is to do now. */
export interface ExternalInstruction {
  action: "work" | "verdict";
  task: TaskContract;
  /** Where the files are. */
  folder: string;
  brief: string;
}

class SelfCheck extends HostAttemptRunner {
  constructor(context: AttemptContext, contract: TaskContract, private readonly verdict: string) {
    super(context, contract);
  }

  override verify({ contract }: VerifierInput) {
    return Promise.resolve({
      criteria: criteriaOf(this.context.gateway.vault.redactor.text(this.verdict), contract),
      verifier: { ...OUTSIDE, independence: "self-check" as const },
    });
  }
}

/**
 * The agent's next instruction: for a task under way, else a new one. Undefined if the plan is done
 * or stuck.
 */
export async function nextInstruction(
  session: PlanSession,
): Promise<ExternalInstruction | undefined> {
  const { coordinator, context, start } = session;
  await recover(session);
  const turn = await coordinator.current(async (tree): Promise<ExternalInstruction | undefined> => {
    const [open] = coordinator.planState.idsIn("running", "verifying");
    if (open) return instructionFor(session, coordinator.task(open)!);
    const task = nextWithWorker(coordinator, outsideWorker, Date.now)?.task;
    if (!task) return undefined;
    const { carried } = coordinator.assignmentOf(task);
    const root = `${start.records}/work/rote-${context.record.id.replace(/\W/g, "")}-${task.id}`;
    context.repository.checkouts.remove(root);
    const checkout = await context.repository.checkouts.add(root, tree, carried);
    coordinator.dispatch(task, { run: context.record.id, worker: OUTSIDE, checkout });
    return instructionFor(session, task);
  });
  if (turn || !coordinator.areAllAccepted || coordinator.integrated) return turn;
  const { integrated } = coordinator.plan;
  if (integrated.criteria.length > 0) {
    const brief = verdictInstructions(integrated);
    return { action: "verdict", task: integrated, folder: start.folder, brief };
  }
  using runner = new HostAttemptRunner(context, integrated);
  await runFinalAcceptance(coordinator, runner, context.signal);
}

/** Takes the files of the task's checkout, and runs the host's checks. Until its verdict, it can be done again. */
export async function submit(
  session: PlanSession,
  id: string,
  summary: string,
): Promise<{ task: PlanTask; turn?: ExternalInstruction }> {
  const { coordinator, context } = session;
  await recover(session);
  const task = taskIn(session, id, ["running", "verifying"]);
  const { checkout } = coordinator.planState.lastAttempt(task.id);
  if (!checkout) {
    throw new RoteError("usage", `${task.id} was given to an intelligence`, {
      hint: "rote plan next hands it out anew",
    });
  }
  using runner = new HostAttemptRunner(context, task);
  const attempt = new AttemptRun(coordinator, task, runner);
  const changes = await context.repository.checkouts.changesIn(checkout);
  attempt.receive({ changes, summary: context.gateway.vault.redactor.text(summary) });
  await attempt.run(["evidence"], context.signal);
  if (coordinator.planState.of(task.id).state !== "verifying") {
    context.repository.checkouts.remove(checkout.root);
    return { task };
  }
  const turn = instructionFor(session, task);
  const brief = paragraphs([ranText(attempt.planChecks.judgment.ran), turn.brief]);
  return { task, turn: { ...turn, brief } };
}

/** A verdict that is malformed changes nothing. The commands are run again, on the files as they will be. */
export async function giveVerdict(
  session: PlanSession,
  id: string,
  verdict: string,
): Promise<TaskContract> {
  const { coordinator, context } = session;
  await recover(session);
  await coordinator.current(() => {});
  const task = id.toLowerCase() === INTEGRATED ? undefined : taskIn(session, id, ["verifying"]);
  if (!task) requireOpenFinalAcceptance(coordinator);
  const contract = task ?? coordinator.plan.integrated;
  const faults = verdictFaults(verdict, contract);
  if (faults.length > 0) {
    throw new RoteError("invalid_arguments", ["that is no verdict", ...faults].join("\n  "), {
      hint: `give one as ${VERDICT_FORM}`,
    });
  }
  if (task) await requireAsSubmitted(session, task);
  using runner = new SelfCheck(context, contract, verdict);
  if (!task) {
    await runFinalAcceptance(coordinator, runner, context.signal);
    return contract;
  }
  const { checkout } = coordinator.planState.lastAttempt(task.id);
  await new AttemptRun(coordinator, task, runner).run(CHECKING, context.signal);
  if (checkout) context.repository.checkouts.remove(checkout.root);
  return task;
}

function requireOpenFinalAcceptance({ areAllAccepted, integrated }: PlanCoordinator): void {
  if (!areAllAccepted) {
    throw new RoteError("usage", "the whole is judged once every task is accepted", {
      hint: "rote plan next",
    });
  }
  if (integrated) {
    throw new RoteError("usage", `the whole, as it is, has the verdict ${integrated.verdict}`, {
      hint: "rote plan next --renew opens one that is not accepted",
    });
  }
}

/** The verdict is about the files that the agent sees, and those that land are the submitted ones. */
async function requireAsSubmitted({ coordinator, context }: PlanSession, { id }: PlanTask) {
  const { checkout, changes } = coordinator.planState.lastAttempt(id);
  if (!checkout || !existsSync(checkout.root)) return;
  const present = await context.repository.checkouts.changesIn(checkout);
  if (digestOf(present) === digestOf(changes!)) return;
  throw new RoteError("usage", `the files of ${id} have changed since they were submitted`, {
    hint: `rote plan submit ${id}`,
  });
}

function outsideWorker({ worker, verifier }: PlanTask): Execution {
  if (!worker?.isRequired && !verifier?.isRequired) return OUTSIDE;
  throw new Unavailable(
    "its execution profile is required, and an agent outside cannot be held to it",
  );
}

function instructionFor({ coordinator, start }: PlanSession, task: PlanTask): ExternalInstruction {
  const { state, history } = coordinator.planState.of(task.id);
  const folder = history.at(-1)!.checkout?.folder ?? start.folder;
  if (state === "verifying") {
    return { action: "verdict", task, folder, brief: verdictInstructions(task) };
  }
  const assignment = coordinator.assignmentOf(task);
  const brief = paragraphs([contextOf(coordinator.plan), workerText(assignment)]);
  return { action: "work", task, folder, brief };
}

function verdictInstructions(contract: TaskContract): string {
  return paragraphs([
    `Judge each criterion of ${contract.id} (${contract.title}) by what you can observe:`,
    criteriaText(contract),
    `Answer as ${VERDICT_FORM}. It will be recorded as a self-check.`,
  ]);
}

/** Finds a task by its id in any letter case, or by the start of a UUID, and checks its state. */
function taskIn({ coordinator }: PlanSession, typed: string, wanted: TaskPhase[]): PlanTask {
  const { tasks } = coordinator.plan;
  const task = tasks.find(({ id }) =>
    id.toLowerCase() === typed.toLowerCase() ||
    (typed.length >= 8 && isSpecTaskId(id) && id.startsWith(typed))
  );
  if (!task) {
    const advice = didYouMean(typed, tasks.map(({ id }) => id));
    throw new RoteError("not_found", `the plan has no task ${typed}${advice}`);
  }
  const state = coordinator.planState.stateOf(task);
  if (wanted.includes(state)) return task;
  throw new RoteError("usage", `${task.id} is ${state}, and not ${wanted[0]}`, {
    hint: "rote plan next says what to do",
  });
}

/** The work in a checkout that was deleted is handed out again. */
async function recover({ coordinator }: PlanSession): Promise<void> {
  await coordinator.recover();
  for (const task of coordinator.planState.idsIn("running", "verifying")) {
    const { state, history } = coordinator.planState.of(task);
    const { checkout } = history.at(-1)!;
    if (!checkout || realPathOf(checkout.root) !== undefined) continue;
    if (state === "running") coordinator.record({ type: "abandoned", task });
    else coordinator.record({ type: "voided", task, reason: "its checkout is gone" });
  }
}
