/** The labels of a task's parts, as plans and task blocks spell them. */

/** Each part, with its other usual names. */
const SPELLINGS = {
  "depends on": [
    ...["depends", "depend on", "depends upon", "dependent on", "dependency", "dependencies"],
    ...["deps", "blocked by", "blocked on"],
  ],
  "verify": [
    ...["verification", "verifications", "verification command", "verification commands"],
    ...["verify command", "verify commands", "verification steps", "verify with", "verify by"],
    ...["verified by", "how to verify"],
  ],
  "acceptance": [
    ...["acceptance criteria", "acceptance criterion", "success criteria", "criteria"],
    ...["definition of done", "done when"],
  ],
  "touches": ["touch", "touched", "files touched", "touched files"],
  "inputs": [],
  "artifact": ["artifacts", "artefact", "artefacts"],
  "stop": ["stop if", "stop when"],
  "worker execution": [],
  "verifier execution": [],
};

export type TaskPart = keyof typeof SPELLINGS;

/** By name, in lower case and with nothing between the words. */
export const PARTS_BY_NAME = new Map(
  Object.entries(SPELLINGS).flatMap(([part, others]) =>
    [part, ...others].map((name) => [plainName(name), part as TaskPart] as const)
  ),
);

export interface Label {
  /** As it was written. */
  name: string;
  /** Nothing if the name is no usual one. */
  part?: TaskPart;
  /** The rest of the line. */
  value: string;
  isBullet: boolean;
  /** From 1 to 6 for a heading, else 0. */
  level: number;
}

const START =
  /^\s*(?:>\s*)*(?:(#{1,6})\s+(?:\d[\d.]*\s+)?|((?:[-*+•]|\d{1,9}[.)])\s+)(?:\[[ xX]\]\s+)?)?(?:[\p{Extended_Pictographic}\ufe0f]+\s*)?/u;
/** Emphasis ends before the colon or after it. A remark in parentheses may follow the name. */
const NAME =
  /^(\*{0,3}|_{0,3}|`)([A-Za-z]+(?:[ _-][A-Za-z]+){0,2})(?: ?\([^()]{0,40}\))?(?:\1 ?[:：]| ?[:：]\1|\1[ #]*$)/;

/**
 * Reads a heading, or a line that starts with a name and a colon.
 *
 * `- **Blocked by:** T1`, `Depends_on : T1` and `### Dependencies` all label the part `depends on`.
 */
export function labelOn(line: string): Label | undefined {
  const [start, marks = "", bullet] = START.exec(line)!;
  const rest = line.slice(start.length).replace(/\s/g, " ");
  const [whole, emphasis, name] = NAME.exec(rest) ?? [];
  if (whole === undefined || name === undefined) return undefined;
  const isBold = emphasis!.length > 1;
  if (!/[:：]/.test(whole) && marks === "" && !isBold) return undefined;
  const value = line.slice(start.length + whole.length);
  // Such as https://example.com and std::vector.
  if (/^(\/\/|:)/.test(value)) return undefined;
  return {
    name,
    part: PARTS_BY_NAME.get(plainName(name)),
    value: value.trim(),
    isBullet: bullet !== undefined,
    level: marks.length,
  };
}

export function plainName(name: string): string {
  return name.toLowerCase().replace(/[ _-]/g, "");
}

/** A line below a label, without as much indentation as the label has. A tab counts as four spaces. */
export function outdented(line: string, margin: number): string {
  if (margin === 0) return line;
  const [indent] = /^\s*/.exec(line)!;
  return indent.replaceAll("\t", "    ").slice(margin) + line.slice(indent.length);
}
