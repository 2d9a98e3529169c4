/** Finds the lines of a task that were read as prose, though they most likely state a part of it. */
import leven from "leven";
import { clip } from "../../../base/text.ts";
import { type Label, labelOn, PARTS_BY_NAME, plainName, type TaskPart } from "../../labels.ts";
import { isCommandLine } from "./command_lines.ts";
import { indentOf, joinLines, type Line } from "./outline.ts";
import { MAX_TASKS, type PlanFault, type PlanTask } from "./plan.ts";
import { isPathLike, pathsIn } from "./prose.ts";
import { verificationIn } from "./verification.ts";

/** Names that may be meant as a part, or not: `Requires: T1` is a dependency, `Requires: Node` none. */
const ORDERS =
  /^(depend|(un)?block|require|need|after$|before$|follows|pre(req|cond|dec)|wait|buildson|upstream)/;
const CHECKS =
  /^(verif|validat|test|check|command|cmd$|proof$|gates?$)|(tests?|checks?|commands?)$/;
const PROFILES = /^(worker|verifier)(exec|profile|model|$)/;

/** Within a line, as in "Describe it (after T1)", "Requires T1" and "it works. Verify: `npm test`". */
const STATED_ORDER =
  /(?<!(?:\bnot|n't|\bnothing) )(?:\b(?:depends[ _-]?on|blocked[ _-]by|dependencies|deps)\b|[([](?:after|needs|requires)\b)|^[\s*+-]*(?:after|needs|requires|waits? (?:for|on)) /i;
const STATED_CHECK =
  /\bverif(?:y|ication)(?: with| by| using| via)?[*_]* ?(?:[:;=|–—-][*_]*\s*(?=`)|(?=`[^`]+`\.?$))/i;
/** How far below its label the text of a part is looked at. */
const MAX_LINES = 50;

interface WrittenTask {
  task: PlanTask;
  /** With its title. */
  lines: Line[];
  /** What other tasks may call it. */
  names: string[];
}

export function nearMissesIn(written: WrittenTask[]): PlanFault[] {
  if (written.length > MAX_TASKS) return [];
  const byId = new Map(written.map(({ task }) => [task.id, task]));
  const byFirstWord = Map.groupBy(
    written.flatMap(({ task, names }) => names.map((name) => ({ task, words: wordsOf(name) }))),
    ({ words }) => words[0],
  );
  const earlier = new Map<PlanTask, Set<PlanTask>>();
  const before = (task: PlanTask) =>
    earlier.getOrInsertComputed(task, () => dependenciesOf(task, byId));
  return written.flatMap(({ task, lines }) => {
    const isUnordered = (other: PlanTask) => !before(task).has(other) && !before(other).has(task);
    const namesUnordered = (text: string) => {
      const said = wordsOf(text);
      return said.some((first, at) =>
        byFirstWord.get(first)?.some(({ task: other, words }) =>
          words.every((word, offset) => said[at + offset] === word) && isUnordered(other)
        )
      );
    };
    return lines.flatMap((line, at) => {
      const meant = line.isCode ? undefined : partMeant(lines, at, { task, namesUnordered });
      if (!meant) return [];
      const label = meant[0]!.toUpperCase() + meant.slice(1);
      const message = `"${clip(line.text.trim(), 60)}" would be taken for prose; ` +
        `start a line of the task with "${label}:" if that is meant, or else reword it`;
      return { code: "key-unknown", path: task.id, message };
    });
  });
}

interface Evidence {
  task: PlanTask;
  /** Whether a text names a task that may run at the same time as this one. */
  namesUnordered(text: string): boolean;
}

function partMeant(lines: Line[], at: number, evidence: Evidence): TaskPart | undefined {
  const { task, namesUnordered } = evidence;
  const losesCommand = (text: string) =>
    verificationIn(text).commands.some((code) =>
      isCommand(code, text) && !task.commands.includes(code)
    );
  const { text } = lines[at]!;
  const after = (pattern: RegExp) => text.slice(pattern.exec(text)?.index ?? text.length);
  const order = after(STATED_ORDER).split(/[.;)\]](?:\s|$)/)[0]!;
  if (order !== "" && namesUnordered(order)) return "depends on";
  const [check] = /`[^`]+`/.exec(after(STATED_CHECK)) ?? [];
  if (check && losesCommand(check)) return "verify";

  const label = labelOn(text);
  if (!label) return undefined;
  const name = plainName(label.name);
  // Deeper down, "Run: `npm install`" is one of the steps and "Accepted: …" one of the criteria.
  const first = lines.slice(1, MAX_LINES).find(({ text }) => text !== "");
  const isOutermost = label.level > 0 || indentOf(lines[at]!) <= indentOf(first ?? lines[0]!);
  const part = label.part ?? mistyped(name);
  const value = () => valueOf(label, lines, at);
  if ((part === "depends on" || ORDERS.test(name)) && namesUnordered(value())) return "depends on";
  const isCheck = part === "verify" || CHECKS.test(name) || (isOutermost && name === "run");
  if (isCheck && losesCommand(value())) return "verify";
  if (label.part || !isOutermost) return undefined;
  if (PROFILES.test(name) && /^\S+$|;/.test(label.value)) {
    return name.startsWith("w") ? "worker execution" : "verifier execution";
  }
  const isProse = part === "inputs" && !pathsIn(value()).every(isPathLike);
  return isProse ? undefined : part;
}

/** "Verfiy" is Verify. Names as short as Stop are too much like other words. */
function mistyped(typed: string): TaskPart | undefined {
  for (const [name, part] of PARTS_BY_NAME) {
    if (name.length <= 5 || name[0] !== typed[0]) continue;
    const isSwapped = [...name].sort().join() === [...typed].sort().join();
    if (leven(name, typed) <= (name.length > 9 || isSwapped ? 2 : 1)) return part;
  }
}

/** `npm test` is one, and so is `pytest` by itself. `parse` in a sentence and `a_test.ts` are not. */
function isCommand(code: string, text: string): boolean {
  if (!text.includes("`") && isCommandLine(code)) return true;
  if (/^(\.\/|\w+=|[a-z][\w./-]* )/.test(code) || /```|~~~/.test(text)) return true;
  return text.replace(/^[-*+\s]+|[.\s]+$/g, "") === `\`${code}\`` && !isPathLike(code);
}

/** The rest of the line, and what stands below it up to the next label that is no deeper. */
function valueOf(label: Label, lines: Line[], at: number): string {
  const below = lines.slice(at + 1, at + 1 + MAX_LINES);
  const end = below.findIndex((line) => {
    if (line.isCode || line.text === "") return false;
    if (label.level > 0) return line.text.startsWith("#");
    if (indentOf(line) > indentOf(lines[at]!)) return false;
    return label.isBullet || label.value !== "" || labelOn(line.text) !== undefined;
  });
  const flush = below.slice(0, end < 0 ? undefined : end)
    .map((line) => ({ ...line, text: line.text.trimStart() }));
  return `${label.value}\n${joinLines(flush)}`;
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\d]+(?:[._-][\p{L}\d]+)*/gu) ?? [];
}

/** The task, and all that must be accepted before it. */
function dependenciesOf(task: PlanTask, byId: Map<string, PlanTask>): Set<PlanTask> {
  const found = new Set([task]);
  for (const { dependsOn } of found) {
    for (const id of dependsOn) found.add(byId.get(id) ?? task);
  }
  return found;
}
