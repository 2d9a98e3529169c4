/** The YAML inside a Play's opening comment: finding it, and writing it. */

const MARKER = /^\s*(\/\*\*|\*).*@(rote|dex)-frontmatter/;
const NO_FENCES = "the frontmatter needs a line with --- above and below it";
const FENCE = /^\*\s*---\s*(\*\/)?$/;

/**
 * The frontmatter's YAML, or nothing if the file has none. Blank lines stand for all that is above
 * it, so that a parser's line numbers are the file's.
 */
export function extractFrontmatter(source: string): string | undefined {
  const lines = source.split(/\r\n?|\n/).map((line) => line.trim());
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

/** The same in a shell or Python script, where each line of it starts with `#`. */
export function extractHashFrontmatter(source: string): string | undefined {
  const lines = source.split(/\r\n?|\n/).map((line) => line.trim());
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
  return yaml.replace(
    /^( *)(- +)?description: +(?![\s"'|>[{&*#])(.*(?:\n\1 +(?![\w-]+:( |$))\S.*)*)/gm,
    (whole: string, _indent, _dash, text: string) =>
      /:(\s|$)/.test(text)
        ? `${whole.slice(0, -text.length)}'${text.replaceAll("'", "''")}'`
        : whole,
  );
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
