/** Reads the lists, paths and commands that a plan's author writes as Markdown. */
import { Lexer, type Token, walkTokens } from "marked";
import { RoteError } from "../../../base/errors.ts";
import { blocksIn, nestingFault } from "../../markdown.ts";

const NONE = /^(none|nothing|n\/a|[-–—])?\.?$/i;
const SHELL = /^$|^((ba|z)?sh|shell|(shell|sh)[ -]?(script|session)|console|terminal)(\s|$)/i;
export const MARKER = /^\s*([-*+]|\d+[.)])\s+(\[[ xX]\]\s+)?/;
/** A code span, a remark in parentheses, or a word, in whose braces a comma sets nothing apart. */
const WORD = /`([^`]+)`|\([^()]*\)(?![^\s,;.])|((?:\{(?:[^{}\s]|\{[^{}\s]*\})*\}|[^\s,;`])+)/g;

export function isNone(text: string): boolean {
  return NONE.test(text.trim());
}

/** Also with a reason, as in "None (can start at once)". */
export function saysNone(text: string): boolean {
  return isNone(text.replace(/^(none|nothing)\s*[(,;–—-].*$/i, "$1"));
}

/** Code spans, and blocks of shell. */
export function commandsIn(text: string): string[] {
  const commands: string[] = [];
  walkTokens(Lexer.lex(shallow(text)), (token: Token) => {
    const isShell = token.type === "code" && token.codeBlockStyle !== "indented" &&
      SHELL.test(token.lang ?? "");
    if (token.type === "codespan" || isShell) commands.push(withoutPrompts(token.text.trim()));
  });
  return commands.filter(Boolean);
}

/** In a copy of a terminal, the lines with no prompt are output, unless they continue a command. */
function withoutPrompts(code: string): string {
  if (!code.startsWith("$ ")) return code;
  return [...code.matchAll(/^\$ ((?:.*\\\n)*.*)/gm)].map(([, command]) => command).join("\n");
}

/** The items of a list without their markers, or else the paragraphs. Blocks of code are none. */
export function itemsIn(text: string): string[] {
  return blocksIn(shallow(text)).flatMap((token, at, all) => {
    if (token.type === "list") return token.items.map((item) => item.raw.replace(MARKER, ""));
    const introduces = token.raw.trimEnd().endsWith(":") &&
      all.slice(at + 1, at + 3).some(({ type }) => type === "list");
    return token.type === "paragraph" && !introduces ? token.raw : [];
  }).map((item) => item.trim().replace(/\s+/g, (gap) => gap.includes("\n") ? " " : gap))
    .filter((item) => !isNone(item));
}

function shallow(text: string): string {
  const fault = nestingFault(text);
  if (fault) throw new RoteError("invalid_plan", `cannot read the plan: ${fault}`);
  return text;
}

/** Paths that are set apart by commas, lines or spaces. One with a space goes in backticks. */
export function pathsIn(text: string): string[] {
  const bare = text.split("\n").map((line) => line.replace(MARKER, "")).join("\n");
  if (bare.trim() !== "." && isNone(bare)) return [];
  const words = bare.matchAll(WORD);
  return [...words].flatMap(([, quoted, word]) => quoted ?? word?.replace(/(?<=\w)\.$/, "") ?? [])
    .filter((word) => !["and", "only"].includes(word));
}

/** Whether a word could hardly be anything but a path. */
export function isPathLike(word: string): boolean {
  return /[/*]|^\.\w|\w\.[A-Za-z]\w*$/.test(word) && !/^\w+:|^[/~]|\.\./.test(word);
}
