/**
 * A search may or may not include its bound, and so may the job.
 *
 * Every event that `time_max: 11:30` found was cancelled, and all of them were earlier. No trace
 * says that one at 11:30 sharp would be cancelled too.
 */
import { wordsOf } from "../../base/text.ts";
import { pathText } from "../../query/paths.ts";
import { fieldsOf } from "../explain/context.ts";
import { holds, valueOf } from "../ir/evaluate.ts";
import { compare, ELEMENT, literal, negated, pathOf, type Predicate } from "../ir/expression.ts";
import { timeOf } from "../ir/scalars.ts";
import type { TreeExpectation, TreeNode, TreeSlot } from "../ir/tree.ts";
import { termsIn } from "../ir/walk.ts";
import { select } from "./item_agreements.ts";

const UPPER_BOUND = /^(max|before|until|till|to|end|lte?)$/;
const LOWER_BOUND = /^(after|gt)$/;
/** The first or last moment of a day stands for the day. */
const TIME_OF_DAY = /[T ](?!00:00|23:59)\d\d:\d\d/;

export function expectNothingOnBound({ model, loop }: TreeNode): TreeExpectation[] {
  if (!model.write || !loop?.list || loop.parent) return [];
  const root = loop.list.kind === "path" ? loop.list.of : loop.list;
  if (root.kind !== "result" || root.view || root.node.loop) return [];
  const list = select(loop.list, loop.reading);
  const demos = [...new Set(loop.scopes.map(({ demo }) => demo))];
  const fields = fieldsOf(loop.scopes.slice(0, 100).map(({ item }) => item!), 1);
  const isOfAll = (test: Predicate) =>
    demos.every(({ root }) => holds({ kind: "every", list, test }, root));
  return root.node.slots.flatMap((slot) => {
    const { value: bound, path } = slot;
    const side = sideOf(slot);
    if (!side || !demos.every(({ root }) => timeOf(valueOf(bound, root) ?? null))) return [];
    return fields.filter((field) => isOfAll(compare(pathOf(ELEMENT, field), side, bound, "time")))
      .map((field): TreeExpectation => ({
        test: negated({
          kind: "any",
          list,
          test: compare(pathOf(ELEMENT, field), "==", bound, "time"),
        }),
        shown: [
          `no item's ${pathText(field)} was exactly the ${path.join(".")} of the search, `,
          "so it is not known whether such an item is meant",
        ],
        found: literal("one that is"),
        answers: [],
        isRoutine: true,
      }));
  });
}

/**
 * Where the items lie, if the argument is a bound that comes from an input. Everyone takes "from
 * 9:00" to include 9:00, and no item is as late as the clock.
 */
function sideOf({ path, value, sent }: TreeSlot): "<" | ">" | undefined {
  const isGiven = [...termsIn(value, false)].some(({ kind }) =>
    kind === "param" || kind === "input"
  );
  if (!isGiven || typeof sent !== "string" || !TIME_OF_DAY.test(sent)) return undefined;
  const has = (pattern: RegExp) => wordsOf(String(path.at(-1))).some((word) => pattern.test(word));
  return has(UPPER_BOUND) ? "<" : has(LOWER_BOUND) ? ">" : undefined;
}
