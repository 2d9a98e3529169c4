/** Tells a query that only works on variables and references from one that reads its own input. */
import { readsHttp } from "./http.ts";
import { splitQuery } from "./references.ts";
import { blankStringsAndComments, withJqRoot } from "./syntax.ts";

const INNERMOST_BRACKETS = /[([{]([^()[\]{}]*)[)\]}]/g;
/** What a term can hold without reading anything: keys, numbers, and the words of constants. */
const INERT = /\w+\s*:|\b(\d+(\.\d+)?|as|and|or|true|false|null)\b/g;

/**
 * False for `$labels | sort` and `[@2{.}, @3{.} | .label]`, which give the same on any response.
 * Where that is in doubt the answer is yes.
 */
export function readsInput(query: string): boolean {
  const names = { hasVariable: () => false, hasSource: () => true };
  const own = splitQuery(withJqRoot(query), names)
    .map((segment) => segment.kind === "text" ? segment.text : "$_").join("");
  if (readsHttp(own) || own.trim() === "") return true;
  // Each part that reads nothing becomes `$`, and each that does becomes `.`.
  let code = blankStringsAndComments(own).replace(/\$\w+/g, "$");
  for (let before = ""; before !== code;) {
    before = code;
    code = code.replace(
      INNERMOST_BRACKETS,
      (_whole, inner) => startsFromInput(inner) ? " . " : "$",
    );
  }
  return startsFromInput(code);
}

/** A stage that binds a variable passes its input on, so the one after it counts too. */
function startsFromInput(pipeline: string): boolean {
  for (const stage of pipeline.split("|")) {
    if (/[\w.@]/.test(stage.replace(/\$(\.\w+)+/g, "$").replace(INERT, ""))) return true;
    if (!/\bas\b/.test(stage)) return false;
  }
  return false;
}
