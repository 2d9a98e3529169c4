import { CodeReads } from "../../../runtime/answers/code_reads.ts";
import { mismatchesIn } from "../../../runtime/answers/mismatches.ts";
import { noteReads } from "../../../runtime/answers/query_reads.ts";
import { answerAt, ReadTree } from "../../../runtime/answers/reads.ts";
import { recordedShape, recordShape, wordsIn } from "../../../runtime/answers/recorded_shape.ts";
import { ScriptReads } from "../../../runtime/answers/script_reads.ts";
import { statedShape } from "../../../runtime/answers/stated_shape.ts";

export function readsOf(query) {
  const reads = new ReadTree();
  noteReads(query, answerAt(reads), new Map());
  return reads;
}

/** Each mismatch of an answer, as "path fault", for a `query` or for `code`. */
export function faultsIn(answer, { query, code, script, schema, contract, recorded, ...terms }) {
  contract ??= schema && { responses: { 200: { "application/json": { schema } } }, $defs: {} };
  const expected = {
    stated: contract && statedShape(contract),
    recorded: recorded === undefined
      ? undefined
      : recordedShape(recordShape([recorded], wordsIn(query ?? code))),
  };
  const reads = code ? new CodeReads(code).of("a", expected) : readsOf(query ?? ".");
  const found = script
    ? new ScriptReads(script).mismatchesIn(answer, expected, { number: 1 })
    : mismatchesIn(answer, { reads, expected }, { answersAt: 0, isCode: !query, ...terms });
  return [...found]
    .map(({ path, fault }) => `.${path.join(".")} ${fault}`);
}
