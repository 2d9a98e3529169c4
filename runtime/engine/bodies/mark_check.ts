/**
 * Finds out whether a body computes with the mark of a credential. The body is run twice more on
 * the recorded replies, with no effects: with the marks, and with made-up values of the credentials'
 * form. Code that only passes a mark on has the same output and requests both times.
 */
import { RoteError } from "../../base/errors.ts";
import { asText, isObject, type Json, own, parseJson, stringifyJson } from "../../base/json.ts";
import { bodyFileOf } from "../../plays/format/play.ts";
import type { SandboxListener } from "../../sandbox/deno_sandbox.ts";
import { standIns } from "../../vault/stand_ins.ts";
import type { PlayScope } from "../play_scope.ts";
import { ANY_MARK } from "../../query/sealed_marks.ts";

/** Runs the body on its `start`, which is JSON text. Gives how it failed, if it did. */
type Rerun = (start: string, listener: SandboxListener) => Promise<string | undefined>;

const ASKS_ABOUT_MARKS = /["'`^\\/]\[(sealed|redacted)\b/;
/** Is left out of the comparison, since padding and table borders vary with a value's length. */
const LAYOUT = /(?:\\[nt]|[\s,:"]|[-=_─━]{2,})+/;
/** A difference must recur in this many more pairs of runs. A coin toss does once in a million. */
const CONFIRMATIONS = 10;

/** Gives an error if the body computes with a mark. `exchanges` are its requests and replies. */
export async function checkMarks(
  { play, inputs, setting: { gateway } }: PlayScope,
  { start, exchanges, rerun }: { start: string; exchanges: string[]; rerun: Rerun },
): Promise<RoteError | undefined> {
  const source = Deno.readTextFileSync(bodyFileOf(play));
  if (ASKS_ABOUT_MARKS.test(source)) return undefined;
  const texts = [start, ...exchanges];
  const parameter = (name: string) => {
    const value = own(inputs.parameters, name);
    return value === undefined ? undefined : asText(value);
  };
  const withStandIns = await standIns(gateway.vault, { source, texts, parameter });
  const saidWith = async (change: (json: string) => string) => {
    const host = new RecordedHost(exchanges.map(change));
    const problem = await rerun(change(start), host);
    return withStandIns(host.said + (problem === undefined ? "" : " failed")).split(LAYOUT);
  };
  const both = () => Promise.all([saidWith((json) => json), saidWith(withStandIns)]);
  const [marked, other] = await both();
  if (marked.join() === other.join()) return undefined;
  // What differs from one run to the next, such as a random id, says nothing about the marks.
  let places = [...Array(Math.max(marked.length, other.length)).keys()]
    .filter((at) => marked[at] !== other[at]);
  for (let turn = 0; turn < CONFIRMATIONS; turn++) {
    const [markedAgain, otherAgain] = await both();
    places = places.filter((at) => marked[at] === markedAgain[at] && other[at] === otherAgain[at]);
    if (places.length === 0) return undefined;
  }
  const marks = [...new Set(texts.flatMap((text) => text.match(ANY_MARK) ?? []))];
  const reason = `it computes with ${marks.slice(0, 3).join(" or ")}`;
  const message = `the body of ${play.name} failed: ${reason}, which only stands for a credential`;
  const hint = "code can print a mark or pass it on, but not measure, cut, encode or compare it\n" +
    "if it is no credential, list its field in the adapter's plain_fields, give its " +
    "process plain_output: true (plainOutput in a script Play), or its parameter secret: false";
  return new RoteError("body_failed", message, { hint });
}

/** Answers each request as it was answered before, and ends the body at one that is new. */
class RecordedHost implements SandboxListener {
  said = "";
  readonly #byRequest = new Map<string, Recorded[]>();
  readonly #byKind = new Map<string, Recorded[]>();

  constructor(exchanges: string[]) {
    for (const line of exchanges.toReversed()) {
      const [request] = parseJson(line) as Json[];
      const recorded = { line, isUsed: false };
      const [whole, kind] = keysOf(request!);
      this.#byRequest.getOrInsert(whole, []).push(recorded);
      this.#byKind.getOrInsert(kind, []).push(recorded);
    }
  }

  onText(text: string): void {
    this.said += text;
  }

  onFrame(frame: Json | undefined, reply: (message: object) => Promise<void>): string | undefined {
    // Errors are not compared, since their text may hold a line number or a mark.
    if (!isObject(frame) || frame.type === "error") return undefined;
    const [whole, kind] = keysOf(frame);
    this.said += ` ${whole} `;
    if (!("id" in frame)) return undefined;
    // A request with a time or a random id never matches whole, so it gets the next of its kind.
    const recorded = nextOf(this.#byRequest.get(whole)) ?? nextOf(this.#byKind.get(kind));
    if (!recorded) return "it asked for more";
    recorded.isUsed = true;
    const [, message] = parseJson(recorded.line) as object[];
    reply({ ...message, id: frame.id });
  }
}

interface Recorded {
  line: string;
  isUsed: boolean;
}

function nextOf(latestFirst: Recorded[] = []): Recorded | undefined {
  while (latestFirst.at(-1)?.isUsed) latestFirst.pop();
  return latestFirst.at(-1);
}

function keysOf(frame: Json): [whole: string, kind: string] {
  const { id: _id, ...request } = isObject(frame) ? frame : { id: 0 };
  const { type, adapter, operation } = request as Record<string, Json>;
  return [stringifyJson(request), `${type} ${adapter} ${operation}`];
}
