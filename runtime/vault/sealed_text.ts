/** Seals the credentials within a text that a program printed, so that unsealing gives the same bytes. */
import type { PlacedCredential } from "./detect/find_credentials.ts";
import type { SecretSpan } from "./redaction.ts";
import type { Sealer } from "./sealer.ts";

/**
 * A mark never stands for white space, a quote, an escape or a `$`. So the text keeps its lines, and
 * a mark means the same in JSON text, in what `fromjson` gives and in a shell's script.
 */
const PIECE = /\\u[\da-fA-F]{4}|\\[^]|([^\s"'`$\\]+)/g;
const MARK = /\[(?:sealed|redacted):[\w.#-]{1,80}\]/g;
/** A found value is also sought in the rest of the text, up to this many characters in all. */
const SEARCH_BUDGET = 5e8;
const MAX_SOUGHT = 2000;
const PLAIN = /^[^\s"'`$\\]+$/;

/** Seals what was `found`, wherever the text has it, and the values that are known. */
export async function sealText(
  text: string,
  sealer: Sealer,
  found: PlacedCredential[] = [],
): Promise<string> {
  const first = new Map(found.slice(0, MAX_SOUGHT).map((one) => [one.value, one]));
  const sought = piecesOf(text, [...first.values()]).slice(0, SEARCH_BUDGET / text.length);
  const known = await sealer.knownInOutput(sought);
  const pieces = piecesOf(text, known.places(text).concat(found));
  if (pieces.length === 0) return text;
  return withMarks(text, pieces, await sealer.marksForPrinted(pieces));
}

/** Replaces each credential with its mark. Where two overlap, the earlier wins, then the longer. */
export function withMarks(text: string, found: PlacedCredential[], marks: Map<string, string>) {
  let [result, done] = ["", 0];
  for (const { value, start, end } of found.toSorted(byPlace)) {
    if (start < done) continue;
    result += text.slice(done, start) + marks.get(value);
    done = end;
  }
  return result + text.slice(done);
}

const byPlace = (a: SecretSpan, b: SecretSpan) => a.start - b.start || b.end - a.end;

/** The pieces to seal, in order. Overlapping places are merged, and existing marks are left out. */
function piecesOf(text: string, places: SecretSpan[]): PlacedCredential[] {
  if (places.length === 0) return [];
  const joined: SecretSpan[] = [];
  for (const place of places.sort(byPlace)) {
    const last = joined.at(-1);
    if (last && place.start < last.end) last.end = Math.max(last.end, place.end);
    else joined.push({ ...place });
  }
  const marks = [...text.matchAll(MARK)].map(({ 0: mark, index }) => [index, index + mark.length]);
  let next = 0;
  const isInMark = ({ start, end }: SecretSpan) => {
    while (next < marks.length && marks[next]![1]! <= start) next++;
    return next < marks.length && marks[next]![0]! < end;
  };
  const pieces: PlacedCredential[] = [];
  const add = (name: string, value: string, start: number) => {
    const piece = { name, value, start, end: start + value.length };
    if (!isInMark(piece)) pieces.push(piece);
  };
  for (const { name, start, end } of joined) {
    const whole = text.slice(start, end);
    if (PLAIN.test(whole)) add(name, whole, start);
    else {
      for (const { 1: value, index } of whole.matchAll(PIECE)) {
        if (value) add(name, value, start + index);
      }
    }
  }
  return pieces;
}
