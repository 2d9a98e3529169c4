/** Takes values out of a shell script and hands them over as variables, so that none is ever run as code. */
import type { SyntaxNode } from "unbash";
import { asText } from "../../base/json.ts";
import { commandsIn, hasSyntaxError, nodesIn } from "../../base/shell_syntax.ts";
import { SEALED_MARK } from "../../query/sealed_marks.ts";
import { sentValuesOf, type Slot, type SlotPiece } from "../normalize/actions.ts";

/** In these, the shell reads a value by other rules than those of a word, or a second time. */
const NO_PLAIN_PLACE = /^(HereDoc|HereString|Arithmetic|AnsiCQuoted|LocaleString|SimpleExpansion)/;
/** After one of these, the shell may read a word a second time. */
const READS_AGAIN = /\beval\b|\b(ba|da|k|z)?sh +-\w*c/;
/** The words before one that another program runs as code. */
const BEFORE_CODE =
  /\b((python[\d.]*|node|ruby|perl|php)( +-\S+)* +-\w*[cepr]|[gm]?awk( +-[Fv] *\S+)*|ssh\b.*)$/;

/**
 * Undefined if a value was more than one plain word, since the script may rely on its being split,
 * or if it stands where a variable would be run as code too.
 */
export function valuesAsVariables(
  slot: Slot,
): { code: string; variables: [string, SlotPiece][] } | undefined {
  const values = sentValuesOf(slot);
  // The script is parsed with one plain letter in the place of each value.
  const texts = slot.pieces.map((piece) => piece.kind === "constant" ? asText(piece.value) : "x");
  const nodes = nodesIn(texts.join(""));
  // Within backticks that hold an escape, the positions are those of another text.
  if (hasSyntaxError(nodes) || nodes.some((node) => "source" in node && node.source)) {
    return undefined;
  }
  const variables: [string, SlotPiece][] = [];
  let code = "";
  for (const [at, piece] of slot.pieces.entries()) {
    if (piece.kind === "constant") {
      code += texts[at];
      continue;
    }
    const quote = quoteAt(nodes, texts.slice(0, at).join("").length);
    const special = quote === "'" ? /'/ : quote === '"' ? /["$`\\]/ : /[^\w@%+=:,./-]/;
    // The brackets of a mark were never in the script.
    const value = (values[variables.length] ?? "").replace(SEALED_MARK, "");
    if (quote === undefined || special.test(value)) return undefined;
    const name = `ROTE_VALUE_${variables.push([`ROTE_VALUE_${variables.length + 1}`, piece])}`;
    code += quote === "'" ? `'"$${name}"'` : quote === '"' ? `\${${name}}` : `"$${name}"`;
  }
  return { code, variables };
}

/** The quote that is open at a position, or "". Nothing if a variable there would be more than text. */
function quoteAt(nodes: SyntaxNode[], position: number): string | undefined {
  const around = nodes.filter(({ pos, end }) => pos <= position && position < end);
  const wordsBefore = (some: SyntaxNode[]) =>
    commandsIn(some).map((words) => words.filter(({ end }) => end <= position))
      .map((words) => words.map(({ text }) => text.replace(/\s/g, "_")).join(" "));
  const isCode = around.some(({ type }) => NO_PLAIN_PLACE.test(type)) ||
    wordsBefore(nodes).some((words) => READS_AGAIN.test(words)) ||
    wordsBefore(around).some((words) => BEFORE_CODE.test(words));
  if (isCode) return undefined;
  // Within "$(…)", quoting starts anew.
  const { type } =
    around.findLast(({ type }) => /^(Script|SingleQuoted|DoubleQuoted)$/.test(type)) ?? {};
  return type === "SingleQuoted" ? "'" : type === "DoubleQuoted" ? '"' : "";
}
