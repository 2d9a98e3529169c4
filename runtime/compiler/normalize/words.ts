/** Finds values that stand as whole words within text. */

/** The text in parts: what lies between, and for each word that was found its place in `words`. */
export function splitAtWords(text: string, words: string[]): (string | number)[] {
  const parts: (string | number)[] = [""];
  for (let at = 0; at < text.length;) {
    const found = words.findIndex((word) => standsAt(text, word, at));
    if (found < 0) parts[parts.length - 1] += text[at++]!;
    else {
      parts.push(found, "");
      at += words[found]!.length;
    }
  }
  return parts;
}

export function standsAt(text: string, word: string, at: number): boolean {
  if (word === "" || !text.startsWith(word, at)) return false;
  const before = text.slice(Math.max(0, at - 2), at);
  const after = text.slice(at + word.length, at + word.length + 2);
  const joins = (edge: string, beside: string) => isLetter(edge) && isLetter(beside);
  // The 5 of 1.5 or of a date is no word of its own.
  const inNumber = (/^\d/.test(word) && /\d[.:-]$/.test(before)) ||
    (/\d$/.test(word) && /^[.:-]\d/.test(after));
  return !inNumber && !joins(word[0]!, before.at(-1) ?? "") && !joins(word.at(-1)!, after[0] ?? "");
}

function isLetter(character: string): boolean {
  return /[\p{L}\p{N}_]/u.test(character);
}
