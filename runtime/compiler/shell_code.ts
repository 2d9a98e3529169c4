/** Takes values out of a shell script and hands them over as variables, so that none is ever run as code. */
import { asText } from "../base/json.ts";
import type { Piece, Slot } from "./acts.ts";

export const VALUE_VARIABLE = /^ROTE_VALUE_\d+$/;

/** Nothing if a value was more than one plain word, since the script may rely on that. */
export function valuesAsVariables(
  { pieces, sent }: Slot,
): { code: string; variables: [string, Piece][] } | undefined {
  const texts = pieces.map((piece) => piece.kind === "constant" ? asText(piece.value) : undefined);
  const pattern = texts.map((text) => text === undefined ? "(.*?)" : RegExp.escape(text)).join("");
  const values = new RegExp(`^${pattern}$`, "s").exec(asText(sent ?? ""))?.slice(1) ?? [];
  const variables: [string, Piece][] = [];
  let code = "";
  for (const [at, piece] of pieces.entries()) {
    if (texts[at] !== undefined) {
      code += texts[at];
      continue;
    }
    const [quote, value = ""] = [openQuote(code), values[variables.length]];
    const special = quote === "'" ? /'/ : quote === '"' ? /["$`\\]/ : /[^\w@%+=:,./-]/;
    if (
      special.test(value) || /<<|\$\(\(|\beval\b|\b(ba)?sh +-\w*c/.test(code) ||
      (quote === '"' && /\$\(|`/.test(code))
    ) return undefined;
    const name = `ROTE_VALUE_${variables.push([`ROTE_VALUE_${variables.length + 1}`, piece])}`;
    code += quote === "'" ? `'"$${name}"'` : quote === '"' ? `\${${name}}` : `"$${name}"`;
  }
  return { code, variables };
}

/** The quote that is open at the end of the code, if one is. */
function openQuote(code: string): string | undefined {
  const parts = [...code.matchAll(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(['"]).*$/gs)];
  return parts.at(-1)?.[1];
}
