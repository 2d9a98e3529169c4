/** Prints what a plan asks, and where it stands. */
import type { PlanCoordinator } from "../../../agents/plans/coordinator.ts";
import {
  INTEGRATED,
  type Plan,
  type PlanTask,
  type TaskContract,
} from "../../../agents/plans/format/plan.ts";
import type { PlanStart } from "../../../agents/plans/plan_runs.ts";
import { planReport, shortTaskId, type TaskReport } from "../../../agents/plans/report.ts";
import { RoteError } from "../../../base/errors.ts";
import { table } from "../../../base/format.ts";
import { clip, oneLine, plural } from "../../../base/text.ts";
import type { Outcome } from "../command.ts";

const GO_ON =
  "once the cause is mended, plan run or plan next --renew goes on with new attempts and time, and keeps what is accepted";

export function outlineOf({ tasks, integrated }: Plan): Outcome {
  const entries = tasks.map(({ id, title, dependsOn, touches = null, criteria, commands }) => ({
    id,
    title,
    state: dependsOn.length > 0 ? "pending" : "ready",
    attempts: 0,
    depends_on: dependsOn,
    touches,
    criteria,
    commands,
  }));
  const rows = tasks.flatMap(outlineRows);
  const { criteria, commands } = integrated;
  if (criteria.length + commands.length > 0) rows.push([INTEGRATED, judgedBy(integrated)]);
  return { data: { tasks: entries, integrated: { criteria, commands } }, rows };
}

export function planStatus(
  coordinator: PlanCoordinator,
  { run, start }: { run?: string; start: PlanStart },
): Outcome & { data: object; isDone: boolean } {
  const { tasks, integrated, deadline, isDone } = planReport(coordinator);
  const rows = tasks.map((task) => [
    shortTaskId(task.id),
    clip(oneLine(task.title), 50),
    stateText(task),
    plural(task.attempts, "attempt"),
    reasonText(task),
  ]);
  rows.push([INTEGRATED, "", stateText(integrated), "", reasonText(integrated)]);
  const isLate = run !== undefined && !isDone && Date.now() >= coordinator.planState.deadline;
  return {
    data: {
      run_id: run ?? null,
      tasks,
      integrated,
      deadline: run ? deadline : null,
      record: run ? start.records : null,
    },
    text: isLate ? `${table(rows)}\nno task starts after ${deadline}` : table(rows),
    note: run && `the record is in ${start.records}`,
    isDone,
  };
}

export function unfinished(coordinator: PlanCoordinator): RoteError {
  return new RoteError("plan_unfinished", unfinishedText(coordinator), { hint: GO_ON });
}

function unfinishedText({ plan: { tasks }, planState }: PlanCoordinator): string {
  const open = tasks.filter(({ id }) => !planState.isAccepted(id)).length;
  if (open === 0) return "every task is accepted, but not their integrated result";
  const verb = open === 1 ? "is" : "are";
  const late = Date.now() >= planState.deadline ? ", and the deadline has passed" : "";
  return `${open} of ${plural(tasks.length, "task")} ${verb} not accepted${late}`;
}

function outlineRows(task: PlanTask): string[][] {
  const { id, title, dependsOn, touches } = task;
  const changed = touches ? touches.join(", ") || "nothing" : "any file, and so runs alone";
  const rows = [[shortTaskId(id), clip(oneLine(title), 80)]];
  if (dependsOn.length > 0) rows.push(["", `after ${dependsOn.map(shortTaskId).join(", ")}`]);
  rows.push(["", `changes ${changed}`], ["", judgedBy(task)]);
  return rows;
}

function judgedBy({ criteria, commands }: TaskContract): string {
  const count = criteria.length === 1 ? "1 criterion" : `${criteria.length} criteria`;
  const listed = commands.map((one) => `\`${oneLine(one)}\``).join(", ");
  return `${count}; runs ${listed || plural(0, "command")}`;
}

function stateText({ state, independence }: Pick<TaskReport, "state" | "independence">): string {
  return independence === "self-check" ? `${state} (self-check)` : state;
}

function reasonText({ reason = "" }: Pick<TaskReport, "reason">): string {
  return clip(oneLine(reason), 240);
}
