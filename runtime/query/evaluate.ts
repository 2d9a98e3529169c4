/** Evaluates queries and references. Workspaces and Plays share it, so a replay means what was recorded. */
import { readConfig } from "../base/config.ts";
import { RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { asText, isObject, type Json, parseArgumentJson } from "../base/json.ts";
import { clockSetting } from "../base/time/clock.ts";
import { runFastPath } from "./fast_path/run.ts";
import { HTTP_VARIABLE, noHttp, type QueryInput, readsHttp } from "./http.ts";
import { oneValue, type OneValueOptions, type QueryRunner, skippedError } from "./one_value.ts";
import { type Names, parseTemplate, type Selection, splitQuery } from "./references.ts";
import { hasMark, type OpenedMark, REDACTION_MARK } from "./sealed_marks.ts";
import { mentionsNull, variablesIn, withJqRoot } from "./syntax.ts";

/** Appears in the payload of a process whose output is not UTF-8. */
const BINARY_OUTPUT = '"encoding":"binary"';
const LONG_PAYLOAD = 2 ** 21;

/** What references read. Values are JSON texts, so that no digit is lost on the way. */
export interface ReferenceScope extends Names {
  variable(name: string): string;
  /** The payload that a selection reads, and the query to run on it. */
  open(source: string, query: string): { payload: string; query: string };
  /** The time limit of one query, in seconds. */
  timeLimit(): Promise<number>;
  /** The values behind those of the marks that this home has sealed. */
  openMarks?(marks: string[]): Promise<Map<string, OpenedMark>>;
  /** What jq's `now` gives, in seconds, if it is not the time of the command. */
  now?: number;
  /** Whether a source's work was left out by a condition. Its payload is then null. */
  wasSkipped?(source: string): boolean;
  /** A selection that finds nothing gives null, for a query whose value is never sent. */
  allowsMissing?: boolean;
  /** What is known of a source besides its payload. */
  inputOf?(source: string): QueryInput | undefined;
  /** The same for the input of the query that is run in this scope. */
  input?: QueryInput;
}

/** The scope for a query whose input is the payload of this source. */
export function scopeOn(source: string | undefined, scope: ReferenceScope): ReferenceScope {
  return { ...scope, input: source === undefined ? undefined : scope.inputOf?.(source) };
}

/** For a query that reads its input and nothing else. */
export function emptyScope(home: Home): ReferenceScope {
  const absent = () => {
    throw new Error("an empty scope has nothing to read");
  };
  return {
    hasVariable: () => false,
    hasSource: () => false,
    variable: absent,
    open: absent,
    timeLimit: async () => (await readConfig(home)).query_timeout,
  };
}

/** A program with its input. */
export interface Evaluation {
  program: string;
  payload: string;
  variables: Record<string, string>;
}

/** Runs a query and gives each of its outputs as compact JSON text. */
export async function evaluate(
  payload: string,
  query: string,
  given: ReferenceScope,
  missing?: false,
): Promise<string[]> {
  const scope = atOneTime(given);
  if (payload.includes(BINARY_OUTPUT)) {
    const { refuseBinaryAsText } = await import("./binary_output.ts");
    await refuseBinaryAsText(payload, (changed) => outputsOf(changed, query, scope, missing));
  }
  if (!scope.input?.heads || missing === false) return outputsOf(payload, query, scope, missing);
  const { outputsApartFromErrors } = await import("./error_bodies.ts");
  const runOn = (input: string) => outputsOf(input, query, scope);
  return outputsApartFromErrors({ payload, query }, scope.input, runOn);
}

/** A query is run again to check its value, and `now` must not have moved by then. */
function atOneTime(scope: ReferenceScope): ReferenceScope {
  return scope.now === undefined
    ? { ...scope, now: (clockSetting()?.getTime() ?? Date.now()) / 1000 }
    : scope;
}

async function outputsOf(payload: string, query: string, scope: ReferenceScope, missing?: false) {
  const bound: [string, string][] = [];
  let program = "";
  for (const segment of splitQuery(withJqRoot(query), scope)) {
    if (segment.kind === "text") program += segment.text;
    if (segment.kind !== "selection") continue;
    const name = `__selection${bound.length}`;
    const value = await select(segment, scope);
    // Like a missing field, a skipped step is false in the second run, which shows if null got through.
    const isGap = missing === false && value === "null" && scope.wasSkipped?.(segment.source);
    bound.push([name, isGap && !mentionsNull(query) ? "false" : value]);
    program += `($${name})`;
  }
  for (const name of variablesIn(program)) {
    if (scope.hasVariable(name)) bound.push([name, scope.variable(name)]);
  }
  if (readsHttp(program) && !scope.hasVariable(HTTP_VARIABLE)) {
    if (!scope.input) throw noHttp("this query", "it does not run on the answer to a call");
    bound.push([HTTP_VARIABLE, await scope.input.http()]);
  }
  const given = { program, payload, variables: Object.fromEntries(bound) };
  if (!hasMark(payload) && !Object.values(given.variables).some(hasMark)) {
    return run(given, scope, missing);
  }
  const { outputsWithMarks } = await import("./mark_dependence.ts");
  return outputsWithMarks({ ...given, query }, (other) => run(other, scope, missing), scope);
}

async function run(given: Evaluation, scope: ReferenceScope, missing?: false): Promise<string[]> {
  const [now, since] = [scope.now!, Date.now()];
  async function inJq({ payload, program, variables }: Evaluation): Promise<string[]> {
    const query = missing === false
      ? (await import("./missing_fields.ts")).withMissingAsFalse(program)
      : program;
    const { runRealJq } = await import("./real_jq.ts");
    const limit = { seconds: await scope.timeLimit(), spent: Date.now() - since };
    return runRealJq(payload, query, { variables, now, typed: given.program, ...limit });
  }
  // What counts as missing depends on whether the whole query speaks of null.
  const canBeCut = missing !== false || !mentionsNull(given.program);
  async function answer(part: Evaluation): Promise<string[]> {
    const { payload, program, variables } = part;
    const outputs = runFastPath(payload, program, { variables, missing, now });
    if (outputs || payload.length < LONG_PAYLOAD || !canBeCut) return outputs ?? inJq(part);
    const { outputsInPieces } = await import("./long_lists.ts");
    return await outputsInPieces(part, { piece: inJq, rest: answer }) ?? inJq(part);
  }
  return await answer(given);
}

/** Runs a query that must find exactly one value. */
export function evaluateOne(
  payload: string,
  query: string,
  options: OneValueOptions & { scope: ReferenceScope },
): Promise<string> {
  const scope = atOneTime(options.scope);
  const rerun: QueryRunner = (input, text, missing) => evaluate(input, text, scope, missing);
  const skipped = skippedIn(query, options.scope);
  return oneValue(rerun, { payload, query }, { ...options, skipped });
}

/** The one value of `@source{query}`. What a query cannot find in a skipped source is null. */
export async function select(
  { source, query: typed }: Pick<Selection, "source" | "query">,
  outer: ReferenceScope,
): Promise<string> {
  const { payload, query } = outer.open(source, typed);
  const scope = scopeOn(source, outer);
  const label = `@${source}{${typed}}`;
  if (scope.wasSkipped?.(source)) return selectInSkipped(query, { scope, label });
  if (!scope.allowsMissing) return evaluateOne(payload, query, { scope, label });
  const [output = "null", ...others] = await evaluate(payload, query, scope);
  return others.length === 0 ? output : evaluateOne(payload, query, { scope, label });
}

/** `.id // 7` gives 7. `.id`, `.labels[]` and `"#\(.id)"` give null. */
export async function selectInSkipped(
  query: string,
  options: OneValueOptions & { scope: ReferenceScope },
): Promise<string> {
  // These come first, so that a failure in another source is not taken for the skip.
  for (const inner of selectionsIn(query, options.scope)) await select(inner, options.scope);
  try {
    const [output = "null"] = await evaluate("null", query, options.scope);
    return output === "null" ? output : await evaluateOne("null", query, options);
  } catch (error) {
    if (error instanceof RoteError && error.code === "query_failed") return "null";
    throw error;
  }
}

function selectionsIn(query: string, names: Names): Selection[] {
  return splitQuery(query, names).filter((segment) => segment.kind === "selection");
}

/** The skipped sources that a query reads, at any depth. */
function skippedIn(query: string, scope: ReferenceScope): string[] {
  return selectionsIn(query, scope).flatMap(({ source, query }) =>
    scope.wasSkipped?.(source) ? [source] : skippedIn(query, scope)
  );
}

/** A selection within an argument. Null for a skipped source is never sent. */
async function selectToSend(selection: Selection, scope: ReferenceScope): Promise<string> {
  const [{ source, query }, value] = [selection, await select(selection, scope)];
  if (readsHttp(query) && value.includes(REDACTION_MARK)) {
    throw new RoteError("query_failed", `@${source}{${query}} reads a header that was redacted`, {
      hint: "leave it out: rote adds credentials by itself",
    });
  }
  if (value !== "null" || !scope.wasSkipped?.(source)) return value;
  throw skippedError(`@${source}{${query}}`, [source]);
}

/**
 * Replaces the references in every string of a value. A reference that is a whole string keeps its
 * JSON type, and what is put in is never scanned again.
 */
export async function substitute(value: Json, scope: ReferenceScope): Promise<Json> {
  if (typeof value === "string") return substituteString(value, scope);
  if (!Array.isArray(value) && !isObject(value)) return value;
  const members: [string, Json][] = [];
  for (const [key, member] of Object.entries(value)) {
    members.push([key, await substitute(member, scope)]);
  }
  return Array.isArray(value) ? members.map(([, item]) => item) : Object.fromEntries(members);
}

async function substituteString(text: string, scope: ReferenceScope): Promise<Json> {
  const pieces: Json[] = [];
  for (const part of parseTemplate(text, scope)) {
    if (part.kind === "text") pieces.push(part.text);
    else if (part.kind === "variable") pieces.push(parseArgumentJson(scope.variable(part.name)));
    else pieces.push(parseArgumentJson(await selectToSend(part, scope)));
  }
  return pieces.length === 1 ? pieces[0]! : pieces.map((piece) => asText(piece)).join("");
}
