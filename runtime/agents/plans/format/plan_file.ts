/** Reads a plan from Markdown, and ticks its boxes. */
import { labelOn, type TaskPart } from "../../labels.ts";
import { headerIn, limitsOf, readProfile, taskFields } from "./fields.ts";
import { nearMissesIn } from "./near_misses.ts";
import {
  indentOf,
  isUnder,
  joinLines,
  type Line,
  linesOf,
  textUnder,
  unclosedFences,
} from "./outline.ts";
import { checkedPlan, INTEGRATED, type Plan, type PlanFault, type PlanTask } from "./plan.ts";
import { isNone, itemsIn, pathsIn, saysNone } from "./prose.ts";
import { verificationFaults, verificationIn } from "./verification.ts";

const BOX = /^(\s*(?:[-*+]|\d+[.)])\s+\[)[ xX]\]\s+(.*)/;
/** What is meant as a task's box and is none, such as `- [] T3` or `-[ ] T3`. */
const BROKEN_BOX = /^\s*(?:[-*+]|\d+[.)])?\s*\[\s*[^\]\s]?\s*\]\s*(.*)/;
const NAMED = /^([A-Za-z0-9](?:[\w.-]{0,22}\w)?)(?:\s+[-–—]\s+|\s*[:–—]\s*)(\S.*)/;
const TASKS = /^tasks$/;

const VERIFICATION = /^verification( plan)?$/;

export const INTEGRATED_HEADING =
  /^(integrated[ -](accept|verif)|(integration|final|overall)[ -]acceptance)/;

interface Block {
  head: Line;
  id?: string;
  title: string;
  lines: Line[];
  isBroken: boolean;
}

export function parsePlan(source: string, name: string): Plan {
  const lines = linesOf(source);
  const faults = unclosedFences(source);
  const blocks = blocksOf(lines);
  const written = blocks.flatMap((block) => {
    const task = taskOf(block, faults);
    return task ? { task, lines: [block.head, ...block.lines], names: [task.id] } : [];
  });
  const tasks = written.map(({ task }) => task);
  const ids = new Map(tasks.map(({ id }) => [id.toLowerCase(), id]));
  for (const task of tasks) {
    task.dependsOn = task.dependsOn.map((id) => ids.get(id.toLowerCase()) ?? id);
  }
  faults.push(...nearMissesIn(written));
  const inTasks = new Set(blocks.flatMap(({ head, lines }) => [head, ...lines]));
  const rest = lines.filter((line) => !inTasks.has(line) && !isUnder(line, INTEGRATED_HEADING));
  const heading = lines.find(({ text, isCode }) => !isCode && text.startsWith("# "));
  const limits = limitsOf(headerIn(rest, "limits", "limit") ?? "", (message) => {
    faults.push({ code: "limits-invalid", path: "Limits", message });
  });
  const integrated = integratedOf(textUnder(lines, INTEGRATED_HEADING));
  // A heading that has tasks under it is the name of the plan or of a phase.
  if (!blocks.some(({ head }) => isUnder(head, VERIFICATION))) {
    const verification = verificationIn(textUnder(rest, VERIFICATION));
    integrated.commands.push(...verification.commands);
    faults.push(...verificationFaults(verification, "Verification"));
  }
  const plan = {
    title: heading?.text.slice(2).trim() ?? name,
    context: joinLines(rest.filter((line) => !isUnder(line, TASKS))),
    revision: headerIn(rest, "revision"),
    limits,
    tasks,
    integrated,
  };
  return checkedPlan(plan, name, faults);
}

/** Ticks the boxes of these tasks and clears those of the others. Every other byte stays. */
export function withTicks(source: string, accepted: Set<string>): string {
  const raw = source.split(/(?<=\n|\r(?!\n))/);
  for (const { head: { at }, id, isBroken } of blocksOf(linesOf(source))) {
    if (id === undefined || isBroken) continue;
    raw[at] = raw[at]!.replace(/\[[ \u00a0xX]\]/, (box) => {
      if (/x/i.test(box) === accepted.has(id)) return box;
      // The file must keep its length, and a no-break space has two bytes.
      if (box === "[\u00a0]") return "[x] ";
      return box === "[ ]" ? "[x]" : "[ ]";
    });
  }
  return raw.join("");
}

