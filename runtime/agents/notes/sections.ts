/** Reads the headings and lists within a block. */
import { type Label, labelOn, outdented, plainName, type TaskPart } from "../labels.ts";
import { type MarkdownLine, markdownLines } from "../markdown.ts";
import type { Sections } from "./task.ts";

/** The sections that a plan acts on. A label opens one as a heading does, and none is ever dropped. */
const BINDING: Partial<Record<TaskPart, keyof Sections>> = {
  "acceptance": "definitionOfDone",
  "verify": "verification",
  "depends on": "dependsOn",
  "touches": "touches",
};
const DESCRIBING = new Map<string, keyof Sections>([
  ["objective", "objective"],
  ["scope", "scope"],
  ["inputs", "inputs"],
  ["outputrequired", "outputRequired"],
]);

const MARKER = /^(?:[-*+•]|\d{1,9}[.)])(?:\s+|$)(?:\[[ xX]\](?:\s+|$))?/;

interface OpenSection {
  lines: string[];
  isBinding: boolean;
  /** That of its heading. */
  level: number;
}

/** Two binding sections of one name are joined. Of two others, the first counts. */
export function taskSections(content: string): Sections {
  const found = new Map<keyof Sections, string[]>();
  function open(label: Label | undefined, level: number): OpenSection {
    const binding = bindingOf(label);
    const key = binding ?? DESCRIBING.get(plainName(label?.name ?? ""));
    if (!key || (!binding && found.has(key))) return { lines: [], isBinding: false, level };
    const lines = found.getOrInsert(key, []);
    if (label!.value !== "") lines.push(label!.value);
    return { lines, isBinding: binding !== undefined, level };
  }
  let section = open(undefined, 2);
  let labelled: OpenSection & { label: Label; margin: number } | undefined;
  for (const line of markdownLines(content)) {
    const { text, kind, heading } = line;
    const label = kind === "prose" ? labelOn(text) : undefined;
    const level = heading && /^ {0,3}##+\s/.test(text) ? heading.level : undefined;
    if (labelled && (level || endsLabelled(line, labelled))) labelled = undefined;
    if (level && (level <= section.level || bindingOf(label))) {
      section = open(label, level);
    } else if (label && bindingOf(label) && !labelled && !(section.isBinding && label.isBullet)) {
      labelled = { ...open(label, 0), label, margin: text.search(/\S/) };
    } else if (labelled?.label.part === "verify") {
      labelled.lines.push(outdented(text, labelled.margin));
    } else (labelled ?? section).lines.push(text);
  }
  const texts = [...found].map(([key, lines]) => [key, trimmed(key, lines.join("\n"))]);
  return Object.fromEntries(texts.filter(([, text]) => text !== ""));
}

/** A verification may start with an indented block of code. */
function trimmed(key: keyof Sections, text: string): string {
  const indent = key === "verification" ? /^(?: *\n)*( {4,}|\t+)(?=\S)/.exec(text)?.[1] : "";
  return (indent ?? "") + text.trim();
}

function bindingOf(label: Label | undefined): keyof Sections | undefined {
  return label?.part && BINDING[label.part];
}

/** A label such as `Depends on:` reaches over its line, and the list or code below it. */
function endsLabelled(
  { text, kind }: MarkdownLine,
  { label, margin, lines }: { label: Label; margin: number; lines: string[] },
): boolean {
  const indent = text.search(/\S/);
  if (kind !== "prose" || indent < 0 || indent > margin) return false;
  if (label.isBullet) return true;
  if (MARKER.test(text.trim())) return label.value !== "" && bindingOf(labelOn(text)) !== undefined;
  return labelOn(text) !== undefined || lines.some((line) => line !== "");
}

/** Each line that says something, without its marker. A bullet that wraps is one item. */
export function sectionItems(section = ""): string[] {
  const items: string[] = [];
  let withinBullet = false;
  for (const { text, kind } of markdownLines(section)) {
    const line = text.trim();
    if (line === "") continue;
    if (kind !== "prose") {
      withinBullet = false;
      if (kind === "code") items.push(line);
    } else if (withinBullet && /^\s/.test(text) && !MARKER.test(line)) {
      items.push(`${items.pop()} ${line}`);
    } else {
      withinBullet = MARKER.test(line);
      items.push(line.replace(MARKER, ""));
    }
  }
  return items.map((item) => item.trim()).filter((item) => item !== "");
}
