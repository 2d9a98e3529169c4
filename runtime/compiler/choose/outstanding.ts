/**
 * What is closed or deleted with nothing outstanding may have been chosen for that reason.
 *
 * A milestone with `open_issues: 0` was closed. The agent saw that figure, and no trace says that
 * it would close one with open issues too.
 */
import { wordsOf } from "../../base/text.ts";
import { pathText } from "../../query/paths.ts";
import { fieldsOf } from "../explain/context.ts";
import { holds, valueOf } from "../ir/evaluate.ts";
import { compare, literal, pathOf } from "../ir/expression.ts";
import type { TreeExpectation, TreeNode } from "../ir/tree.ts";
import { isNaming, isState } from "../normalize/affinity.ts";

const OUTSTANDING =
  /^(open|pending|active|running|remaining|outstanding|unresolved|unpaid|unread|due|balance)$/;
const ENDING = /^(delete|remove|close|archive|destroy|complete|finish)$/;

export function expectNothingOutstanding(node: TreeNode): TreeExpectation[] {
  const { model, slots, turns, loop, branch } = node;
  const isEnding = wordsOf(model.operation?.operation ?? "").some((word) => ENDING.test(word)) ||
    slots.some(({ path, value }) => isState(String(path.at(-1))) && value.kind === "const");
  // With a condition, the demonstrations or the author have said when it is done.
  if (!model.write || !isEnding || branch || loop?.branch || loop?.reading?.tests.length) return [];
  const scopes = [...turns.keys()];
  const targets = slots.flatMap(({ path, value }) =>
    model.operation?.contract.includes(`{${path[0]}}`) && value.kind === "path" &&
      value.path.length === 1 && isNaming(String(value.path[0]))
      ? value.of
      : []
  );
  return targets.flatMap((target) =>
    fieldsOf([valueOf(target, scopes[0]!) ?? null], 1)
      .filter(([key]) => wordsOf(String(key)).some((word) => OUTSTANDING.test(word)))
      .flatMap((path): TreeExpectation[] => {
        const found = pathOf(target, path);
        const test = compare(found, "==", literal(0));
        const shown = [`${pathText(path)} was 0, and the write that followed may depend on that`];
        return scopes.every((scope) => holds(test, scope))
          ? [{ test, loop, shown, found, answers: loop ? [] : [{ kind: "if", node, test }] }]
          : [];
      })
  );
}
