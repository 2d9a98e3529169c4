/** Tells a failed program that may have done its work from one that has not. */
import type { Connections } from "./connections.ts";

/**
 * Exit statuses of a program that gave up waiting. `timeout` gives 124, and an alarm 142. curl
 * gives 28 for its time limit, and 18, 52, 55, 56 or 92 for an exchange that broke off; a script
 * that ends with curl passes these on.
 */
const GAVE_UP = [18, 28, 52, 55, 56, 92, 124, 142];
const LAST_LINES = 8;
const LAST_WORDS = new RegExp(
  [
    // Not the name of a setting, as in "invalid timeout value" and "name 'timeout' is not defined".
    /(?<!-|invalid |name ')timed?[ -]?out(Error|Exception|Expired)?(?![-\w=]| (value|must))/,
    /AbortError|operation was aborted/,
    /deadline[ _]?exceeded|\bE(TIMEDOUT|CONNRESET|PIPE)\b|socket hang up|empty reply/,
    /connection (was )?(reset|closed|aborted|lost)|closed (the )?connection|lost connection/,
    /remote end hung up|unexpected EOF(?! while)|bad gateway/,
    /(HTTP(\/[\d.]+)?|status|error)\W{0,3}(code\W{0,3})?5\d\d\b/,
    new RegExp(`exit (status|code):? (${GAVE_UP.join("|")})\\b`),
  ].map(({ source }) => source).join("|"),
  "i",
);
/** `curl -sm 5`, `wget -T5`, `--timeout=5`, `timeout 5` and `timeout=5`. */
const TIME_LIMIT =
  /(?:\bcurl\b.*?\W-\w*m|\bwget\b.*?\W-\w*T|max-time|timeout)\W{0,4}?(\d*\.?\d+)/gi;
/**
 * Matches curl's own report of a 4xx status, since a response body may quote any status. 408 and
 * 499 are timeouts, and no refusal.
 */
const REFUSAL = /^curl: \(22\) The requested URL returned error: (?!408|499)4\d\d\b/;

export interface ProcessEnding {
  argv: string[];
  exit: number;
  seconds: number;
  outputs: [stderr: string, stdout?: string];
  connections?: Connections;
}

/**
 * Whether a failed program may have done its work all the same.
 *
 * A script that sends an order and then exits with 1 may have placed it, whatever it prints. So one
 * that has connected counts, unless its only request ended in a refusal. Of two connections, the
 * first may have carried a write that went through.
 */
export function mayHaveTakenEffect(ending: ProcessEnding): boolean {
  return (ending.connections?.count ?? 0) > (wasRefused(ending) ? 1 : 0) || gaveUp(ending);
}

function wasRefused({ outputs: [stderr], connections }: ProcessEnding): boolean {
  return connections?.isSingleRequest === true &&
    lastLinesOf(stderr).some((line) => REFUSAL.test(line));
}

/**
 * The signs that need no count of connections.
 *
 * `curl --max-time 5 -d @order.json URL` exits with 28 when the answer is late, and a script ends
 * with "TimeoutError: timed out" and 1. `curl -s -m 5 … | grep id` says nothing, but has lasted as
 * long as the limit in its words. Each time, the server may have the order.
 */
function gaveUp({ argv, exit, seconds, outputs }: ProcessEnding): boolean {
  return GAVE_UP.includes(exit) || outputs.some((text = "") => speaksOfNoAnswer(text)) ||
    argv.join(" ").matchAll(TIME_LIMIT).some(([, limit]) => +limit! > 0 && seconds >= +limit!);
}

/** Whether the end of a text tells of a timeout, a broken connection or a failing server. */
export function speaksOfNoAnswer(text: string): boolean {
  return lastLinesOf(text).some((line) => LAST_WORDS.test(line));
}

function lastLinesOf(text: string): string[] {
  return text.slice(-2000).trimEnd().split("\n").slice(-LAST_LINES);
}
