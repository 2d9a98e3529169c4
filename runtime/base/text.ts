/** Cuts text to a length for display, and shows that it did. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

/** Folds text from outside onto one line with no terminal control codes. */
export function oneLine(text: string): string {
  // deno-lint-ignore no-control-regex -- spelled out, since \p{Cc} costs a short command 0.4 ms
  return text.replace(/[\s\0-\x1f\x7f-\x9f]+/g, " ").trim();
}

/** Joins as a sentence would: "a, b or c". */
export function listOf(items: readonly string[], conjunction: "and" | "or"): string {
  if (items.length < 2) return items.join("");
  return `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Quotes a word so that a hint can be pasted into a shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Splits camelCase, snake_case and paths into lower-case words. */
export function wordsOf(name: string): string[] {
  // The same rule for ASCII: Unicode's classes are slow to compile, and a probe has no time to spare.
  if (!/[\x80-\uffff]/.test(name)) {
    const spaced = name.replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, "$1$3 $2$4");
    return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
  }
  return name
    .replace(/(\p{Ll}|\d)(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1$3 $2$4")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];
}

const claimed = new WeakMap<Set<string>, Map<string, number>>();

/** Gives the name, or the name with the lowest number that is not taken yet, and takes it. */
export function claimName(name: string, taken: Set<string>, separator = "_"): string {
  // Nothing leaves `taken`, so the thousandth step of one name need not try the numbers before it.
  const counts = claimed.getOrInsertComputed(taken, () => new Map());
  let [free, count] = [name, counts.get(name + separator) ?? 2];
  while (taken.has(free)) free = `${name}${separator}${count++}`;
  counts.set(name + separator, count);
  taken.add(free);
  return free;
}

/** The words as they could be pasted into a shell. */
export function commandLine(argv: string[]): string {
  return argv.map(shellQuote).join(" ");
}

/** The size of the text in UTF-8. */
export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

/** Matches a sticky or global pattern from an offset. */
export function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** Counts code points, as jq does, without a list of them. */
export function characterCount(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
}
