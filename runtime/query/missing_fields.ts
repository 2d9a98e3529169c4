/**
 * jq answers null for a field that does not exist, and "#\(.id)" then quietly becomes "#null". To
 * notice that, a query is run again with false for what is missing. Where the query provides for
 * absence, as `//`, `select` and `if` do, null and false lead to the same answer.
 */
import { blankStringsAndComments, mentionsNull } from "./syntax.ts";

const STEP = /\.?\[\s*(?:-?\d+\s*|"[" ]*)?\]|\.([A-Za-z_]\w*)/g;
const PATH = new RegExp(String.raw`(?<![\w.?")\]}])(\$\w+|(?=\.))(?:\s*(?:${STEP.source}))+`, "g");
/** After a path, these say that it may be missing. */
const EXPECTS_ABSENCE = /^\s*(\?|[=!]=\s*null\b|(\||\/\/|[-+*/%])?=(?!=))/;
/** A bracket or a comma, with the name after it if that stands alone. */
const MEMBER = /([{[(,])(?:\s*([A-Za-z_]\w*)(?=\s*[,}]))?|[}\])]/g;

const DEFINITION = `def __step($key):
  if . == null or . == false then false
  elif type == "array" and ($key | type) == "number" and ($key >= length or $key < -length) then false
  elif type == "object" and ($key | type) == "string" and (has($key) | not) then false
  else .[$key] end; `;

/** The query, with each plain path giving false in place of null for what is missing. */
export function withMissingAsFalse(typed: string): string {
  const query = mentionsNull(typed) ? typed : withoutShorthand(typed);
  // Strings are filled with quotes and not blanked, so that ["key"] is not taken for [].
  const code = blankStringsAndComments(query)
    .replace(/ /g, (_blank, at) => /\s/.test(query[at]!) ? " " : '"');
  let rewritten = "";
  let done = 0;
  for (const { 0: path, 1: root = "", index } of code.matchAll(PATH)) {
    if (EXPECTS_ABSENCE.test(code.slice(index + path.length))) continue;
    const filters = [...path.matchAll(STEP)].map(({ 0: step, 1: name, index: at }) => {
      const written = query.slice(index + at, index + at + step.length);
      const key = name ? `"${name}"` : written.slice(written.indexOf("[") + 1, -1);
      return key.trim() === "" ? ".[]" : `__step(${key})`;
    });
    rewritten += `${query.slice(done, index)}(${[root || ".", ...filters].join(" | ")})`;
    done = index + path.length;
  }
  return DEFINITION + rewritten + query.slice(done);
}

/** Writes `{id}` out as `{id: .id}`. */
function withoutShorthand(query: string): string {
  const open: string[] = [];
  let rewritten = "";
  let done = 0;
  const code = blankStringsAndComments(query);
  for (const { 0: found, 1: mark, 2: name, index } of code.matchAll(MEMBER)) {
    if (mark === undefined) open.pop();
    else if (mark !== ",") open.push(mark);
    if (name === undefined || open.at(-1) !== "{") continue;
    rewritten += `${query.slice(done, index + found.length)}: .${name}`;
    done = index + found.length;
  }
  return rewritten + query.slice(done);
}
