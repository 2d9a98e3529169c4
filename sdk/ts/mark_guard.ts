/**
 * Stops a body that computes with the mark of a credential as if it were the credential. A mark stays
 * a plain string, so that it can be printed and passed on. Nothing here runs until a body gets one.
 * These checks name the use and stop at once. What they miss, the host finds by running the body again.
 */
import { setTrap } from "./traps.ts";

const MARK = /\[(?:sealed|redacted):([\w.-]+)(?:#[\da-f]{16})?\]/g;
const LONE_MARK = new RegExp(`^${MARK.source}$`);
const SHORTEST_MARK = "[redacted:a]".length;
/** A pattern that only lays text out or escapes it, as `"\n"` and `/[&<>]/g` do. */
const LAYOUT = /^(\\[sSnrt]|[^\w.:=/-])+$/;
const WORD_START = "c7b9d3a";
const WORD = new RegExp(`${WORD_START}\\d+e*f`, "g");
const SEARCHES = ["includes", "indexOf", "lastIndexOf", "startsWith", "endsWith", "search"];
const REWRITES = ["match", "matchAll", "split", "replace", "replaceAll"];
const TAKES = ["match", "matchAll", "split", "exec"];
const CUTS = ["slice", "substring", "substr", "at", "charAt", "charCodeAt", "codePointAt"];
const CONVERSIONS = ["toLowerCase", "toUpperCase", "localeCompare"];

type Stop = (message: string) => never;
type Native = (this: unknown, ...given: unknown[]) => unknown;
/** Whether the result of a call would be about the mark. `call` repeats it on other values. */
type Check = (text: string, given: unknown[], call: Call) => boolean;
type Call = (text: string, given: unknown[]) => unknown;

let source: string | undefined;
/** The guard's own use of strings is not checked. */
let isChecking = false;
/** The last text that was looked at, since a loop may come back to a long one many times. */
let last = { text: "", withOtherMarks: "", isMarked: false };

/** `line` is the JSON text of the message, and `entry` the URL of the body. */
export function guardMarks(
  message: object,
  { line, entry, stop }: { line: string; entry: string; stop: Stop },
): void {
  unchecked(() => {
    if (line.search(MARK) < 0) return;
    if (source === undefined) guardBuiltins(stop);
    source ??= Deno.readTextFileSync(new URL(entry));
    trapFields(message, stop);
  });
}

function unchecked<T>(work: () => T): T {
  isChecking = true;
  try {
    return work();
  } finally {
    isChecking = false;
  }
}

function refusal(use: string, text: string): string {
  const [mark] = text.match(MARK)!;
  return `${use} computes with ${mark}, which only stands for a credential. Code can print it or ` +
    "pass it on. If it is no credential, list its field in the adapter's plain_fields, or give " +
    "its parameter secret: false";
}

/** No function is called for `.length`, `[0]` or `===`, so a field that the code uses so is trapped. */
function trapFields(message: object, stop: Stop): void {
  const uses = new Map<string, string | undefined>();
  const visit = (holder: object) => {
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value === "object" && value !== null) visit(value);
      const mark = typeof value === "string" && LONE_MARK.exec(value);
      if (!mark) continue;
      // The result of a query has no field, but its mark names the one that it came from.
      const name = holder === message ? mark[1]! : key;
      const use = uses.getOrInsertComputed(name, operatorUseOf);
      if (use) setTrap(holder, { path: [key], message: refusal(use, value) }, stop);
    }
  };
  visit(message);
}

/** Finds `b.token.length`, `token[0]` and `t === "a"` after `t = b.token`, but not `token.length > 0`. */
function operatorUseOf(field: string): string | undefined {
  if (!/^[A-Za-z_]\w*$/.test(field)) return undefined;
  const code = source!.replace(/^\s*(\/\*[^]*?\*\/|\/\/.*)/gm, "");
  const renaming = new RegExp(
    `(\\w+)(?:: string)? = ?[^;\\n=]*\\.${field}["')!]*(?: as string)?[;\\n]|\\b${field}: (\\w+)[^{}]*\\} =`,
    "g",
  );
  const aliases = [...code.matchAll(renaming)].map(([, assigned, picked]) => assigned ?? picked);
  const names = [field, ...aliases].join("|");
  const subject = `(?<!typeof [\\w.?]*)\\b(?:${names})(?:["']\\]|["']\\)\\)|!)?`;
  const uses = [
    "\\??\\.length\\b(?! ?(?:>|[=!]==?) ?0)",
    "\\[\\d+\\]",
    ` ?[=!]==? ?(?:"[^"[]+"|'[^'[]+'|[\\w.]*params\\.\\w+)`,
  ];
  return new RegExp(`${subject}(?:${uses.join("|")})`).exec(code)?.[0];
}

