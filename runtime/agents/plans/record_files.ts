/** The files that show a plan's record to people. They are written from it, and never read back. */
import { writeAtomically } from "../../base/home.ts";
import { oneLine } from "../../base/text.ts";
import type { PlanCoordinator } from "./coordinator.ts";
import type { Execution, Judgment, PlanState, TaskAttempt } from "./state.ts";
import { INTEGRATED, type Plan, type PlanTask, type TaskContract } from "./format/plan.ts";
import { planReport } from "./report.ts";
import { ranText } from "./prompts.ts";
import { digestOf } from "./git/trees.ts";

/** What does not change while a process works on the plan. */
export interface PlanRunHeader {
  run: string;
  address: string;
  folder: string;
  commit?: string;
  dirty: string[];
  roles: string;
  permissions: string;
}

/** With `only`, the files of that task alone are renewed, beside state.md. */
export function writeRecord(
  folder: string,
  coordinator: PlanCoordinator,
  { heading, only }: { heading: PlanRunHeader; only?: string },
): void {
  Deno.mkdirSync(folder, { recursive: true });
  const { plan, planState } = coordinator;
  for (const task of plan.tasks.filter(({ id }) => only === undefined || id === only)) {
    for (const attempt of planState.of(task.id).history) {
      const stem = `${folder}/${stemOf(task, attempt)}`;
      write(`${stem}-worker.md`, workerLines(task, attempt));
      if (!attempt.judgment) continue;
      write(`${stem}-verifier.md`, verifierLines(plan, task, attempt.judgment, attempt));
    }
  }
  const { integrated } = planState;
  if (integrated) {
    const lines = verifierLines(plan, plan.integrated, integrated.judgment);
    write(`${folder}/${INTEGRATED}-verifier.md`, lines);
  }
  write(`${folder}/state.md`, stateLines(coordinator, heading));
}

/** A new file takes its place, so that a link is not written through and no reader sees a half. */
function write(path: string, lines: (string | false | undefined)[]): void {
  const text = `${lines.filter(Boolean).join("\n\n")}\n`;
  writeAtomically(path, (draft) => Deno.writeTextFileSync(draft, text, { createNew: true }));
}

function stemOf({ id }: TaskContract, { number }: TaskAttempt): string {
  return `${id}-attempt-${number}`;
}

function stateLines(coordinator: PlanCoordinator, heading: PlanRunHeader) {
  const { run, address, folder, commit, dirty, roles, permissions } = heading;
  const { plan, planState: { limits, deadline } } = coordinator;
  const report = planReport(coordinator);
  const rows = plan.tasks.map((task) => rowOf(task, coordinator.planState));
  const reasons = [...report.tasks, { id: INTEGRATED, ...report.integrated }]
    .flatMap(({ id, reason }) => reason ? [[id, reason]] : []);
  const until = new Date(deadline).toISOString();
  return [
    `# State of ${oneLine(plan.title)}`,
    facts({
      Goal: plan.title,
      Plan: `${address}, revision ${plan.revision ?? "unnumbered"} (${digestOf(plan.tasks)})`,
      Run: run,
      "Working directory": folder,
      "Starting commit": commit ?? "none",
      "Initially dirty or untracked": dirty.join(", ") || "none",
      Limits: `${limits.attempts} attempts, ${limits.workers} workers, no dispatch after ${until}`,
      Roles: roles,
      Permissions: permissions,
      "Integrated acceptance": report.integrated.state,
    }),
    table(rows),
    facts(Object.fromEntries(reasons)),
  ];
}

function rowOf(task: PlanTask, planState: PlanState): Record<string, string> {
  const { history, attempts } = planState.of(task.id);
  const last = history.at(-1);
  const judgment = last?.judgment;
  const verifier = judgment?.verifier;
  return {
    Task: `${task.id} ${task.title}`,
    "Depends on": task.dependsOn.join(", ") || "none",
    State: planState.stateOf(task),
    Attempt: String(attempts),
    Worker: last?.run ?? "unassigned",
    Verifier: verifier ? `${judgment.run} (${verifier.independence})` : "unassigned",
    "Worker execution": last?.worker.resolved ?? "inherited",
    "Verifier execution": verifier?.resolved ?? "inherited",
    "Input revision": last?.revision ?? "pending",
    Artifact: last?.changes ? last.commit ?? digestOf(last.changes) : "pending",
    Evidence: judgment ? `${stemOf(task, last)}-verifier.md` : "pending",
  };
}

function workerLines(task: PlanTask, attempt: TaskAttempt) {
  const { number, run, worker, revision, changes, summary } = attempt;
  return [
    facts({
      Task: `${task.id} / ${number}`,
      Worker: run,
      Execution: executionText(worker),
      "Input revision": revision,
      "Changed paths": changes ? changes.map(({ path }) => path).join(", ") || "none" : "pending",
      "Diff identity": changes ? digestOf(changes) : "pending",
    }),
    summary && `The worker's own account, which is no evidence:\n\n${summary.replace(/^/gm, "> ")}`,
  ];
}

function verifierLines(
  plan: Plan,
  contract: TaskContract,
  judgment: Judgment,
  attempt?: TaskAttempt,
) {
  const { verdict, verifier, criteria, ran, reason, revision } = judgment;
  const dependents = plan.tasks.filter(({ dependsOn }) => dependsOn.includes(contract.id))
    .map(({ id }) => id).join(", ");
  const rows = criteria.map((one) => ({
    Criterion: `${one.index}. ${one.criterion}`,
    Verdict: one.verdict,
    "Evidence and correction": one.evidence,
  }));
  const unjudged = contract.criteria.length > criteria.length;
  return [
    facts({
      Task: attempt ? `${contract.id} / ${attempt.number}` : contract.id,
      Profile: /^\W*pragmatic/i.test(contract.verification) ? "pragmatic" : "production",
      Artifact: [
        attempt?.changes?.map(({ path }) => path).join(", "),
        attempt?.commit && `commit ${attempt.commit}`,
        revision && `content ${revision}`,
      ].filter(Boolean).join("; ") || "none",
      Verifier: verifier ? `${judgment.run} (${executionText(verifier)})` : "rote's own checks",
      Independence: verifier?.independence ?? "independent",
      Overall: verdict,
    }),
    rows.length > 0 && table(rows),
    reason && indented(reason),
    ran.length > 0 &&
    `The commands, in a fresh checkout of the working directory:\n\n${indented(ranText(ran))}`,
    facts({
      "Downstream consequence": dependents === ""
        ? "none"
        : `${verdict === "ACCEPT" ? "releases" : "holds back"} ${dependents}`,
      "Unchecked scope": unjudged
        ? "the criteria, which no verifier judged"
        : "all that no criterion names",
    }),
  ];
}

function executionText({ requested, resolved, actual }: Execution): string {
  return `requested ${requested}; resolved ${resolved}; actual ${actual}`;
}

function facts(values: Record<string, string>): string {
  return Object.entries(values).map(([name, value]) => `${name}: ${oneLine(value)}`).join("\n\n");
}

/** There is at least one row, and its keys are the heads. */
function table(rows: Record<string, string>[]): string {
  const heads = Object.keys(rows[0]!);
  const escaped = (cell: string) => oneLine(cell).replace(/[|<\\]/g, "\\$&");
  const lines = [heads, heads.map(() => "---"), ...rows.map(Object.values)];
  return lines.map((cells) => `| ${cells.map(escaped).join(" | ")} |`).join("\n");
}

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "    ");
}
