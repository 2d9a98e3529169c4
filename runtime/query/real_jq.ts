import { RoteError } from "../base/errors.ts";
import { installed } from "../base/installation.ts";
import { serialQueue } from "../base/queue.ts";
import { clip, oneLine } from "../base/text.ts";
import { functionsFor } from "./functions.ts";
import type { JqReply, JqRequest } from "./jq_worker.ts";
import { roundedIn } from "./rounding.ts";
import { enclose } from "./syntax.ts";

const COMPILE_ERROR = 3;
/** jq's own heap ends at 256 MiB, but what it prints piles up outside that. */
const MAX_GROWTH_MIB = 1024;
const WATCH_MS = 100;
const TOO_MUCH = "a value may be too large or nested too deeply, or the query may never end";

interface TimeLimit {
  seconds: number;
  /** The milliseconds that earlier parts of the query have taken. */
  spent: number;
}

let worker: Worker | undefined;
/** A live worker keeps a program from ending, so it is dropped soon after its last query. */
let idleMs = 250;
let idleTimer: ReturnType<typeof setTimeout> | undefined;
const enqueue = serialQueue();

/** Runs a query in jq 1.8 and gives its outputs as compact JSON texts. An error quotes `typed`. */
export async function runRealJq(
  input: string,
  query: string,
  options: TimeLimit & { variables: Record<string, string>; now: number; typed: string },
): Promise<string[]> {
  const clock = `def now: ${options.now}; `;
  const usesLocalTime = /(?<![.$\w])(strf)?localtime\b/.test(query);
  const program = usesLocalTime ? (await import("./local_time.ts")).withLocalTime(query) : query;
  const request = withVariables(input, clock + functionsFor(program) + program, options.variables);
  const askJq = (one: JqRequest) => ask({ ...one, usesLocalTime }, options);
  const { stdout, stderr, exitCode } = await enqueue(async () => {
    if (!/\\ud[89a-f]/i.test(request.input)) return askJq(request);
    return (await import("./lone_surrogates.ts")).keepingLoneSurrogates(request, askJq);
  });

  const shown = () => clip(oneLine(options.typed), 120);
  if (exitCode === 0) {
    const rounded = roundedIn(stdout, request.input);
    if (!rounded) return stdout === "" ? [] : stdout.split("\n");
    const message = `${shown()} computes with an integer past 2^53, which jq rounds to ${rounded}`;
    const hint =
      "a query can compare such an integer and pass it on; --transform-ts can compute with it";
    throw new RoteError("query_failed", message, { hint });
  }
  const message = stderr.split("\n").find((line) => line.startsWith("jq: error")) ?? stderr;
  const reason = message.replace(/^jq: error(?: \(at [^)]*\))?:? ?| at <top-level>.*/g, "");
  const code = exitCode === COMPILE_ERROR ? "invalid_query" : "query_failed";
  throw new RoteError(code, `cannot run the query ${shown()}: ${clip(oneLine(reason), 400)}`);
}

/** Variables travel with the input: jq's arguments must fit on its small stack. */
function withVariables(input: string, query: string, variables: Record<string, string>): JqRequest {
  const names = Object.keys(variables);
  if (names.length === 0) return { input, program: query };
  const bindings = names.map((name, at) => `.[${at + 1}] as $${name} | `).join("");
  const inputs = [input, ...Object.values(variables)].join(",");
  return { input: `[${inputs}]`, program: `${bindings}.[0] | ${enclose("(", query, ")")}` };
}

async function ask(request: JqRequest, { seconds, spent }: TimeLimit): Promise<JqReply> {
  clearTimeout(idleTimer);
  const jq = worker ??= new Worker(installed("runtime/query/jq_worker.ts"), { type: "module" });
  const { promise, resolve, reject } = Promise.withResolvers<JqReply>();
  const abandon = (reason: string, hint: string) => {
    stopWorker();
    reject(new RoteError("query_failed", `the query ${reason}`, { hint }));
  };
  const deadline = setTimeout(
    () => abandon(`ran for more than ${seconds} s`, "query_timeout in config.jsonc sets the limit"),
    seconds * 1000 - spent,
  );
  const mostMemory = Deno.memoryUsage().rss + MAX_GROWTH_MIB * 2 ** 20 + 2 * request.input.length;
  const watch = setInterval(() => {
    if (Deno.memoryUsage().rss <= mostMemory) return;
    abandon(`took more than ${MAX_GROWTH_MIB} MiB`, TOO_MUCH);
  }, WATCH_MS);
  jq.onmessage = ({ data }: MessageEvent<JqReply | "crashed">) =>
    data === "crashed" ? abandon("ran out of jq's memory", TOO_MUCH) : resolve(data);
  jq.onerror = (event) => {
    event.preventDefault();
    abandon(`stopped jq: ${event.message}`, TOO_MUCH);
  };
  jq.postMessage(request);
  try {
    return await promise;
  } finally {
    clearTimeout(deadline);
    clearInterval(watch);
    idleTimer = setTimeout(stopWorker, idleMs);
  }
}

/** For a program that ends by itself and would else start many workers, as a test run does. */
export function keepJqWorker(milliseconds: number): void {
  idleMs = milliseconds;
}

function stopWorker(): void {
  worker?.terminate();
  worker = undefined;
}
