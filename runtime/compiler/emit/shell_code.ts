/** Takes values out of a shell script and hands them over as variables, so that none is ever run as code. */
import { asText } from "../../base/json.ts";
import { SEALED_MARK } from "../../query/sealed_marks.ts";
import { sentValuesOf, type Slot, type SlotPiece } from "../normalize/actions.ts";

/** An escape, a comment, a quotation, or one that is still open, with its mark. */
const PART = /\\.|(?<![^\s;])#[^\n]*|'[^']*'|"(?:[^"\\]|\\.)*"|(['"]).*$/gs;
/** After one of these, the shell may read a word a second time. */
const READS_AGAIN = /<<|\(\(|\beval\b|\b(ba|da|k|z)?sh +-\w*c/;
/** The words before one that another program runs as code. */
const BEFORE_CODE =
  /\b((python[\d.]*|node|ruby|perl|php)( +-\S+)* +-\w*[cepr]|[gm]?awk( +-[Fv] *\S+)*|ssh\b[^\n;|&]*) +\S*$/;

/**
 * Nothing if a value was more than one plain word, since the script may rely on that, or if it
 * stands where a variable would be run as code too.
 */
export function valuesAsVariables(
  slot: Slot,
): { code: string; variables: [string, SlotPiece][] } | undefined {
  const values = sentValuesOf(slot);
  const variables: [string, SlotPiece][] = [];
  let code = "";
  for (const piece of slot.pieces) {
    if (piece.kind === "constant") {
      code += asText(piece.value);
      continue;
    }
    const [quote, value = ""] = [openQuote(code), values[variables.length]];
    const special = quote === "'" ? /'/ : quote === '"' ? /["$`\\]/ : /[^\w@%+=:,./-]/;
    // The brackets of a mark were never in the script.
    if (special.test(value.replace(SEALED_MARK, "")) || !isPlainPlace(code)) return undefined;
    const name = `ROTE_VALUE_${variables.push([`ROTE_VALUE_${variables.length + 1}`, piece])}`;
    code += quote === "'" ? `'"$${name}"'` : quote === '"' ? `\${${name}}` : `"$${name}"`;
  }
  return { code, variables };
}

/** The quote that is open at the end of the code, if one is. */
function openQuote(code: string): string | undefined {
  return [...code.matchAll(PART)].at(-1)?.[1];
}

/** Whether a variable at the end of this code is text and no more. */
function isPlainPlace(code: string): boolean {
  const parts = code.match(PART) ?? [];
  const commands = code.replace(PART, (part) => part.startsWith("#") ? "" : part);
  const outline = commands.replace(PART, "_");
  return !READS_AGAIN.test(commands) && !BEFORE_CODE.test(outline) && !parts.some(hasOpenCommand);
}

/** Within `"$(…`, quoting starts anew, which `PART` does not follow. */
function hasOpenCommand(part: string): boolean {
  return part.startsWith('"') && /\$\(|`/.test(part.replace(/\$\([^()]*\)|`[^`]*`/g, ""));
}
