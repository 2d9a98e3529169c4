/**
 * Marks rote's part of a file that the user may write in too. The part ends with a digest of itself,
 * which tells an older text of ours from an edited one wherever the file has been copied to.
 */
import { createHash } from "node:crypto";

/** A part is the head of an `md` or `toml` file, or a `block` within the user's own Markdown. */
export type Form = "md" | "toml" | "block";

/** Why a file must be left as it is. */
export class Conflict extends Error {}

const BEGIN = "<!-- rote:begin -->";
const END = /^(?:<!--|#) rote:end v1 ([0-9a-f]{16})(?: -->)?/m;
const BOM = /^(?:\xef\xbb\xbf)?/;

/** Gives the file with our part in it. Both are bytes, one to a character. */
export function withPart(file: string | undefined, text: string, form: Form): string {
  const content = form === "block" ? `${BEGIN}\n\n${text}\n` : `${text}\n`;
  const digest = digestOf(content);
  const end = form === "toml" ? `# rote:end v1 ${digest}` : `<!-- rote:end v1 ${digest} -->`;
  if (file === undefined) return `${content}${end}\n`;
  const found = findPart(file, form);
  const lineBreak = found?.lineBreak ?? lineBreakOf(file);
  const part = (content + end).replace(/\r?\n/g, lineBreak);
  if (found) return found.digest === digest ? file : found.before + part + found.after;
  if (form !== "block") throw new Conflict("rote did not write it");
  if (file.includes("\0")) throw new Conflict("it is not UTF-8 text");
  // Before the last line break, so that taking the block out restores a file that has none.
  return file.replace(/(\r?\n)?$/, (last) => lineBreak.repeat(2) + part + last);
}

/** Gives the file without our part, or nothing if that was all of it. */
export function withoutPart(file: string, form: Form): string | undefined {
  const found = findPart(file, form);
  if (!found) return file;
  const { before, lineBreak, after } = found;
  if (form === "block") return before.replace(new RegExp(`(${lineBreak}){1,2}$`), "") + after;
  return /^[ \t\r\n]*$/.test(after) ? undefined : before + after.replace(/^\r?\n/, "");
}

/** The whole text, edits and additions included. */
export function unmarked(file: string): string {
  return file.replace(END, "");
}

function findPart(file: string, form: Form) {
  const end = END.exec(file);
  const start = form === "block" ? file.indexOf(BEGIN) : BOM.exec(file)![0].length;
  if (!end && (form !== "block" || start < 0)) return undefined;
  if (!end || start < 0 || digestOf(file.slice(start, end.index)) !== end[1]) {
    throw new Conflict("rote's part of it was edited");
  }
  const after = file.slice(end.index + end[0].length);
  if (END.test(after)) throw new Conflict("it holds rote's part twice");
  const lineBreak = lineBreakOf(file.slice(start));
  return { before: file.slice(0, start), digest: end[1], lineBreak, after };
}

function lineBreakOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

/** Git and formatters change line breaks and spacing, which is no edit. */
function digestOf(content: string): string {
  const words = content.replace(/[ \t\r\n]+/g, " ");
  return createHash("sha256").update(words, "latin1").digest("hex").slice(0, 16);
}
