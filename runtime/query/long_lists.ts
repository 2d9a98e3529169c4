/**
 * Gives jq a long list in pieces, where a query starts by going through its items. jq holds a list
 * in about thirteen times its size, and its heap ends at 256 MiB.
 *
 * In `.rows | map(select(.title | test("x"))) | length`, the `map` runs on each piece, and `length`
 * on all that they gave.
 */
import { orUndefined } from "../base/errors.ts";
import { arrayAt, LARGE_TEXT, objectAt, own, parseShared } from "../base/json.ts";
import type { Evaluation } from "./evaluate.ts";
import { runFastPath } from "./fast_path/run.ts";
import { blankStringsAndComments } from "./syntax.ts";

const PIECE = 2 ** 16;
/** Past this the whole query goes to jq, which has limits on what it gives. */
const MOST_OUTPUT = 2 ** 28;
/** `.rows | map(`, or `.rows[] |` with or without a `[` before it. */
const START =
  /^(?:(?:(?<mapped>(?:\.[A-Za-z_]\w*)+)\s*\|\s*)?map\(|(?<bracket>\[\s*)?(?<iterated>(?:\.[A-Za-z_]\w*)+|\.)\[\]\s*\|(?!=))/;

/** These depend on the whole run, or can give a number that no JSON text holds. */
const NEEDS_WHOLE =
  /(?<![.\w])(halt|__loc__|nan|infinite|sqrt|pow|(log|exp)(2|10|b)?|a(sin|cos)h?)\b/;
/** A computed 1e-07 would be read back as a literal, which jq prints as 1E-7. */
const EXPONENT = /\de[+-]\d+[,\]}]/;

type Run = (part: Evaluation) => Promise<string[]>;

/** Nothing if the query does not start in that way, or its list cannot be cut without a change. */
export async function outputsInPieces(
  { payload, program, variables }: Evaluation,
  run: { piece: Run; rest: Run },
): Promise<string[] | undefined> {
  const parts = partsOf(program);
  // Each piece takes the variables along.
  if (!parts || Object.values(variables).some(({ length }) => length >= LARGE_TEXT)) {
    return undefined;
  }
  const { path, each, rest } = parts;
  const whole = orUndefined(() => parseShared(payload));
  // Asking in each turn keeps `whole` alive, and the fast path shares it only for so long.
  const length = () =>
    arrayAt(
      (path.match(/\w+/g) ?? [] as string[]).reduce((of, key) => own(objectAt(of), key), whole),
    ).length;
  const size = Math.ceil(length() * PIECE / payload.length);
  if (size >= length()) return undefined;
  const outputs: string[] = [];
  for (let from = 0, printed = 0; from < length(); from += size) {
    const [piece] = runFastPath(payload, `${path}[${from}:${from + size}]`, { variables }) ?? [];
    if (piece === undefined || printed > MOST_OUTPUT) return undefined;
    for (const output of await run.piece({ payload: piece, program: `.[] | ${each}`, variables })) {
      printed += output.length;
      outputs.push(output);
    }
  }
  if (rest === undefined) return outputs;
  const list = `[${outputs.join(",")}]`;
  if (rest === "") return [list];
  return EXPONENT.test(list) ? undefined : run.rest({ payload: list, program: rest, variables });
}

/** `rest` is what follows the list of the outputs of `each`, if they are gathered in one. */
function partsOf(program: string): { path: string; each: string; rest?: string } | undefined {
  const code = blankStringsAndComments(program);
  const { 0: start, groups } = START.exec(program) ?? {};
  if (start === undefined || NEEDS_WHOLE.test(code)) return undefined;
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