export function integratedOf(text: string): Plan["integrated"] {
  return {
    id: INTEGRATED,
    title: "The result of all the tasks together",
    description: "",
    criteria: itemsIn(text.trim()),
    verification: "",
    commands: verificationIn(text).commands,
  };
}

/** A task is a box under Tasks, or anywhere if there is no such heading, with the lines up to the next. */
function blocksOf(lines: Line[]): Block[] {
  const hasSection = lines.some((line) => isUnder(line, TASKS));
  const blocks: Block[] = [];
  let open: Block | undefined;
  for (const line of lines) {
    const isInScope = !isUnder(line, INTEGRATED_HEADING) && (!hasSection || isUnder(line, TASKS));
    const isNested = open && indentOf(line) > indentOf(open.head) + 1;
    const opened = isInScope && !isNested ? blockAt(line) : undefined;
    if (opened && (hasSection || opened.id)) {
      open = opened;
      blocks.push(opened);
    } else if (!line.isCode && /^#{1,6}\s/.test(line.text) && !(open && namesPart(line, open))) {
      open = undefined;
    } else {
      open?.lines.push(line);
    }
  }
  return blocks;
}

/** Whether a heading, such as `#### Verification`, stands for a field of the task above it. */
function namesPart(heading: Line, { head }: Block): boolean {
  const label = labelOn(heading.text);
  return label?.part !== undefined && label.level > 2 && heading.under.length > head.under.length;
}

function blockAt(head: Line): Block | undefined {
  const box = BOX.exec(head.text)?.[2];
  const text = box ?? BROKEN_BOX.exec(head.text)?.[1];
  if (head.isCode || text === undefined) return undefined;
  const label = withoutBold(text);
  const [, id, title = label] = NAMED.exec(label) ?? [];
  const isBroken = box === undefined;
  if (isBroken && id === undefined) return undefined;
  return { head, id, title: withoutBold(title), lines: [], isBroken };
}

/** Only the bold that it starts with, since the same signs within a title may be a glob or a name. */
function withoutBold(text: string): string {
  const bold = /^(\*\*|__)([\w.-]{1,24}(?:\s*[-:–—])?)\1(?!\w)/.exec(text) ??
    /^(\*\*|__)(.*)\1/.exec(text);
  return (bold ? bold[2] + text.slice(bold[0].length) : text.replace(/^(\*\*|__)/, "")).trim();
}

function taskOf(block: Block, faults: PlanFault[]): PlanTask | undefined {
  const { head, id, title, lines } = block;
  function fault(code: string, message: string): void {
    faults.push({ code, path: id ?? `line ${head.at + 1}`, message });
  }
  if (id === undefined) {
    fault("id-missing", "a task starts with its id, as in **T1 - Parse dates**");
    return undefined;
  }
  if (block.isBroken) fault("box-invalid", 'its line must start with "- [ ] "');
  const fields = taskFields(lines);
  const all = (part?: TaskPart) =>
    fields.filter((one) => one.part === part).map(({ text }) => text);
  const joined = (part: TaskPart) => all(part).join("\n\n");
  const profile = (key: TaskPart) =>
    readProfile(joined(key), (message) => fault("profile-invalid", `${key}: ${message}`));
  const verifications = fields.filter(({ part }) => part === "verify")
    .map(({ indented }) => verificationIn(indented));
  faults.push(...verifications.flatMap((one) => verificationFaults(one, id)));
  return {
    id,
    title,
    description: [
      ...all(),
      ...all("artifact").map((text) => `Deliver: ${text}`),
      ...all("stop").filter((text) => !isNone(text)).map((text) => `Stop if: ${text}`),
    ].filter(Boolean).join("\n\n"),
    dependsOn: all("depends on").filter((text) => !saysNone(text)).flatMap(pathsIn),
    touches: all("touches").length > 0 ? pathsIn(joined("touches")) : undefined,
    inputs: pathsIn(joined("inputs")),
    criteria: all("acceptance").flatMap(itemsIn),
    verification: joined("verify"),
    commands: verifications.flatMap(({ commands }) => commands),
    worker: profile("worker execution"),
    verifier: profile("verifier execution"),
  };
}
