/**
 * Gives jq a long list in pieces, where a query starts by going through its items. jq holds a list
 * in about thirteen times its size, and its heap ends at 256 MiB.
 *
 * In `.rows | map(select(.title | test("x"))) | length`, the `map` runs on each piece, and `length`
 * on all that they gave.
 */
import { arrayAt, type Json, objectAt, own, parseShared } from "../base/json.ts";
import type { Evaluation } from "./evaluate.ts";
import { runFastPath } from "./fast_path/run.ts";
import { blankStringsAndComments } from "./syntax.ts";

const PIECE = 2 ** 16;
/** Past this the whole query goes to jq, which has limits on what it gives. */
const MOST_OUTPUT = 2 ** 28;
/** `.rows | map(`, or `.rows[] |` with or without a `[` before it. */
const START =
  /^(?:(?:(?<mapped>(?:\.[A-Za-z_]\w*)+)\s*\|\s*)?map\(|(?<bracket>\[\s*)?(?<iterated>(?:\.[A-Za-z_]\w*)+|\.)\[\]\s*\|(?!=))/;

/** Nothing if the query does not start in that way, or its list cannot be cut without a change. */
export async function outputsInPieces(
  { payload, program, variables }: Evaluation,
  run: (part: Evaluation) => Promise<string[]>,
): Promise<string[] | undefined> {
  const parts = partsOf(program);
  // Each piece takes the variables along.
  if (!parts || Object.values(variables).some(({ length }) => length > 4 * PIECE)) return undefined;
  const { path, each, rest } = parts;
  // The fast path shares this value only while it is held, and would else parse it for each piece.
  const whole = parseShared(payload);
  const list = () =>
    path.split(".").filter(Boolean).reduce(
      (of: Json | undefined, key) => own(objectAt(of), key),
      whole,
    );
  const { length } = arrayAt(list());
  const size = Math.ceil(length * PIECE / payload.length);
  if (size >= length) return undefined;
  const outputs: string[] = [];
  for (let from = 0, printed = 0; from < arrayAt(list()).length; from += size) {
    const piece = runFastPath(payload, `${path}[${from}:${from + size}]`, { variables })?.[0];
    if (piece === undefined || printed > MOST_OUTPUT) return undefined;
    for (const output of await run({ payload: piece, program: `.[] | ${each}`, variables })) {
      printed += output.length;
      outputs.push(output);
    }
  }
  if (rest === undefined) return outputs;
  const gathered = `[${outputs.join(",")}]`;
  return rest === "" ? [gathered] : run({ payload: gathered, program: rest, variables });
}

/** `rest` is what follows the list of the outputs of `each`, if they are gathered in one. */
function partsOf(program: string): { path: string; each: string; rest?: string } | undefined {
  const code = blankStringsAndComments(program);
  const { 0: start, groups } = START.exec(program) ?? {};
  if (start === undefined) return undefined;
  const { mapped, bracket, iterated } = groups!;
  const path = mapped ?? iterated ?? ".";
  if (iterated && !bracket) return { path, each: program.slice(start.length) };
  let [end, depth] = [start.length, 1];
  for (; end < code.length; end++) {
    depth += Number("([{".includes(code[end]!)) - Number(")]}".includes(code[end]!));
    if (depth === 0) break;
  }
  const [, rest] = /^\s*(?:$|\|\s*(?=[^=\s#]))(.*)$/s.exec(program.slice(end + 1)) ?? [];
  return code[end] === (bracket ? "]" : ")") && rest !== undefined
    ? { path, each: program.slice(start.length, end), rest }
    : undefined;
}
