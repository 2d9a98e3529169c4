/** How deep a value from outside may be. Walks over values recurse, and jq's stack is small. */

export const MAX_LEVELS = 256;

/** The rest of a sentence such as "it is …". */
export const TOO_DEEP: string = `nested more than ${MAX_LEVELS} levels deep`;

const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
/**
 * Skips to the next bracket or escaped string. Every call is checked, and before the JIT has warmed
 * up a regular expression is much faster than a loop.
 */
const PLAIN = /(?:[^"[\]{}]+|"[^"\\]*"){0,100}/y;

/** Whether JSON text is nested more than `MAX_LEVELS` deep. It does not parse the text. */
export function isJsonTooDeep(text: string): boolean {
  if (text.length <= MAX_LEVELS) return false;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    PLAIN.lastIndex = at;
    PLAIN.test(text);
    at = PLAIN.lastIndex;
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = stringEnd(text, at) - 1;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if ((code === OPEN_LIST || code === OPEN_OBJECT) && ++depth > MAX_LEVELS) return true;
  }
  return false;
}

/** The offset after the string literal that starts at `opening`. */
export function stringEnd(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
  return text.length;
}
