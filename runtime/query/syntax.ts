/** The little of jq's syntax that rote must see for itself: what is code, and what is a literal. */

/** Yields the offset of each character that is code: not in a comment or the text of a string. */
function* codeOffsets(text: string): Generator<number> {
  // One entry per open `\( … )`, counting the parentheses that are open inside it.
  const interpolations: number[] = [];
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === '"') inString = false;
      else if (character === "\\" && text[++at] === "(") {
        interpolations.push(0);
        inString = false;
        yield at;
      }
    } else if (character === '"') {
      inString = true;
    } else if (character === "#") {
      while (at < text.length && text[at] !== "\n") at++;
    } else {
      const last = interpolations.length - 1;
      if (last >= 0 && character === "(") interpolations[last]!++;
      if (last >= 0 && character === ")" && interpolations[last]!-- === 0) {
        interpolations.pop();
        inString = true;
      }
      yield at;
    }
  }
}

/** The query with its strings and comments blanked, so that a pattern finds only code. */
export function blankStringsAndComments(query: string): string {
  const code = new Array<string>(query.length).fill(" ");
  for (const at of codeOffsets(query)) code[at] = query[at]!;
  return code.join("");
}

/**
 * Gives, for the offset of an opening brace, that of the brace that closes it, with what follows read
 * as jq. One pass from the end settles them all, where a search from each would be quadratic.
 */
export function closingBraces(text: string): (open: number) => number | undefined {
  const never = text.length;
  const table = () => new Int32Array(never + 2).fill(never);
  // Three tables by offset. `brace` is the next unmatched } and `closer` the next unmatched } or ),
  // if the offset is in code. `afterString` is where code resumes, if the offset is in a string.
  const [brace, closer, afterString] = [table(), table(), table()];
  let lineEnd = never;
  for (let at = never - 1; at >= 0; at--) {
    const character = text[at];
    if (character === "\n") lineEnd = at;

    if (character === '"') afterString[at] = at + 1;
    else if (character !== "\\") afterString[at] = afterString[at + 1]!;
    else if (text[at + 1] !== "(") afterString[at] = afterString[at + 2]!;
    else {
      const end = closer[at + 2]!;
      afterString[at] = text[end] === ")" ? afterString[end + 1]! : end;
    }

    let next = at + 1;
    if (character === '"') next = afterString[next]!;
    if (character === "#") next = lineEnd;
    if (character === "{") next = brace[next]! + 1;
    brace[at] = character === "}" ? at : brace[next]!;
    if (character === "(" && text[closer[next]!] === ")") next = closer[next]! + 1;
    closer[at] = character === "}" || character === ")" ? at : closer[next]!;
  }
  return (open) => brace[open + 1] === never ? undefined : brace[open + 1];
}

/** Turns the leading `$` of JSONPath habit into jq's `.`. */
export function withJqRoot(query: string): string {
  return query.trim().replace(/^\$(?!\w)(\.(?!\.))?/, ".");
}

/** Puts a query between brackets without letting a trailing comment swallow the closing one. */
export function enclose(open: string, query: string, close: string): string {
  return `${open}${query}${query.includes("#") ? "\n" : ""}${close}`;
}

/** The `$names` that a query mentions. */
export function variablesIn(query: string): string[] {
  if (!query.includes("$")) return [];
  return [...new Set(blankStringsAndComments(query).match(/(?<=\$)[A-Za-z_]\w*/g))];
}

/** After a term, `[]` iterates over it. Anywhere else it is the empty list. */
const ENDS_A_TERM = /[\w.?")\]}](?<!(?<![.$\w])(?:if|then|elif|else|and|or|try|catch))\s*$/;
const STREAMS =
  /\[\]|\.\.|,|(?<![.$\w])(range|recurse|limit|paths|splits|scan|foreach|tostream)\b(?!\s*[:}])/;
/** With no `as` it runs to the end, so that the search is not made again from each `reduce`. */
const REDUCED = /(?<![.$\w])reduce\b.*?(\bas\b|$)/gs;
const ASSIGNMENT = /^(?:\||\/\/|[-+*/%])?=(?!=)/;

/**
 * Whether a query is written to give a stream of values. Where that is in doubt the answer is no,
 * since a caller that expects one value fails loudly on several.
 */
export function isStream(query: string): boolean {
  const code = blankStringsAndComments(query);
  // Each open bracket notes whether it hides a stream within it, and where its current stage began.
  const open = [{ bracket: "", hides: false, stage: 0 }];
  let exposed = "";
  for (let at = 0; at < code.length; at++) {
    const character = code[at]!;
    const inner = open.at(-1)!;
    if ("([{".includes(character)) {
      const afterTerm = ENDS_A_TERM.test(query.slice(Math.max(0, at - 80), at));
      if (!inner.hides) exposed += afterTerm && /^\[\s*\]/.test(query.slice(at)) ? "[]" : " ";
      const hides = inner.hides || character === "[" || (character === "(" && afterTerm);
      open.push({ bracket: character, hides, stage: exposed.length });
    } else if (")]}".includes(character)) {
      if (open.length > 1) open.pop();
      if (!inner.hides) exposed += character === "}" ? "}" : " ";
    } else if (inner.hides) {
      continue;
    } else if (ASSIGNMENT.test(code.slice(at, at + 4)) && !/[=!<>]/.test(code[at - 1] ?? "")) {
      exposed = exposed.slice(0, inner.stage);
    } else {
      exposed += character === "," && inner.bracket === "{" ? ":" : character;
      if ("|,".includes(character)) inner.stage = exposed.length;
    }
  }
  return STREAMS.test(exposed.replace(REDUCED, (whole, end) => end ? "" : whole));
}

/** A query with the word `null`, `nulls` or `values` most likely provides for a null by itself. */
export function mentionsNull(query: string): boolean {
  return /(?<![.$\w])(nulls?|values)\b/.test(blankStringsAndComments(query));
}
