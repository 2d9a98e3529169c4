/**
 * Refuses a query whose result would describe a credential's mark and not the credential.
 *
 * `.token | length` would give the length of `[sealed:token#…]`. To detect that, the query is run
 * again with other text in place of each mark, and the results are compared.
 */
import { RoteError } from "../base/errors.ts";
import { mapValues } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { type Evaluation, type ReferenceScope } from "./evaluate.ts";
import {
  ANY_MARK,
  isSpelledAlike,
  marksIn,
  type OpenedMark,
  REDACTION_MARK,
  SEALED,
  SEALED_MARK,
} from "./sealed_marks.ts";

/** In JSON text, a mark that is a whole string or a whole line of one. */
const LONE_MARK = /(?<="|\\n)\[(?:sealed|redacted):[\w.#-]+\](?="|\\[rn])/g;
const PLAIN_LITERAL = /"((?:\\.|[^"\\])*)"/g;
const USES_PATTERN = /\b(test|capture|scan|match|splits?|g?sub)\(/;
const TEXT_TEST = "test|match|capture|scan|startswith|endswith|contains|inside|index|IN";
const PATH = /^(\.\w*|\[-?\d*\])+$/;
const MAX_LITERALS_TRIED = 8;
const MAX_SOUGHT = 100;

/** `query` is the program as it was typed, for messages. */
type NamedEvaluation = Evaluation & { query: string };

type RunWith = (change: (text: string) => string) => Promise<string[]>;

/** Gives the outputs of a query whose input has marks. */
export async function outputsWithMarks(
  given: NamedEvaluation,
  run: (other: Evaluation) => Promise<string[]>,
  scope: Pick<ReferenceScope, "openMarks">,
): Promise<string[]> {
  const runWith: RunWith = (change) =>
    run({
      program: change(given.program),
      payload: change(given.payload),
      variables: mapValues(given.variables, change),
    });
  const outputs = await outputsWithAnyValue(given, runWith);
  const withValues = await realValuesFor(given, scope);
  const real = withValues && await runWith(withValues).catch(() => ["failed"]);
  if (real && real.join("\n") !== withValues(outputs.join("\n"))) throw sealedError(given.query);
  return outputs;
}

/**
 * Gives a function that puts the real credentials back, for a run whose result is only compared:
 * `group_by(.)` and `contains("failed")` can go wrong for the real value alone. A credential that
 * is confined to an origin is left out, unless the query has it in clear anyway. Otherwise a series
 * of queries could spell it out by failing or not.
 */
async function realValuesFor(
  { program, payload, variables }: Evaluation,
  scope: Pick<ReferenceScope, "openMarks">,
): Promise<((text: string) => string) | undefined> {
  if (PATH.test(program) || program.replace(SEALED_MARK, "").includes("sealed")) return undefined;
  const all = [program, payload, ...Object.values(variables)].join("\n");
  const opened = await scope.openMarks?.(marksIn(all)) ?? new Map<string, OpenedMark>();
  const values = new Map<string, string>();
  for (const [mark, { value, isConfined }] of opened) {
    if (!isSpelledAlike(value)) continue;
    if (!isConfined || (opened.size <= MAX_SOUGHT && all.includes(value))) values.set(mark, value);
  }
  if (values.size === 0) return undefined;
  return (text) => text.replace(SEALED_MARK, (mark) => values.get(mark) ?? mark);
}

/** Fails if made-up values in the marks' place would change the outputs. */
async function outputsWithAnyValue(given: NamedEvaluation, runWith: RunWith): Promise<string[]> {
  const onMarks = async () => {
    const outputs = await runWith((text) => text);
    await refuseComputingWithMarks(given, outputs, runWith);
    return outputs;
  };
  const marks = USES_PATTERN.test(given.program) ? marksIn(given.payload) : [];
  if (marks.length === 0 || given.program.includes("sealed")) return await onMarks();
  // `capture("token=(?<t>\\w+)")` finds a credential and no mark, so each is tried as a word too.
  const words = await outputsAsWords(marks, "c7e1f9a3d5b", runWith);
  if (!words) return await onMarks();
  if (
    passesMarksOn(words, given) && !testsMark(given) &&
    words.join() === (await outputsAsWords(marks, "4f8d2b6e0a1c9e", runWith))?.join()
  ) return words;
  const outputs = await onMarks();
  if (outputs.join() !== words.join()) throw sealedError(given.query);
  return outputs;
}

/** Runs the query with a word (`edge`, a number, `edge`) for each mark. Undefined if it fails. */
async function outputsAsWords(
  marks: string[],
  edge: string,
  runWith: RunWith,
): Promise<string[] | undefined> {
  const words = new Map(marks.map((mark, at) => [mark, edge + at + edge]));
  const asWords = (text: string) => text.replace(SEALED_MARK, (mark) => words.get(mark) ?? mark);
  const outputs = await runWith(asWords).catch(() => undefined);
  const word = new RegExp(`${edge}(\\d+)${edge}`, "g");
  return outputs?.map((output) => output.replace(word, (_word, at) => marks[at]!));
}

/** Whether the outputs are only texts, with credentials that were taken out of a longer text. */
function passesMarksOn(outputs: string[], { payload, variables }: Evaluation): boolean {
  // Only the payload's sealed marks were tried as words.
  if (payload.includes(REDACTION_MARK) || Object.values(variables).join().search(ANY_MARK) >= 0) {
    return false;
  }
  const [lone, all] = [new Set(payload.match(LONE_MARK)), outputs.join()];
  const marks = marksIn(all);
  return marks.length > 0 && !marks.some((mark) => lone.has(mark)) &&
    !/\w/.test(all.replace(PLAIN_LITERAL, ""));
}

async function refuseComputingWithMarks(
  given: NamedEvaluation,
  outputs: string[],
  runWith: RunWith,
): Promise<void> {
  const { query, program, payload, variables } = given;
  // A query can encode or cut a mark, so the test is whether another mark gives another answer.
  const dependsOn = async (change: (text: string) => string) =>
    (await runWith(change).catch(() => undefined))?.join("\n") !== change(outputs.join("\n"));
  const lone = new Set(payload.match(LONE_MARK));
  // In a process's output, a sealed value never contains a space.
  const signs = payload.includes('"kind":"process.exec"') ? ".-/" : ".-/ ";
  const holds = (mark: string) =>
    [payload, ...Object.values(variables)].some((text) => text.includes(mark));
  if (holds(SEALED) && await dependsOn((text) => withOtherSeals(text, lone, signs))) {
    throw sealedError(query);
  }
  if (holds(REDACTION_MARK) && await dependsOn(withOtherRedactions)) throw redactedError(query);
  if (testsMark(given)) throw holds(SEALED) ? sealedError(query) : redactedError(query);

  // No mark starts with "post", so `startswith("post")` is also tried with that in a mark's place.
  if (lone.size === 0) return;
  const errorFor = lone.values().some((mark) => mark.startsWith(SEALED))
    ? sealedError
    : redactedError;
  for (const literal of soughtTexts(program)) {
    const inPlace = (mark: string) => lone.has(mark) ? literal : mark;
    if (await dependsOn((text) => text.replace(ANY_MARK, inPlace))) throw errorFor(query);
  }
}

/**
 * Replaces each mark with text of another start, end and length. Marks of one value stay equal to
 * each other, and a literal `"[sealed:"` in the query still matches them. The `signs` are added to
 * a `lone` mark, to expose a query that would split its value at one of them.
 */
function withOtherSeals(text: string, lone: Set<string>, signs: string): string {
  return text
    .replace(
      SEALED_MARK,
      (mark, _name, _id, value) => `(seal_${value}${lone.has(mark) ? signs : ""})`,
    )
    .replaceAll(SEALED, "(seal_");
}

function withOtherRedactions(text: string): string {
  return text.replace(/\[redacted:([\w.#-]+)\]/g, "(redaction of $1)")
    .replaceAll(REDACTION_MARK, "(redaction of ");
}

/** The texts that a query compares with or searches for, without a pattern's anchors. */
function soughtTexts(program: string): string[] {
  const before = new RegExp(`([=!]=|\\b(${TEXT_TEST})\\()\\s*$`);
  const texts = [...program.matchAll(PLAIN_LITERAL)]
    .filter(({ 0: whole, index }) =>
      before.test(program.slice(0, index)) || /^\s*[=!]=/.test(program.slice(index + whole.length))
    )
    .map(([, text]) => text!.replace(/^\^|\$$/g, ""))
    .filter((text) => /^\w[\w .@-]*$/.test(text));
  return [...new Set(texts)].slice(0, MAX_LITERALS_TRIED);
}

function sealedError(query: string): RoteError {
  return new RoteError("query_failed", `${clip(query, 120)} computes with a sealed credential`, {
    hint: "a query can only pass one on, whole or within a text; " +
      "rote token get '@N{QUERY}' --reveal shows it\n" +
      "if it is no credential: rote adapter set ID plain_fields FIELD, or for a process " +
      "--plain-output (plain_output: true in a step)",
  });
}

function redactedError(query: string): RoteError {
  return new RoteError("query_failed", `${clip(query, 120)} reads a secret that was redacted`, {
    hint:
      "a query can only show its mark; leave that part out, or keep the secret from being printed",
  });
}

/**
 * Whether a query asks what a hidden value is, as `.password == "a"` and `.name == $password` do.
 * Every mark would get the same answer, so to try another one does not show it.
 */
function testsMark({ program, payload, variables }: Evaluation): boolean {
  if (!new RegExp(`[=!]=|\\b(${TEXT_TEST})\\(`).test(program)) return false;
  const fields = [...payload.matchAll(/"(\w+)":\s*"\[(?:sealed|redacted):[^"\]]+\]"/g)]
    .map(([, key]) => `\\.${key}`);
  const names = Object.keys(variables)
    .filter((name) => /^"\[(sealed|redacted):/.test(variables[name]!)).map((name) => `\\$${name}`);
  const tests = (subjects: string[], other: string) => {
    const subject = `(${[...new Set(subjects)].join("|")})\\b`;
    return subjects.length > 0 && new RegExp(
      `${subject}\\s*([=!]=\\s*${other}|\\|\\s*(${TEXT_TEST})\\()|\\b(${TEXT_TEST})\\(${subject}`,
    ).test(program);
  };
  return tests(fields, '("[^"[]|\\$)') || tests(names, '("[^"]|[$.])') ||
    names.some((name) => new RegExp(`[=!]=\\s*${name}\\b`).test(program));
}