function guardBuiltins(stop: Stop): void {
  /** The text is `this` of a string's method, and the first argument of anything else. */
  const guard = (owner: object, name: string, check: Check) => {
    const native = Reflect.get(owner, name) as Native;
    const isMethod = owner === String.prototype;
    Reflect.set(owner, name, function (this: unknown, ...all: unknown[]) {
      const text = isMethod ? this : all[0];
      if (isChecking || typeof text !== "string") return native.apply(this, all);
      const taken = unchecked(() => {
        if (text.length < SHORTEST_MARK || !examined(text).isMarked) return;
        const takesPart = TAKES.includes(name) && !LONE_MARK.test(text);
        if (takesPart && !isAboutMarks(isMethod ? all[0] : this)) {
          const take = (words: string) =>
            isMethod ? native.apply(words, all) : native.call(this, words);
          return takenAsWords(text, take) ?? stop(refusal(`${name}()`, text));
        }
        const isPattern = this instanceof RegExp;
        const call: Call = (text, given) =>
          isMethod ? native.apply(text, given) : native.call(isPattern ? given[0] : this, text);
        const given = isMethod ? all : isPattern ? [this] : [];
        if (check(text, given, call)) stop(refusal(`${name}()`, text));
      });
      if (taken) return taken.result;
      // `split` would have `exec` checked again at each character. A callback is the body's own code.
      const run = () => native.apply(this, all);
      return typeof all[1] === "function" ? run() : unchecked(run);
    });
  };
  const isLone: Check = (text) => LONE_MARK.test(text);
  for (const name of [...SEARCHES, ...REWRITES]) guard(String.prototype, name, searchesMark);
  for (const name of CUTS) guard(String.prototype, name, differsWithOtherMark);
  for (const name of CONVERSIONS) guard(String.prototype, name, isLone);
  for (const name of ["test", "exec"]) guard(RegExp.prototype, name, searchesMark);
  for (const name of ["btoa", "atob", "encodeURIComponent"]) guard(globalThis, name, () => true);
  guard(TextEncoder.prototype, "encode", isLone);
}

/**
 * `/token=(\w+)/` and `split(":")` take a credential out of a text, and would stumble over a mark's
 * signs. So they get a word of the same length for each mark. Nothing if they cut one.
 */
function takenAsWords(
  text: string,
  take: (words: string) => unknown,
): { result: unknown } | undefined {
  const [wordOf, markOf] = [new Map<string, string>(), new Map<string, string>()];
  const words = text.replace(MARK, (mark) => {
    const fresh = `${WORD_START}${wordOf.size}`.padEnd(mark.length - 1, "e") + "f";
    const word = wordOf.getOrInsert(mark, fresh);
    markOf.set(word, mark);
    return word;
  });
  let isCut = false;
  const restored = (part: unknown): unknown => {
    if (part === words) return text;
    if (typeof part === "string") {
      const whole = part.replace(WORD, (word) => markOf.get(word) ?? word);
      isCut ||= whole.includes(WORD_START) || whole.includes("eeeeef");
      return whole;
    }
    if (part instanceof Iterator) return [...part].map(restored).values();
    for (const [key, member] of Object.entries(part ?? {})) {
      Reflect.set(part as object, key, restored(member));
    }
    return part;
  };
  const result = restored(take(words));
  return isCut ? undefined : { result };
}

function soughtBy(pattern: unknown): string {
  return pattern instanceof RegExp ? pattern.source : String(pattern);
}

function isAboutMarks(pattern: unknown): boolean {
  return /\[(sealed|redacted)\b/.test(soughtBy(pattern));
}

/**
 * Any search in a lone mark is refused: every mark fails `startsWith("tok_")`, so trying another
 * would show nothing.
 */
function searchesMark(text: string, given: unknown[], call: Call): boolean {
  if (isAboutMarks(given[0])) return false;
  if (LONE_MARK.test(text)) return !LAYOUT.test(soughtBy(given[0]));
  return differsWithOtherMark(text, given, call);
}

/** The other mark is as long, so that a place in the text stays the same. */
function withOtherMarks(text: string): string {
  return text.replace(MARK, (mark) => "Q".repeat(mark.length));
}

function examined(text: string): typeof last {
  if (text === last.text) return last;
  const other = withOtherMarks(text);
  return last = { text, withOtherMarks: other, isMarked: other !== text };
}

function differsWithOtherMark(text: string, given: unknown[], call: Call): boolean {
  const resultOn = (subject: string) => {
    // A pattern has a position, and a function may have effects.
    const inert = given.map((one) => {
      if (typeof one === "function") return "$&\n";
      if (!(one instanceof RegExp)) return one;
      return Object.assign(new RegExp(one), { lastIndex: one.lastIndex });
    });
    const result = call(subject, inert);
    return withOtherMarks(JSON.stringify(result instanceof Iterator ? [...result] : result) ?? "");
  };
  return resultOn(text) !== resultOn(examined(text).withOtherMarks);
}
