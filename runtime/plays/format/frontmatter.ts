/** The YAML inside a Play's opening comment: finding it, and writing it. */
import type { Json } from "../../base/json.ts";
import { parseYaml } from "../../base/yaml.ts";

const MARKER = /^\s*(\/\*\*|\*).*@(rote|dex)-frontmatter/;
const NO_FENCES = "the frontmatter needs a line with --- above and below it";
const FENCE = /^\*\s*---\s*(\*\/)?$/;
/** What stands before the value on a line of YAML: its indent with any dashes, and any key. */
const ENTRY = /^( *(?:- +)*)((?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s"'#|>](?:[^:]|:\S)*): +)?/;

/** The frontmatter as it is written, or nothing if the file has none. */
export function readFrontmatter(source: string, fileName: string): Json | undefined {
  const yaml = extractYaml(source, fileName);
  if (yaml === undefined) return undefined;
  try {
    return parseYaml(yaml, { asSpelled: true });
  } catch {
    return parseYaml(quoteDescriptions(yaml), { asSpelled: true });
  }
}

export function hasHashComments(fileName: string): boolean {
  return /\.(sh|py)$/i.test(fileName);
}

/**
 * The frontmatter's YAML, or nothing if the file has none. Blank lines stand for all that is above
 * it, so that a parser's line numbers are the file's.
 */
export function extractYaml(source: string, fileName: string): string | undefined {
  const lines = source.split(/\r\n?|\n/).map((line) => line.trim());
  return hasHashComments(fileName) ? yamlInHashComment(lines) : yamlInBlockComment(lines);
}

function yamlInBlockComment(lines: string[]): string | undefined {
  const marker = findMarker(lines);
  if (marker === undefined) return undefined;
  let start: number | undefined;
  for (let at = marker + 1; at < lines.length; at++) {
    const line = lines[at]!;
    const isFence = FENCE.test(line) && (start === undefined || !isDeeper(line, lines[start - 1]!));
    if (isFence && start !== undefined) {
      const yaml = lines.slice(start, at).map((text) => text.replace(/^\*(?: |\s*)/, ""));
      return "\n".repeat(start) + yaml.join("\n");
    }
    if (line.includes("*/")) {
      throw new Error(`the comment ends at line ${at + 1}, before the closing ---`);
    }
    if (isFence) start = at + 1;
  }
  throw new Error(NO_FENCES);
}

function yamlInHashComment(lines: string[]): string | undefined {
  const marker = lines.findIndex((line) => /^#\s*@(rote|dex)-frontmatter/.test(line));
  if (marker < 0) return undefined;
  const end = lines.findIndex((line, at) => at > marker && line !== "" && !line.startsWith("#"));
  const comment = lines.slice(0, end < 0 ? undefined : end);
  const [open, ...later] = comment.flatMap((line, at) =>
    at > marker && /^#\s*---$/.test(line) ? at : []
  );
  const close = later.find((at) => !isDeeper(lines[at]!, lines[open!]!));
  if (close === undefined) throw new Error(NO_FENCES);
  const yaml = lines.slice(open! + 1, close).map((text) => text.replace(/^#(?: |\s*)/, ""));
  return "\n".repeat(open! + 1) + yaml.join("\n");
}

/** Plays in use have unquoted descriptions with ": " in them, which YAML takes for a nested key. */
export function quoteDescriptions(yaml: string): string {
  const lines = yaml.split("\n");
  for (let at = 0; at < lines.length; at++) {
    const [start, margin = "", key] = ENTRY.exec(lines[at]!)!;
    const value = lines[at]!.slice(start.length);
    const isDescription = /^description: +$/.test(key ?? "") && /^[^\s"'|>[{&*#]/.test(value);
    // What a block or a quotation holds is text, even where it looks like a description.
    if (!isDescription && !/^([&!]\S* +)*["'|>]/.test(value)) continue;
    const first = at;
    const column = key === undefined ? margin.lastIndexOf("-") : margin.length;
    if (column < 0) continue;
    while (goesOn(lines[at + 1], column, isDescription)) at++;
    const text = [value, ...lines.slice(first + 1, at + 1)].join("\n").trimEnd();
    if (!isDescription || !/:(\s|$)/.test(text.split(/\s#/)[0]!)) continue;
    const quoted = `${start}'${text.replaceAll("'", "''")}'`.split("\n");
    quoted.forEach((line, offset) => lines[first + offset] = line);
  }
  return lines.join("\n");
}

/** In a plain value, a comment ends it, and so does a key that was indented by mistake. */
function goesOn(line: string | undefined, column: number, isPlain: boolean): boolean {
  if (line === undefined) return false;
  const indent = line.search(/[^ ]/);
  return indent < 0 || (indent > column && !(isPlain && /^ *(#|[\w-]+:( |$))/.test(line)));
}

/** A line of dashes that is indented further than the first fence is part of a block of text. */
function isDeeper(line: string, fence: string): boolean {
  return line.indexOf("-") > Math.max(2, fence.indexOf("-"));
}

function findMarker(lines: string[]): number | undefined {
  let inComment = false;
  for (const [at, line] of lines.entries()) {
    inComment ||= line.includes("/**");
    if (line.includes("*/")) inComment = false;
    else if (inComment && MARKER.test(line)) return at;
  }
}

/** Wraps YAML as the opening comment. The YAML must not hold the two characters that end one. */
export function embedFrontmatter(yaml: string): string {
  const lines = ["@rote-frontmatter", "---", ...yaml.trimEnd().split("\n"), "---"];
  return ["/**", ...lines.map((line) => ` * ${line}`.trimEnd()), " */"].join("\n");
}
