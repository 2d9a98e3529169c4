/** Finds the `@@@task` blocks of a text, in one pass. */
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
    const opener = matchFrom(OPENER, text, position);
    if (!opener) break;
    const start = opener.index + opener[0].length;
    const end = text.indexOf(MARK, start);
    if (end < 0) break;
    pieces.push({ kind: "text", text: text.slice(position, opener.index) });
    pieces.push(pieceOf(text.slice(start, end)));
    // Where a closer was forgotten, the opener that ends this block still begins the next.
    position = matchFrom(NAMED_OPENER, text, end) ? end : end + MARK.length;
  }
  return [...pieces, { kind: "text", text: text.slice(position) }];
}

/** Whether the text after the last block begins one that nothing closes. */
export function endsUnclosed(pieces: NoteSegment[]): boolean {
  const last = pieces.at(-1);
  return last?.kind === "text" && /^[ \t]*@@@tasks?[^\S\n]*$/m.test(last.text);
}

/** Whether a line is meant to open a block and does not, as `@@@Task` or `@@@task Add login`. */
export function hasMistypedOpener(pieces: NoteSegment[]): boolean {
  const lines = pieces.flatMap((piece) => piece.kind === "text" ? piece.text.split("\n") : []);
  return lines.some((line) => /^\s*@@@ ?task/i.test(line) && !/@@@tasks?\s*$/.test(line));
}

/** The blocks that have a title. */
export function blocksOf(pieces: NoteSegment[]): Block[] {
  return pieces.filter((piece) => piece.kind === "block");
}

function pieceOf(body: string): NoteSegment {
  const lines = body.split("\n");
  const heading = lines.findIndex((line) => /^#\s+\S/.test(line));
  if (heading < 0) return { kind: "untitled" };
  return {
    kind: "block",
    title: lines[heading]!.slice(1).trim(),
    content: lines.slice(heading + 1).join("\n").trim(),
  };
}

function matchFrom(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}
