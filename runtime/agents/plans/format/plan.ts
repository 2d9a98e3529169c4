/** A plan: tasks, each with the contract that it is judged by. A plan file and the spec note each give one. */
import { RoteError } from "../../../base/errors.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { clip, plural } from "../../../base/text.ts";
import { dependencyOrder } from "../../../plays/format/dependency_order.ts";
import { patternFault } from "./task_paths.ts";

export const INTEGRATED = "integrated";
export const MAX_TASKS = 1000;
/** Each guess at a mistyped id compares it with every task. */
const MAX_GUESSES = 20;

/** What something is judged by. */
export interface TaskContract {
  id: string;
  title: string;
  /** All else that its author wrote about the work. */
  description: string;
  criteria: string[];
  /** How to verify it, as it was written. */
  verification: string;
  commands: string[];
  verifier?: ModelProfile;
}

/** Which intelligence is to do something. */
export interface ModelProfile {
  isRequired: boolean;
  model?: string;
  effort?: string;
  fallback?: string;
}

export interface PlanTask extends TaskContract {
  dependsOn: string[];
  /** Paths and globs that it may change. With no list, that is all in the working directory. */
  touches?: string[];
  /** Those that it reads, and whose change voids its acceptance. */
  inputs: string[];
  worker?: ModelProfile;
}

export interface PlanLimits {
  attempts: number;
  workers: number;
  minutes: number;
}

export const DEFAULT_LIMITS: PlanLimits = { attempts: 3, workers: 2, minutes: 30 };

export interface Plan {
  title: string;
  /** The goal, the non-goals and the design. */
  context: string;
  revision?: string;
  limits: Partial<PlanLimits>;
  tasks: PlanTask[];
  /** For the result of all the tasks together. It may have no criteria. */
  integrated: TaskContract;
}

export type PlanFault = { code: string; path: string; message: string };

/** The tasks of the spec have such ids. Those of a file are shorter. */
export function isSpecTaskId(id: string): boolean {
  return id.length > 30;
}

/** Gives the plan with each task after those that it depends on, or throws with every fault. */
export function checkedPlan(plan: Plan, name: string, known: PlanFault[] = []): Plan {
  const { tasks } = plan;
  if (tasks.length > MAX_TASKS) {
    throw new RoteError("invalid_plan", `${name} has more than ${MAX_TASKS} tasks`);
  }
  const ids = tasks.map(({ id }) => id);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const needsOf = ({ dependsOn }: PlanTask) => dependsOn.flatMap((id) => byId.get(id) ?? []);
  const { ordered, cycles } = dependencyOrder(tasks, needsOf);
  let guesses = 0;
  const guessFor = (id: string) => guesses++ < MAX_GUESSES ? didYouMean(id, ids) : "";
  const context = { ids, known: new Set(ids), guessFor };
  const ofTasks = tasks.flatMap((task, at) => faultsOf(task, at, context));
  const faults = [...known, ...ofTasks, ...cycles.map(cycleFault)];
  if (tasks.length === 0 && faults.length === 0) {
    const message = "it has no tasks; rote machine plans shows how to write one";
    faults.push({ code: "tasks-missing", path: name, message });
  }
  if (faults.length === 0) return { ...plan, tasks: ordered };
  const labelOf = (path: string) =>
    isSpecTaskId(path) ? tasks.find(({ id }) => id === path)?.title ?? path : path;
  const lines = faults.map(({ path, message }) => `${clip(labelOf(path), 80)}: ${message}`);
  const message = [`${name} has ${plural(faults.length, "fault")}`, ...lines].join("\n  ");
  throw new RoteError("invalid_plan", message, { details: { faults } });
}

function faultsOf(
  { id, criteria, dependsOn, touches = [], inputs }: PlanTask,
  at: number,
  { ids, known, guessFor }: { ids: string[]; known: Set<string>; guessFor(id: string): string },
): PlanFault[] {
  const faults: PlanFault[] = [];
  const fault = (code: string, message: string) => faults.push({ code, path: id, message });
  const first = ids.findIndex((one) => one.toLowerCase() === id.toLowerCase());
  if (first < at || id.toLowerCase() === INTEGRATED) fault("id-duplicate", "that id is taken");
  if (criteria.length === 0) {
    fault("criterion-missing", "it has no criterion, under Acceptance or Definition of Done");
  }
  for (const other of dependsOn.filter((one) => !known.has(one))) {
    fault("dependency-unknown", `it depends on ${other}, which is no task${guessFor(other)}`);
  }
  for (const pattern of [...touches, ...inputs]) {
    const message = patternFault(pattern);
    if (message) fault("path-invalid", message);
  }
  return faults;
}

function cycleFault(cycle: PlanTask[]): PlanFault {
  const names = cycle.map(({ id, title }) => isSpecTaskId(id) ? title : id);
  const message = `it is in a cycle: ${names.join(" depends on ")}`;
  return { code: "dependency-cycle", path: cycle[0]!.id, message };
}
