/** What a compiled Play was recorded with, kept so that it can be tested with no API. */
import { orUndefined, refuseNewerFormat, RoteError, unlessMissing } from "../../base/errors.ts";
import {
  isObject,
  type Json,
  type JsonObject,
  objectAt,
  parseArgumentJson,
} from "../../base/json.ts";
import type { HttpHead } from "../../query/http.ts";
import { inlineCodeAt, isShell } from "../../sandbox/scripts.ts";
import type { Play, Step } from "./play.ts";

export const FIXTURE_FORMAT = 1;
/** Beside the package and no part of it, since responses can hold private data. */
export const LOCAL_FIXTURE = ".rote/fixture.json";
export const SHARED_FIXTURE = "resources/fixture.json";

export interface Fixture {
  format: number;
  /** The values of the parameters in the recording. */
  parameters: JsonObject;
  /** When the recording began, which is `now` in a fixture test. */
  clock: string;
  exchanges: RecordedExchange[];
  /** Nothing if the recording does not show it. */
  result?: Json;
}

export type RecordedExchange = {
  step: string;
  /** The operation and its arguments, or the process. */
  request: JsonObject;
  write: boolean;
  /** JSON text. */
  payload: string;
  /** Its status, and those of its headers that the Play reads. */
  http?: HttpHead;
  /** The inline code of a process, with its values in it. */
  code?: string;
};

/** The variables in which the compiler hands a shell the values that stood in its code. */
const VALUE_VARIABLE = /^ROTE_VALUE_\d+$/;

/** What a step sent, as a fixture has it. `values` are those that the recorded `code` must hold. */
export function fixtureRequest(
  step: Step,
  sent: JsonObject,
): { request: JsonObject; values: Json[] } {
  if (step.kind === "process.exec") {
    const variables = Object.entries(sent.env as JsonObject);
    const env = Object.fromEntries(variables.filter(([name]) => !VALUE_VARIABLE.test(name)));
    const scriptAt = (sent.argv as string[]).findIndex((word) => word.startsWith("@resource{"));
    return {
      request: processRequest({ ...sent, env }, scriptAt < 0 ? undefined : scriptAt),
      values: variables.filter(([name]) => VALUE_VARIABLE.test(name)).map(([, value]) => value),
    };
  }
  if (step.kind === "ask") return { request: askRequest(step.name), values: [] };
  const request = step.kind === "adapter" || step.kind === "play"
    ? callRequest(step.kind === "play" ? callOfPlay(step.play) : step, sent)
    : step.kind === "browser"
    ? browserRequest(step, sent)
    : { type: step.kind, arguments: sent };
  return { request, values: [] };
}

export function callRequest(
  { adapter, operation }: { adapter: string; operation: string },
  given: JsonObject,
): JsonObject {
  return { adapter, operation, arguments: given };
}

/** The items of a loop share it, and take their answers in order. */
export function askRequest(stepName: string): JsonObject {
  return { ask: stepName };
}

export function browserRequest({ op }: { op: string }, given: JsonObject): JsonObject {
  return { browser: op, arguments: given };
}

/** A called Play is answered as one call, whose adapter has no name that a real one could have. */
export function callOfPlay(target: string): { adapter: string; operation: string } {
  return { adapter: "", operation: target };
}

/** Leaves out its code and the path of its script, which the compiler moves. */
export function processRequest(sent: JsonObject, scriptAt?: number): JsonObject {
  const { argv, env = {}, stdin = null } = sent;
  const words = argv as string[];
  const codeAt = inlineCodeAt(words);
  const [start, count] = codeAt === undefined
    ? [scriptAt ?? 0, Number(scriptAt !== undefined)]
    : [codeAt - 1, isShell(words) ? 3 : 2];
  return { argv: words.toSpliced(start, count), env, stdin };
}

export function readFixture({ entry, folder }: Play): Fixture | undefined {
  for (const file of entry.endsWith("/main.ts") ? [LOCAL_FIXTURE, SHARED_FIXTURE] : []) {
    const text = unlessMissing(() => Deno.readTextFileSync(`${folder}/${file}`));
    if (text !== undefined) return checked(text, `${folder}/${file}`);
  }
}

function checked(text: string, path: string): Fixture {
  const fixture = objectAt(orUndefined(() => parseArgumentJson(text.trim())));
  refuseNewerFormat(path, fixture.format, FIXTURE_FORMAT);
  if (isObject(fixture.parameters) && Array.isArray(fixture.exchanges)) {
    return fixture as unknown as Fixture;
  }
  throw new RoteError("invalid_play", `${path} is damaged`, { hint: "compile the Play again" });
}
