/**
 * Finds the names that an agent read off an answer and typed into its queries, one by one.
 *
 * `{ada: map(select(.owner == "ada")), bo: map(select(.owner == "bo"))}`, where ada and bo are all
 * the owners that there were, may mean "each owner". It would leave out a third without a word.
 */
import { asText, type Json } from "../../base/json.ts";
import { listOf } from "../../base/text.ts";
import { valueOf } from "../ir/evaluate.ts";
import { ELEMENT, EVERY, type Expr, literal, pathOf } from "../ir/expression.ts";
import type { TreeExpectation } from "../ir/tree.ts";
import type { RecordedAction } from "../normalize/actions.ts";
import { isState } from "../normalize/affinity.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { patternOf } from "../normalize/sightings.ts";
import type { ExplainContext } from "./context.ts";

const COMPARED = /(?:\.(\w+)\W{0,3}?)?\s*==\s*"([^"\\]+)"/g;

/** That the answer has no other name, if `name` is one of several that together were all of them. */
export function expectListedNames(
  name: string,
  { demo, action }: { demo: Demonstration; action: RecordedAction },
  context: ExplainContext,
): TreeExpectation | undefined {
  const node = context.nodeOf(action);
  const typed = new Set(
    demo.recording.queries.filter(({ response }) => demo.actionOf(response) === action)
      .flatMap(({ query }) => [...query.matchAll(COMPARED)])
      .filter(([, field = ""]) => !isState(field)).map(([, , text]) => text!),
  );
  if (!node || node.loop || !typed.has(name) || typed.size < 2) return undefined;
  for (const { document, path } of demo.index.before({ ...action, order: Infinity }, name)) {
    const pattern = patternOf(path);
    if (document !== demo.index.of(action) || !pattern.includes(EVERY)) continue;
    const list = pathOf({ kind: "result", node }, pattern);
    const all = (valueOf(list, demo.root) as Json[]).filter((one) => one !== null);
    const names = [...new Set(all.map((one) => asText(one)))].sort();
    if (names.length < 2 || !names.every((one) => typed.has(one))) continue;
    const found: Expr = { kind: "summary", of: list, by: "unique" };
    return {
      test: {
        kind: "every",
        list,
        test: { kind: "member", value: ELEMENT, list: literal([...names, null]) },
      },
      shown: [
        `the queries name ${listOf(names, "and")}, which were all that there were, `,
        "so it is not known whether another one counts",
      ],
      found,
      answers: [],
    };
  }
}
