/** Finds the `@@@task` blocks of a text, in one pass. */
import { matchAt, plural } from "../../base/text.ts";
import { cleanText } from "./text.ts";

export interface Block {
  title: string;
  /** What follows the title. */
  content: string;
}

export type NoteSegment =
  | { kind: "text"; text: string }
  | { kind: "untitled" }
  | { kind: "block" } & Block;

const MARK = "@@@";
const OPENER = /@@@(?:tasks?)?[^\S\n]*\n/g;
const NAMED_OPENER = /@@@tasks?[^\S\n]*\n/y;

/** Cuts a text into its blocks and what lies between them. An opener that nothing closes is text. */
export function splitBlocks(source: string): NoteSegment[] {
  const text = cleanText(source);
  const pieces: NoteSegment[] = [];
  let position = 0;
  while (true) {
    const opener = matchAt(OPENER, text, position);
    if (!opener) break;
    const start = opener.index + opener[0].length;
    const end = text.indexOf(MARK, start);
    if (end < 0) break;
    pieces.push({ kind: "text", text: text.slice(position, opener.index) });
    pieces.push(pieceOf(text.slice(start, end)));
    // Where a closer was forgotten, the opener that ends this block still begins the next.
    position = matchAt(NAMED_OPENER, text, end) ? end : end + MARK.length;
  }
  return [...pieces, { kind: "text", text: text.slice(position) }];
}

/** How many blocks have no title, and a message for each way in which a task was most likely lost. */
export function lossesIn(pieces: NoteSegment[]): { untitled: number; faults: string[] } {
  const untitled = pieces.filter(({ kind }) => kind === "untitled").length;
  const texts = pieces.flatMap((piece) => piece.kind === "text" ? piece.text : []);
  const isUnclosed = /^[ \t]*@@@tasks?[^\S\n]*$/m.test(texts.at(-1)!);
  // A line that is meant to open a block and does not, as `@@@Task` or `@@@task Add login`.
  const isMistyped = texts.flatMap((text) => text.split("\n"))
    .some((line) => /^\s*@@@ ?task/i.test(line) && !/@@@tasks?\s*$/.test(line));
  const faults = [
    untitled > 0 &&
    `no task was made of ${plural(untitled, "block")} with no title; begin each with "# Title"`,
    isUnclosed && "no task was made of the last block, which is not closed; end it with @@@",
    isMistyped && "no task was made of a block whose first line is not just @@@task",
  ];
  return { untitled, faults: faults.filter((fault) => fault !== false) };
}

/** The blocks that have a title. */
export function blocksOf(pieces: NoteSegment[]): Block[] {
  return pieces.filter((piece) => piece.kind === "block");
}

function pieceOf(body: string): NoteSegment {
  const lines = body.split("\n");
  const heading = lines.findIndex((line) => /^#\s+\S/.test(line));
  if (heading < 0) return { kind: "untitled" };
  const content = lines.slice(heading + 1).join("\n").trim();
  return { kind: "block", title: lines[heading]!.slice(1).trim(), content };
}
