/** Reads Markdown with `marked`, for plans, notes and assemblies. */
import { Lexer, type MarkedToken, type Tokenizer } from "marked";

const MAX_NESTING = 200;
const OPENS_BLOCK = /[ \t\u00a0]*(?:>|(?:[-*+]|\d+[.)])[ \t\u00a0])/;
const TOO_NESTED = new RegExp(`^(?:${OPENS_BLOCK.source}){${MAX_NESTING + 1}}`, "m");

export interface MarkdownLine {
  /** As it was written, without its line end. */
  text: string;
  /** From 0. */
  at: number;
  /** A `fence` opens or closes a block of `code`. */
  kind: "prose" | "fence" | "code" | "comment";
  heading?: { level: number; title: string };
}

/**
 * What each line is. Without `comments`, an HTML comment is prose.
 *
 * Lists, quotations and HTML are not followed, since authors indent the parts of a task as they
 * like. To CommonMark, a fence eight spaces below `- Verify:` is prose, and a line above `---` is a
 * heading.
 */
export function markdownLines(source: string, { comments = false } = {}): MarkdownLine[] {
  const texts = source.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const lines: MarkdownLine[] = [];
  const add = (kind: MarkdownLine["kind"], heading?: MarkdownLine["heading"]) =>
    lines.push({ text: texts[lines.length]!, at: lines.length, kind, heading });
  const tokenizer = new Lexer().options.tokenizer as Tokenizer;
  let rest = texts.map((text) => `${text.replace(/\s/g, " ").trim()}\n`).join("");
  while (rest !== "") {
    const token = tokenizer.fences(rest) ??
      (comments && rest.startsWith("<!--") ? tokenizer.html(rest) : tokenizer.heading(rest));
    const raw = (token?.raw ?? rest.slice(0, rest.indexOf("\n"))).trimEnd();
    const spanned = raw.split("\n");
    for (const [at, text] of spanned.entries()) {
      if (token?.type === "code") {
        const isEdge = at === 0 || (at === spanned.length - 1 && closes(text, spanned[0]!));
        add(isEdge ? "fence" : "code");
      } else if (token?.type === "heading") add("prose", { level: token.depth, title: token.text });
      else add(token ? "comment" : "prose");
    }
    rest = rest.slice(raw.length + 1);
  }
  return lines;
}

/** A block that nothing closes runs to the end, so its last line may be code. */
function closes(line: string, opener: string): boolean {
  return /^[`~]+$/.test(line) && line.startsWith(/^(.)\1*/.exec(opener)![0]);
}

/** Why a text cannot be given to `blocksIn`: `marked` recurses for each list that a line opens. */
export function nestingFault(text: string): string | undefined {
  if (TOO_NESTED.test(text)) return `a line opens over ${MAX_NESTING} lists or quotations`;
}

/** The outermost blocks, as CommonMark has them. The text within them is not looked into. */
export function blocksIn(text: string): MarkedToken[] {
  // Pasted text often has a no-break space after its marker, which would hide an item or heading.
  const plain = text.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  return new Lexer().blockTokens(plain) as MarkedToken[];
}
