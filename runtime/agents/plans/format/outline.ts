/** The lines of a Markdown text, each with the headings that it stands under. */

export interface Line {
  text: string;
  /** From 0. */
  at: number;
  isCode: boolean;
  /** The titles of the headings, in lower case and the nearest last. */
  under: string[];
}

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^(#{1,6})\s+(.*)/;

/** The lines of a comment are empty. */
export function linesOf(source: string): Line[] {
  let headings: { level: number; title: string }[] = [];
  let fence: string | undefined;
  let isComment = false;
  return source.replace(/^\uFEFF/, "").split(/\r\n?|\n/).map((whole, at) => {
    if (fence === undefined && /^\s*<!--/.test(whole)) isComment = true;
    const text = isComment ? "" : whole.replaceAll("\u00a0", " ").trimEnd();
    if (whole.includes("-->")) isComment = false;

    const mark = FENCE.exec(text)?.[1];
    const isCode = fence !== undefined || mark !== undefined;
    if (fence === undefined) fence = mark;
    else if (mark?.startsWith(fence)) fence = undefined;

    const heading = isCode ? null : HEADING.exec(text);
    if (heading) {
      const level = heading[1]!.length;
      const title = heading[2]!.replace(/^[\d. ]+|[*_:#]/g, "").trim().toLowerCase();
      headings = [...headings.filter((outer) => outer.level < level), { level, title }];
    }
    return { text, at, isCode, under: headings.map(({ title }) => title) };
  });
}

export function isUnder({ under }: Line, title: RegExp): boolean {
  return under.some((one) => title.test(one));
}

export function indentOf({ text }: Line): number {
  return /^\s*/.exec(text)![0].replaceAll("\t", "    ").length;
}

export function textOf(lines: Line[]): string {
  return lines.map(({ text }) => text).join("\n").trim();
}

/** The text under the headings that match, without any heading. */
export function sectionIn(source: string, title: RegExp): string {
  return textUnder(linesOf(source), title).trim();
}

/** The same, with the indentation of its first line. */
export function textUnder(all: Line[], title: RegExp): string {
  return all.filter((line) => isUnder(line, title) && (line.isCode || !line.text.startsWith("#")))
    .map(({ text }) => text).join("\n");
}
