/** The lines of a Markdown text, each with the headings that it stands under. */
import { markdownLines } from "../../markdown.ts";
import type { PlanFault } from "./plan.ts";

export interface Line {
  text: string;
  /** From 0. */
  at: number;
  isCode: boolean;
  /** The titles of the headings, in lower case and the nearest last. */
  under: string[];
}

/** The lines of a comment are empty. An indented heading is part of a task, and opens no section. */
export function linesOf(source: string): Line[] {
  let headings: { level: number; title: string }[] = [];
  return markdownLines(source, { comments: true }).map(({ text: whole, at, kind, heading }) => {
    const text = kind === "comment" ? "" : whole.replaceAll("\u00a0", " ").trimEnd();
    if (heading && /^#+\s/.test(text)) {
      const { level } = heading;
      const title = heading.title.replace(/^[\d. ]+|[*_:#]/g, "").trim().toLowerCase();
      headings = [...headings.filter((outer) => outer.level < level), { level, title }];
    }
    const isCode = kind === "fence" || kind === "code";
    return { text, at, isCode, under: headings.map(({ title }) => title) };
  });
}

/** With a closing fence forgotten, the tasks down to the next block of code would be code too. */
export function unclosedFences(source: string): PlanFault[] {
  let opener = { mark: "", at: 0 };
  return markdownLines(source, { comments: true }).flatMap(({ text, at, kind }) => {
    const mark = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(text)?.[1] ?? "";
    if (kind === "fence") opener = { mark, at };
    if (kind !== "code" || !mark.startsWith(opener.mark)) return [];
    const message = `its block of code is still open at line ${at + 1}; ` +
      `close it with a line of just ${opener.mark}`;
    return { code: "fence-unclosed", path: `line ${opener.at + 1}`, message };
  }).slice(0, 1);
}

export function isUnder({ under }: Line, title: RegExp): boolean {
  return under.some((one) => title.test(one));
}

export function indentOf({ text }: Line): number {
  return /^\s*/.exec(text)![0].replaceAll("\t", "    ").length;
}

export function joinLines(lines: Line[]): string {
  return lines.map(({ text }) => text).join("\n").trim();
}

/** The text under the headings that match, without any heading. Its first line keeps its indentation. */
export function textUnder(all: Line[], title: RegExp): string {
  return all.filter((line) => isUnder(line, title) && (line.isCode || !line.text.startsWith("#")))
    .map(({ text }) => text).join("\n");
}
