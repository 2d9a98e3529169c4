/**
 * Makes up a value for each mark, with the length and form of its credential but random characters.
 * A value that is not confined to an origin, such as one that a process printed, is used as it is,
 * since it may be data that the code searches.
 */
import { isSpelledAlike, marksIn, SEALED } from "../query/sealed_marks.ts";
import type { OpenVault } from "./open_vault.ts";

const MARK = /\[(?:sealed|redacted):([\w.-]+)(?:#[\da-f]{16})?\]/g;
const LITERAL = /(?<=["'`^])[\w.-]+/g;
const ALPHABETS = [
  "0123456789",
  "abcdef",
  "ghijklmnopqrstuvwxyz",
  "ABCDEF",
  "GHIJKLMNOPQRSTUVWXYZ",
];
/** For a mark whose value is not to be had, such as a fixture's. */
const USUAL_FORM = "tok-0a0A0g0G0a0A0g0G0a0A";
const LONGEST_PREFIX = 8;

interface Shown {
  /** The code that gets the marks. */
  source: string;
  /** All else that it gets, as JSON text. */
  texts: string[];
  /** The value of a redacted parameter. */
  parameter(name: string): string | undefined;
}

/** Gives a function that replaces the marks in JSON text. One value always gets one stand-in. */
export async function standIns(vault: OpenVault, shown: Shown): Promise<(json: string) => string> {
  const [byMark, byValue] = [new Map<string, string>(), new Map<string, string>()];
  const literals = [...new Set(shown.source.match(LITERAL))];
  const found = shown.texts.flatMap((text) => [...text.matchAll(MARK)]);
  const marks = new Map(found.map(([mark, name]) => [mark, name!]));
  const opened = await vault.sealer.openMarks(marksIn([...marks.keys()].join()));
  for (const [mark, name] of marks) {
    const sealed = opened.get(mark);
    const value = mark.startsWith(SEALED)
      ? sealed?.value
      : shown.parameter(name) ?? vault.secret(name)?.value;
    const made = () => {
      if (value === undefined) return scrambled(USUAL_FORM);
      const isKept = sealed?.isConfined === false || isShown(value, shown, marks.size);
      return isKept && isSpelledAlike(value) ? value : standInFor(value, literals);
    };
    byMark.set(mark, byValue.getOrInsertComputed(value ?? mark, made));
  }
  return (json) => json.replace(MARK, (mark) => byMark.get(mark) ?? mark);
}

/**
 * Whether the code has the value in clear already. Then it needs no stand-in, and with one,
 * `list.includes(password)` would wrongly be false.
 */
function isShown(value: string, { source, texts }: Shown, markCount: number): boolean {
  return [source, ...markCount < 100 ? texts : []].some((text) => text.includes(value));
}

/** A random value of the same form. It keeps a short prefix that the code tests for: `"ghp_"`. */
function standInFor(value: string, literals: string[]): string {
  const start = value.slice(0, Math.min(LONGEST_PREFIX, value.length / 4));
  const prefixes = literals.filter((one) => start.startsWith(one));
  const kept = Math.max(0, ...prefixes.map(({ length }) => length));
  return value.slice(0, kept) + scrambled(value.slice(kept));
}

/** What JSON would escape becomes `_`, so that a stand-in is the same in any text. */
function scrambled(value: string): string {
  return value.replace(/[^]/g, (character) => {
    const others = ALPHABETS.find((one) => one.includes(character));
    if (others) return others[Math.floor(Math.random() * others.length)]!;
    return /[ -~]/.test(character) && !/["\\]/.test(character) ? character : "_";
  });
}
