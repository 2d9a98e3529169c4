/** A sealed credential in a process's text is found again, in the next run, by the words before it. */
import { SEALED, SEALED_MARK } from "../../query/sealed_marks.ts";

const MAX_MARKS = 100;
/** The last name before it, with the signs between them: `TOKEN=`, `token": "`, `Bearer `. */
const LABEL = /(?:[A-Za-z][\w-]* )?[A-Za-z][\w-]*[^\w\n\]]+$/;

/** For `TOKEN=[sealed:…]`, the query `.stdout.text | capture("\\bTOKEN=(?<value>\\S+)"; "g")`. */
export function capturesOfMarks(text: string): { query: string; mark: string }[] {
  if (!text.includes(SEALED)) return [];
  return text.matchAll(SEALED_MARK).take(MAX_MARKS).flatMap(({ 0: mark, index }) => {
    const label = LABEL.exec(text.slice(Math.max(0, index - 80), index))?.[0];
    const after = text.slice(index + mark.length).slice(0, 10);
    // A value in several pieces may be cut at other places the next time.
    if (!label || after.includes(SEALED.slice(0, 4))) return [];
    const value = /^(\s|$)/.test(after)
      ? "(?<value>\\S+)"
      : after.startsWith(".")
      ? "(?<value>\\S+)\\."
      : `(?<value>[^\\s${escaped(after[0]!)}]+)`;
    const pattern = `\\b${escaped(label).replace(/\s{2,}|\t/g, "\\s+")}${value}`;
    const found = [...text.matchAll(new RegExp(pattern, "g"))];
    if (found.length !== 1 || found[0]![1] !== mark) return [];
    return [{ query: `.stdout.text | capture(${JSON.stringify(pattern)}; "g")`, mark }];
  }).toArray();
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
