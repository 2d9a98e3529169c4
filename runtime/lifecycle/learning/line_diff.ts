/** The lines by which two texts differ. */

/** Past this many pairs of lines, all that lies between the first and the last change is shown. */
const MOST_COMPARED = 4_000_000;

/** Each starts with "- " or "+ ". */
export function lineDiff(before: string, after: string): string[] {
  const [old, now] = [before, after].map((text) =>
    text === "" ? [] : text.replace(/\n$/, "").split("\n")
  ) as [string[], string[]];
  while (old.length > 0 && old.at(-1) === now.at(-1)) [old, now].forEach((lines) => lines.pop());
  const start = old.findIndex((line, at) => line !== now[at]);
  for (const lines of [now, old]) lines.splice(0, start < 0 ? old.length : start);
  if (old.length * now.length > MOST_COMPARED) {
    return [...old.map((line) => `- ${line}`), ...now.map((line) => `+ ${line}`)];
  }
  // common[a][b] is the length of the longest common subsequence of old from a and now from b.
  const common = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let a = old.length - 1; a >= 0; a--) {
    const [row, next] = [common[a]!, common[a + 1]!];
    for (let b = now.length - 1; b >= 0; b--) {
      row[b] = old[a] === now[b] ? next[b + 1]! + 1 : Math.max(next[b]!, row[b + 1]!);
    }
  }
  const lines: string[] = [];
  for (let [a, b] = [0, 0]; a < old.length || b < now.length;) {
    if (old[a] === now[b]) [a, b] = [a + 1, b + 1];
    else if (a < old.length && common[a + 1]![b] === common[a]![b]) lines.push(`- ${old[a++]}`);
    else lines.push(`+ ${now[b++]}`);
  }
  return lines;
}
