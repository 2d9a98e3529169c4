/**
 * Finds what a Play's code may read. Code is not followed as a query is: any name in it may be read
 * of any object, and a mismatch counts only once the running code touches it.
 */
import { EACH, type PathStep, ReadTree } from "./reads.ts";
import type { Expected } from "./shape.ts";

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\`[^\`\\$]*\``;
const QUERY = new RegExp(
  String.raw`\.query\(\s*(?:stepName\()?["']([\w-]+)["']\)?\s*,\s*(${STRING})\s*,?\s*\)`,
  "g",
);
const COMMENT_OR_STRING = new RegExp(String.raw`(${STRING})|/\*[^]*?\*/|(?<![:\\])//.*`, "g");
/** `.name`, `["name"]`, `.get("name")`, or the names of a pattern such as `{ id, state }`. */
const ACCESS =
  /\.([A-Za-z_$][\w$]*)(?![\w$(])|(?:\[|\.get\(|\.pop\(|itemgetter\()(["'])(.+?)\2[\]),]|\{([\w$\s,:]+)\}(?=\s*(?:=[^=]|\)\s*=>|of\b))/g;
const COMPUTED_ACCESS = /[\w)\]]\[[A-Za-z_]\w*\]|\.get\([A-Za-z_]\w*[,)]/;
const HOLDER =
  /\b(\w+)(?:: [\w[\]<>]+| ?\})? ?= ?(?:await [^;\n]*|[^;\n]*\.(?:body\b|require\w+\([^.;\n]*\))[^.;\n]*(?=;|$))/gm;
/** `{ ...item }`, `structuredClone(item)`, a round trip through JSON, and the like in Python. */
const COPY =
  /\{(?:[^{}[\]()]*,)?\s*\.\.\.|,\s*\.\.\.[\w$.]+\s*\}|[cC]lone\w*\b|Object\.(?:assign|fromEntries)\b|JSON\.parse\b[^]*JSON\.stringify\b|JSON\.stringify\b[^]*JSON\.parse\b|\*\*[A-Za-z_]|(?:copy|\bdict|DataFrame|json_normalize|DictWriter)\(|json\.loads\(json\.dumps/;
const LIST_USE = String.raw`\.(?:length|map|filter|forEach|reduce|some|every|find|flatMap|sort)\b`;
const TEXT_USE = String
  .raw`\.(?:split|trim\w*|match\w*|replace\w*|(?:starts|ends)With|to\w+erCase)\(`;
/** What may follow a name, and what that says of it. */
const SIGNS: [RegExp, (reads: ReadTree) => void][] = [
  [/^\?\./, (reads) => reads.mayBeAbsent("allowed")],
  [/^\s*(\?\?|\|\|)/, (reads) => reads.mayBeAbsent("defaulted")],
  [/^\s*(\?|&&|[=!]==?\s*(null|undefined|true|false)\b)/, (reads) => reads.mayBeAbsent("tested")],
  [/^\s*[=!]==?\s*["'`]/, (reads) => reads.wants.add("string")],
  [/^\s*([=!]==|[<>]=?)\s*\d/, (reads) => reads.wants.add("number")],
  [new RegExp(`^\\??${LIST_USE}`), (reads) => reads.isCollection = true],
  [new RegExp(`^\\??${TEXT_USE}`), (reads) => reads.wants.add("string")],
];

/** The queries that are written out in calls of `ctx.query`, and are made whatever happens. */
export function queriesIn(source: string): { step: string; query: string }[] {
  const code = withoutComments(source);
  return [...code.matchAll(QUERY)].flatMap(({ 1: step, 2: literal, index }) => {
    const before = code.slice(0, index);
    const statement = before.slice(before.lastIndexOf("\n") + 1);
    const isAtTop = before.replace(COMMENT_OR_STRING, "").split(/[{}]/).length % 2 === 1 &&
      /^(const \w+ = (wasSkipped \? null : )?|out\.\w+\()await \w+$/.test(statement);
    const query = literal!.slice(1, -1).replace(/\\(.)/g, (_all, one) => one === "n" ? "\n" : one);
    return isAtTop ? { step: step!, query } : [];
  });
}

/**
 * The steps whose bodies the code counts, as in `ctx.requireCompleted("a").body.length`. None if
 * the code looks at fields such as `error` or `ok`.
 */
export function countedIn(source: string): string[] {
  const code = withoutComments(source);
  if (/\.(errors?|ok|success|message)\b(?!\()/.test(code)) return [];
  const counted = code.matchAll(/["']([\w-]+)["']\)+\.(?:body|items)\.length\b/g);
  return Array.from(counted, ([, step]) => step!);
}

export class CodeReads {
  /** It may read a field of a copy, so to copy an object counts as touching its fields. */
  readonly makesCopies: boolean;
  readonly #code: string;
  /** The names that the code reads. Every level of the tree shares this one map. */
  readonly #children = new Map<PathStep, ReadTree>();
  /** The statements that give a step's `body`, or the outcome of a call, to a variable. */
  readonly #holders: { variable: string; statement: string }[];
  /** What the code does with any answer, where it is not known which. */
  readonly #any: ReadTree;

  constructor(source: string) {
    const code = this.#code = withoutComments(source).replace(QUERY, ".query()")
      .replace(/\.(outcome|run)\.(status|output)\b/g, "");
    this.makesCopies = COPY.test(code);
    this.#children.set(EACH, this.#anything());
    for (const { 0: access, 1: dotted, 3: quoted, 4: pattern, index } of code.matchAll(ACCESS)) {
      const names = pattern?.split(",").map((part) => part.split(":")[0]!.trim()) ??
        [dotted ?? quoted!];
      for (const name of names) {
        const reads = this.#children.getOrInsertComputed(name, () => this.#anything());
        if (/^\.(get|pop)\(/.test(access)) reads.mayBeAbsent("defaulted");
        if (!pattern) noteSigns(reads, code, [index, index + access.length]);
      }
    }
    // `["id", "state"].map((key) => row[key])` reads by a name that it writes elsewhere.
    for (const [, name] of COMPUTED_ACCESS.test(code) ? code.matchAll(/["'](\w+)["']/g) : []) {
      if (this.#children.has(name!)) continue;
      this.#children.getOrInsert(name!, this.#anything()).mayBeAbsent("defaulted");
    }
    for (const [, name] of code.matchAll(/["'](\w+)["'] (?:not )?in\b/g)) {
      this.#children.get(name!)?.mayBeAbsent("allowed");
    }
    // `body` is most often the step's, and not a field of the answer.
    if (this.#children.has("body")) this.#children.set("body", this.#anything());
    this.#holders = [...code.matchAll(HOLDER)]
      .map(([statement, variable]) => ({ variable: variable!, statement }));
    this.#any = this.#usesOf(["body", "response", ...this.#holders.map((one) => one.variable)]);
  }

  /**
   * What the code reads of one step's or operation's answer. It counts as a collection only if the
   * code counts that very answer, or a list is expected: that the code takes the length of some
   * list says nothing of a README that it only prints.
   */
  of(name: string, { stated, recorded }: Expected): ReadTree {
    const reads = Object.assign(this.#anything(), this.#any);
    if ((recorded ?? stated)?.types.includes("array")) return reads;
    const quoted = `["']${RegExp.escape(name)}["']`;
    const own = this.#holders.filter(({ statement }) => new RegExp(quoted).test(statement));
    const direct = `(?<=${quoted}\\)+\\.)body`;
    reads.isCollection = this.#usesOf([direct, ...own.map((one) => one.variable)]).isCollection;
    return reads;
  }

  #anything(): ReadTree {
    return new ReadTree(undefined, this.#children);
  }

  #usesOf(names: string[]): ReadTree {
    const reads = this.#anything();
    const pattern = new RegExp(`\\b(?:${names.join("|")})\\b`, "g");
    for (const { 0: name, index } of this.#code.matchAll(pattern)) {
      noteSigns(reads, this.#code, [index, index + name.length]);
    }
    return reads;
  }
}

function noteSigns(reads: ReadTree, code: string, [start, end]: [number, number]): void {
  const [before, after] = [code.slice(Math.max(0, start - 80), start), code.slice(end, end + 40)];
  for (const [sign, note] of SIGNS) if (sign.test(after)) note(reads);
  const follows = (word: string) => new RegExp(`${word}\\s*[\\w$.?]*$`).test(before);
  const endsHere = !/^[.[]/.test(after);
  if (!endsHere) return;
  if (follows("(typeof|isArray\\(|isinstance\\()")) reads.isAnyType = true;
  if (follows("(\\bof|\\blen\\(|\\bfor\\b.*\\bin)")) reads.isCollection = true;
  if (follows("JSON\\.parse\\(")) reads.wants.add("string");
  const isCondition = follows("(if \\(|=>|&&)") && /^\s*\)/.test(after) &&
    !/map\([^()]*(\([^()]*\))?[^()]*$/.test(before);
  if (follows("(!|typeof)") || isCondition) reads.mayBeAbsent("tested");
}

function withoutComments(source: string): string {
  return source.replace(COMMENT_OR_STRING, (_all, string) => string ?? "");
}
