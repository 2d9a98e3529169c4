/** What a note may hold, and the one form in which it is kept. */
import { RoteError } from "../../base/errors.ts";
import { listOf } from "../../base/text.ts";
import { NOTE_TYPES, type NoteType } from "./store.ts";

const LONGEST_NOTE = 1_000_000;
const LONGEST_LABEL = 300;
export const MAX_BLOCKS = 500;

/** The text without a byte order mark, and with LF for every kind of line break. */
export function cleanText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n").toWellFormed();
}

export function checkContent(content: unknown): string {
  if (typeof content !== "string") throw refusal("content", "it must be text");
  const text = cleanText(content);
  checkLength(text);
  if (!text.includes("\0")) return text;
  throw refusal("content", "it holds a NUL character", "save the text as UTF-8");
}

export function checkLength({ length }: string): void {
  if (length <= LONGEST_NOTE) return;
  throw refusal(
    "content",
    `the note would have ${length} characters, and the limit is ${LONGEST_NOTE}`,
    "put the rest in another note, with rote note create",
  );
}

/** For titles and ids. The value is never quoted, since it has not been searched for secrets yet. */
export function checkLabel(name: string, label: unknown): string {
  if (typeof label !== "string" || label.trim() === "") {
    throw refusal(name, "it must be text, and not blank");
  }
  if (label.length > LONGEST_LABEL) {
    throw refusal(name, `it has ${label.length} characters, and the limit is ${LONGEST_LABEL}`);
  }
  if (/[^\P{Cc}\t]/u.test(label)) throw refusal(name, "it must be one line with no control codes");
  return label.trim().toWellFormed();
}

export function optionalLabel(name: string, label: unknown): string | undefined {
  return label === undefined || label === null ? undefined : checkLabel(name, label);
}

export function checkType(type: unknown): NoteType | undefined {
  const known = NOTE_TYPES.find((one) => one === type);
  if (known || type === undefined || type === null) return known;
  throw refusal("type", `it must be ${listOf(NOTE_TYPES, "or")}`);
}

/** Joins two texts with a blank line between them, if there are two. */
export function joinParagraphs(first: string, second: string): string {
  return first && second ? `${first}\n\n${second}` : first + second;
}

function refusal(name: string, reason: string, hint?: string): RoteError {
  return new RoteError("invalid_arguments", `cannot use the ${name}: ${reason}`, { hint });
}
