/** Reads the Markdown of docs/, and lays it out in few tokens. */

export interface Section {
  /** As in a link to it. */
  anchor: string;
  title: string;
  level: number;
  /** With its heading and the sections within it. */
  text: string;
}

const FENCED = /^```.*\n[^]*?^```$/;
const HEADING = /^(#+) (.+)$/;
const CODE_SPAN = /`[^`]*`/;
const LINK = /\[((?:`[^`]*`|[^\][`])+)\]\(([^)\s]+)\)/;
const TABLE_ROW = /^\|.*\|\n/;

/** The first that matches wins, so what stands within code is never taken for anything else. */
function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "gm");
}

export function sectionsOf(page: string): Section[] {
  const headings = [...page.matchAll(anyOf(FENCED, HEADING))].flatMap((match) =>
    match[1] ? [{ start: match.index, level: match[1].length, title: match[2]! }] : []
  );
  return headings.map(({ start, level, title }) => {
    const end = headings.find((next) => next.start > start && next.level <= level)?.start;
    const anchor = title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
    return { anchor, title, level, text: page.slice(start, end) };
  });
}

/** The lines of the shell examples, without what they print. */
export function commandsOf(page: string): string[] {
  return [...page.matchAll(/^```sh\n([^]*?)\n```$/gm)]
    .flatMap(([, block]) => block!.split("\n"))
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map((line) => line.replace(/ {2,}# .*/, ""));
}

/** Takes the padding out of tables, and puts what `follow` gives in the place of a link's target. */
export function plain(page: string, follow: (target: string) => string | undefined): string {
  return page.replace(anyOf(FENCED, TABLE_ROW), (text) => text[0] === "|" ? tight(text) : text)
    .replace(anyOf(FENCED, CODE_SPAN, LINK), (code, label?: string, target?: string) => {
      if (label === undefined) return code;
      const place = follow(target!);
      return place === undefined ? label : `${label} (${place})`;
    }).trimEnd();
}

function tight(row: string): string {
  return /^[-:|\s]+$/.test(row) ? "" : row.replace(/ {2,}/g, " ");
}
