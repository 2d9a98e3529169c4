/** Reads the commands of a verification, also those that are written without backticks. */
import { clip } from "../../../base/text.ts";
import { commandAmong, isCommandLine, isSentence } from "./command_lines.ts";
import { indentOf, type Line, linesOf } from "./outline.ts";
import type { PlanFault } from "./plan.ts";
import { commandsIn, MARKER } from "./prose.ts";

const CODE_INDENT = 4;

export interface Verification {
  commands: string[];
  /** Lines of prose that seem to hold a command, each with the line to write if they do. */
  doubts: { line: string; marked: string }[];
}

/** The lines of the text are indented as they are from their label. */
export function verificationIn(text: string): Verification {
  // A fence may open on the line of a bullet.
  const lines = linesOf(text.replace(/^ *[-*+] +(?=```|~~~)/gm, (mark) => " ".repeat(mark.length)));
  const markdown: string[] = [];
  const prose: string[] = [];
  for (let at = 0; at < lines.length;) {
    const { isCode, text } = lines[at]!;
    const block = isCode
      ? linesWhile(lines, at, (line) => line.isCode)
      : indentedCodeAt(lines, at) ?? commandLinesAt(lines, at);
    if (block.length === 0) {
      markdown.push(text.trimStart());
      prose.push(bareText(lines[at]!));
    } else markdown.push(...isCode ? flush(block) : ["~~~~~~~~", ...flush(block), "~~~~~~~~"]);
    at += block.length || 1;
  }
  const commands = commandsIn(markdown.join("\n"));
  return { commands, doubts: prose.flatMap((line) => doubtIn(line, commands)) };
}

export function verificationFaults({ doubts }: Verification, path: string): PlanFault[] {
  return doubts.map(({ line, marked }) => ({
    code: "command-unmarked",
    path,
    message: `"${clip(line, 60)}" would be taken for prose; ` +
      `to have its command run write "${marked}", or else reword it`,
  }));
}

/** Text that is only set in, such as a list or the rest of a sentence, is no code. */
function indentedCodeAt(lines: Line[], at: number): Line[] | undefined {
  const first = lines[at]!;
  if (indentOf(first) < CODE_INDENT) return undefined;
  let before = at - 1;
  while (lines[before]?.text === "") before--;
  const above = lines[before];
  const isSetApart = !above || lines[at - 1]!.text === "" || above.text.endsWith(":");
  const margin = (above ? indentOf(above) : 0) + CODE_INDENT;
  if (!isSetApart || indentOf(first) < margin || MARKER.test(first.text)) return undefined;
  const isWithin = (line: Line) => !line.isCode && (line.text === "" || indentOf(line) >= margin);
  const block = linesWhile(lines, at, isWithin);
  const start = first.text.trim();
  if (start.startsWith("$ ")) return block;
  const isProse = start.includes("`") || isSentence(start);
  return isProse ? undefined : block;
}

/** Lines that follow each other are one script, so that a `cd` holds for the next. */
function commandLinesAt(lines: Line[], at: number): Line[] {
  const isCommand = (line: Line) => /^\$ \S/.test(bareText(line)) || isCommandLine(bareText(line));
  const [above, first] = [lines[at - 1], lines[at]!];
  // "Do not run" may stand on the line before "make clean".
  const isWrapped = above && !above.isCode && !MARKER.test(first.text) &&
    /[\w,]$/.test(above.text) && !isCommand(above) && !bareText(first).startsWith("$ ");
  if (isWrapped || !isCommand(first)) return [];
  let isContinued = false;
  return linesWhile(lines, at, (line) => {
    const goesOn = isContinued || line === first ||
      (!line.isCode && !MARKER.test(line.text) && isCommand(line));
    isContinued = /(\\|&&|\|)$/.test(line.text);
    return goesOn;
  }).map((line) => ({ ...line, text: bareText(line).replace(/^\$ /, "") }));
}

function doubtIn(line: string, commands: string[]): Verification["doubts"] {
  const masked = line.replace(/`[^`]*`/g, (span) => "`".repeat(span.length));
  const command = commandAmong(masked);
  if (command === undefined || commands.some((one) => one.includes(command))) return [];
  const at = masked.indexOf(command);
  return [{ line, marked: `${line.slice(0, at)}\`${command}\`${line.slice(at + command.length)}` }];
}

function linesWhile(lines: Line[], from: number, holds: (line: Line) => boolean): Line[] {
  let end = from;
  while (end < lines.length && holds(lines[end]!)) end++;
  return lines.slice(from, end);
}

function bareText({ text }: Line): string {
  return text.replace(MARKER, "").trim();
}

/** Without the indentation of the first line. */
function flush(block: Line[]): string[] {
  const margin = new RegExp(`^\\s{0,${block[0]!.text.search(/\S/)}}`);
  return block.map(({ text }) => text.replace(margin, ""));
}
