/** Where a plan is written down: a file, or the spec note. It is read anew whenever it counts. */
import { basename, extname } from "node:path";
import { writeAll } from "../../../../sdk/ts/write_all.ts";
import { reasonOf, RoteError } from "../../../base/errors.ts";
import type { Home } from "../../../base/home.ts";
import { UNTITLED } from "../../notes/convert.ts";
import { readSpec, setTaskStatuses } from "../../notes/spec.ts";
import type { NoteTask, TaskStatus } from "../../notes/task.ts";
import { exactText } from "../../stage/directories.ts";
import type { TaskPhase } from "../state.ts";
import { nearMissesIn } from "./near_misses.ts";
import { linesOf, textUnder, unclosedFences } from "./outline.ts";
import { checkedPlan, type Plan, type PlanFault, type PlanTask } from "./plan.ts";
import { INTEGRATED_HEADING, integratedOf, parsePlan, withTicks } from "./plan_file.ts";
import { isPathLike, pathsIn } from "./prose.ts";
import { verificationFaults, verificationIn } from "./verification.ts";

const SPEC = "spec:";
const FILE_MIB = 1;
const CRITERIA_HEADING = new RegExp(`${INTEGRATED_HEADING.source}|^acceptance criteria`);
/** Not Verification alone, which is what agents call the reports that they append. */
const PLAN_HEADING = /^verification plan$/;
const COMMANDS_HEADING = new RegExp(`${INTEGRATED_HEADING.source}|${PLAN_HEADING.source}`);

const STATUSES: Record<TaskPhase, TaskStatus> = {
  pending: "PENDING",
  ready: "PENDING",
  running: "IN_PROGRESS",
  verifying: "REVIEW_REQUIRED",
  accepted: "COMPLETED",
  rejected: "NEEDS_FIX",
  blocked: "BLOCKED",
};

export interface PlanSource {
  /** The real path of a file, or `spec:` and the name of a workspace. */
  address: string;
  name: string;
  file?: string;
  read(): Plan;
  /** Ticks the boxes of the tasks that are accepted, and of no others. */
  show(states: Map<string, TaskPhase>): void;
}

export function specAddress(workspace: string): string {
  return SPEC + workspace;
}

export function sourceAt(home: Home, address: string): PlanSource {
  return address.startsWith(SPEC)
    ? specSource(home, address.slice(SPEC.length))
    : fileSource(address);
}

function fileSource(file: string): PlanSource {
  return {
    address: file,
    name: basename(file, extname(file)),
    file,
    read: () => parsePlan(readText(file), basename(file)),
    show(states) {
      const before = readText(file);
      const accepted = new Set(states.keys().filter((id) => states.get(id) === "accepted"));
      const after = withTicks(before, accepted);
      if (after === before) return;
      // The same length, so that no crash can leave it cut short.
      using handle = Deno.openSync(file, { write: true });
      writeAll(handle, after);
    },
  };
}

function readText(file: string): string {
  try {
    if (Deno.statSync(file).size > FILE_MIB * 2 ** 20) {
      throw new Error(`it is over the limit of ${FILE_MIB} MiB`);
    }
    const text = exactText(Deno.readFileSync(file));
    if (text === undefined) throw new Error("it is not UTF-8 text; save it as UTF-8");
    return text;
  } catch (error) {
    throw new RoteError("invalid_plan", `cannot read the plan ${file}: ${reasonOf(error)}`);
  }
}

function specSource(home: Home, workspace: string): PlanSource {
  return {
    address: specAddress(workspace),
    name: `spec-${workspace}`,
    read() {
      const { text, tasks } = readSpec(home, workspace);
      const context = text.replace(/^.*\]\(task:\/\/.*\n?/gm, "").trim();
      const lines = linesOf(context);
      const whole = integratedOf(textUnder(lines, CRITERIA_HEADING).trim());
      // Criteria name things in backticks, such as GET /health, that nobody meant to have run.
      const { commands } = verificationIn(textUnder(lines, COMMANDS_HEADING));
      const planned = verificationIn(textUnder(lines, PLAN_HEADING));
      const ids = idsByName(tasks);
      const written = tasks.map((task) => ({
        task: taskOf(task, ids),
        lines: linesOf(`${task.title}\n${task.content}`),
        names: [task.title, task.id, task.noteId],
      }));
      const plan = {
        title: `The spec of ${workspace}`,
        context,
        limits: {},
        tasks: written.map(({ task }) => task),
        integrated: { ...whole, commands },
      };
      const faults = [
        ...lostBlocksIn(context),
        ...unclosedFences(text),
        ...nearMissesIn(written),
        ...written.flatMap(({ task }) =>
          verificationFaults(verificationIn(task.verification), task.id)
        ),
        ...verificationFaults(planned, "Verification plan"),
      ];
      return checkedPlan(plan, `the spec of workspace ${workspace}`, faults);
    },
    show(states) {
      const statuses = [...states].map(([id, state]) => [id, STATUSES[state]]);
      setTaskStatuses(home, workspace, Object.fromEntries(statuses));
    },
  };
}

/** A plan that passed over such a block would be accepted with a task undone. */
function lostBlocksIn(spec: string): PlanFault[] {
  const messages = [
    spec.includes(UNTITLED) &&
    `a block had no title and made no task; write it again in place of ${UNTITLED}`,
    /^[ \t]*@@@ ?tasks?\b/im.test(spec) &&
    "a block is no task yet; give @@@task and @@@ a line each, and run rote note convert spec",
  ];
  return messages.filter((one) => one !== false)
    .map((message) => ({ code: "block-unconverted", path: "spec", message }));
}

function taskOf(
  { id, title, content, criteria, dependsOn, sections }: NoteTask,
  ids: Map<string, string>,
): PlanTask {
  const { inputs = "", verification = "" } = sections;
  return {
    id,
    title,
    description: content,
    criteria,
    verification,
    commands: verificationIn(verification).commands,
    dependsOn: dependsOn.flatMap((item) => idsIn(item, ids)),
    touches: touchesOf(sections),
    inputs: pathsIn(inputs).filter(isPathLike),
  };
}

/** By id, note and title, in lower case. Of two tasks with one title, the first counts. */
function idsByName(tasks: NoteTask[]): Map<string, string> {
  return new Map(
    tasks.toReversed().flatMap(({ id, noteId, title }) =>
      [id, noteId, title].map((name) => [name.toLowerCase(), id] as const)
    ),
  );
}

/** An item names one task, or several between commas. An unknown name is kept, to be refused. */
function idsIn(item: string, ids: Map<string, string>): string[] {
  const find = (name: string) => ids.get(name.toLowerCase());
  const whole = find(item);
  if (whole) return [whole];
  return item.split(",").map((name) => find(name.trim()) ?? name.trim());
}

function touchesOf({ touches, scope = "" }: NoteTask["sections"]): string[] | undefined {
  if (touches !== undefined) return pathsIn(touches);
  const paths = pathsIn(scope);
  // A scope in prose may name what is out of it.
  return paths.length > 0 && paths.every(isPathLike) ? paths : undefined;
}
