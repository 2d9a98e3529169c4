/**
 * An API that cuts text at a fixed length leaves half of an emoji, as in `"cut \ud83d"`. That is
 * valid JSON, which jq refuses or alters. So jq gets a private-use character in the half's place,
 * and the half is put back into what it prints.
 */
import { RoteError } from "../base/errors.ts";
import type { JqReply, JqRequest } from "./jq_worker.ts";

/**
 * Matches a surrogate pair, or captures a lone half. An even number of backslashes means that it is
 * in JSON nested within a string.
 */
const SURROGATES = /(?<!\\)(\\+)u(?:d[89ab][\da-f]{2}\\+ud[c-f][\da-f]{2}|(d[89a-f][\da-f]{2}))/gi;
const PRIVATE_USE = /([\ue000-\uf8ff])|(?<=\\u)(?:e[\da-f]{3}|f[0-8][\da-f]{2})/gi;
const [FIRST_PRIVATE, LAST_PRIVATE] = [0xe000, 0xf8ff];

export async function keepingLoneSurrogates(
  request: JqRequest,
  ask: (request: JqRequest) => Promise<JqReply>,
): Promise<JqReply> {
  const free = freeCharacters(request.input + request.program);
  const first = withStandIns(request, free);
  if (first.halves.size === 0) return ask(request);
  const second = withStandIns(request, free);
  const [one, other] = [await ask(first.request), await ask(second.request)];
  const stdout = restored(one.stdout, first.halves);
  // What is encoded, as by @uri or @base64, cannot be put back, and so differs between the two.
  if (stdout === restored(other.stdout, second.halves)) return { ...one, stdout };
  const [half] = first.halves.values();
  throw new RoteError("query_failed", `the query encodes \\u${half}, which is half a character`);
}

/** Replaces each lone half with a stand-in. `halves` maps a stand-in's hex digits to its half's. */
function withStandIns({ input, program }: JqRequest, free: Iterator<string>) {
  const standIns = new Map<string, string>();
  const readsNestedJson = program.includes("fromjson");
  const changed = input.replace(SURROGATES, (whole, backslashes: string, half?: string) => {
    if (half === undefined || (backslashes.length % 2 === 0 && !readsNestedJson)) return whole;
    if (!standIns.has(half)) standIns.set(half, free.next().value ?? half);
    return `${backslashes}u${standIns.get(half)}`;
  });
  const halves = new Map([...standIns].map(([half, standIn]) => [standIn, half]));
  return { request: { input: changed, program }, halves };
}

function restored(output: string, halves: Map<string, string>): string {
  return output.replace(PRIVATE_USE, (found, character?: string) => {
    const half = halves.get(digitsOf(found));
    return half === undefined ? found : character ? `\\u${half}` : half;
  });
}

function* freeCharacters(text: string): Generator<string> {
  const taken = new Set(text.match(PRIVATE_USE)?.map(digitsOf));
  for (let code = FIRST_PRIVATE; code <= LAST_PRIVATE; code++) {
    if (!taken.has(code.toString(16))) yield code.toString(16);
  }
}

function digitsOf(found: string): string {
  return found.length === 1 ? found.charCodeAt(0).toString(16) : found.toLowerCase();
}
