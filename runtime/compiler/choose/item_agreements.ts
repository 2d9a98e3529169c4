/** The conditions under which the rival rules for a pick or a loop take the same items. */
import { pathText } from "../../query/paths.ts";
import type { PickExpr } from "../explain/context.ts";
import { holds } from "../ir/evaluate.ts";
import {
  compare,
  EVERY,
  type Expr,
  lengthOf,
  literal,
  pathOf,
  type Reading,
} from "../ir/expression.ts";
import type { Answer, Binder, TreeExpectation, TreeNode, TreeSlot } from "../ir/tree.ts";
import { termsIn } from "../ir/walk.ts";

import { counted, describeReading } from "./wording.ts";

export function pickAgreements(
  pick: PickExpr,
  { node, slot }: { node?: TreeNode; slot?: TreeSlot },
): TreeExpectation[] {
  const { list, reading, rivals, agreeOn } = pick;
  const matching = select(list, { tests: reading.tests });
  const count = lengthOf(
    agreeOn
      ? { kind: "summary", of: pathOf(matching, [EVERY, ...agreeOn]), by: "unique" }
      : matching,
  );
  const bind = (other: Reading): Answer[] =>
    node && slot
      ? [{
        kind: "bind",
        node,
        argument: slot.path.join("."),
        value: slot.value,
        swap: [pick, { ...pick, reading: other }],
      }]
      : [];
  const forEach: Answer[] = node && slot && !node.loop && !agreeOn
    ? [{ kind: "for_each", node, list: matching }]
    : [];
  const where = describeReading({ tests: reading.tests });
  const isPlain = reading.tests.length === 0;
  const isByInput = reading.tests.some((test) =>
    [...termsIn(test)].some(({ kind }) => kind === "param")
  );
  const name = list.kind === "path" ? ` ${pathText(list.path.filter((key) => key !== EVERY))}` : "";
  const size: TreeExpectation = reading.order
    ? {
      test: compare(count, ">", literal(0)),
      shown: ["there were ", ...where, ", and it is not known what to do with none"],
      found: literal("none"),
      answers: [],
      isRoutine: true,
    }
    : {
      test: compare(count, "==", literal(1)),
      shown: agreeOn
        ? [
          "all ",
          ...where,
          ` had the same ${pathText(agreeOn)}, and it is not known which is meant if they differ`,
        ]
        : isPlain
        ? [
          `the list${name} had one item, so it is not known whether the first or each is meant, or what to do with none`,
        ]
        : ["there was exactly one of the ", ...where],
      found: counted(count, agreeOn ? "different values" : "items"),
      answers: isPlain ? [...forEach, ...bind({ tests: [], order: { by: "first" } })] : forEach,
      isRoutine: isByInput && !agreeOn,
    };
  const taken = (other: Reading, path = agreeOn): Expr =>
    path ? pathOf({ ...pick, reading: other, rivals: [] }, path) : select(list, other);
  const agreements = rivals.map((rival): TreeExpectation => {
    // An item that ties for the greatest is the greatest too.
    const field =
      rival.order && "field" in rival.order && rival.tests.length === reading.tests.length
        ? rival.order.field
        : undefined;
    return {
      test: compare(taken(reading, field), "==", taken(rival, field)),
      shown: [
        "the item that was taken was ",
        ...describeReading(reading, true),
        ", and also ",
        ...describeReading(rival, true),
      ],
      found: literal("that these are different items"),
      answers: [...bind(reading), ...bind(rival)],
    };
  });
  return [
    size,
    ...agreements,
    ...ties(pick, node),
    ...assumed(list, reading).map((one) => ({ ...one, answers: bind(reading) })),
  ];
}

/** Of two that are both the greatest, nothing says which is meant, unless a demonstration had two. */
function ties(pick: PickExpr, node: TreeNode | undefined): TreeExpectation[] {
  const { list, reading: { order, tests } } = pick;
  if (!order || !("field" in order)) return [];
  const leading = pathOf(select(list, { tests, order, count: literal(2) }), [
    EVERY,
    ...order.field,
  ]);
  const test = compare(
    lengthOf({ kind: "summary", of: leading, by: "unique" }),
    "==",
    lengthOf(leading),
  );
  if ([...node?.turns.keys() ?? []].some((scope) => holds(test, scope) === false)) return [];
  const shown = [`only one item had the ${order.by} ${pathText(order.field)}`];
  return [{ test, shown, found: literal("several that have it"), answers: [], isRoutine: true }];
}

function assumed(list: Expr, reading: Reading): TreeExpectation[] {
  return (reading.assumed ?? []).map((test) => ({
    test: { kind: "every", list: select(list, reading), test },
    shown: ["all that was taken of the list had ", test, ", which may be a part of the rule"],
    found: literal("an item that does not"),
    answers: [],
  }));
}

/** Items that only their names tell from the rest may have been taken for something that is not in the answer. */
function allNamed(list: Expr, reading: Reading): TreeExpectation[] {
  const count = lengthOf(select(list, reading));
  return reading.tests.flatMap((test) =>
    test.kind === "member" && test.isByName
      ? {
        test: compare(count, "==", lengthOf(test.list)),
        shown: ["the work was done for the items with ", test, ", and all of those were there"],
        found: counted(count, "of them"),
        answers: [],
      }
      : []
  );
}

export function readingAgreements(
  loop: Binder & { list: Expr },
  node?: TreeNode,
): TreeExpectation[] {
  const { list, reading, rivals } = loop;
  const rule = (one: Reading): Answer[] =>
    node && loop === node.loop && !loop.parent
      ? [{ kind: "for_each", node, list: select(list, one) }]
      : [];
  const agreements = rivals.map((rival): TreeExpectation => {
    const count = lengthOf(select(list, reading));
    // The same items in another order are the same work.
    const taken = (one: Reading): Expr =>
      reading.order || rival.order
        ? { kind: "summary", of: select(list, one), by: "unique" }
        : select(list, one);
    const isSingle = rival.tests === reading.tests && !rival.count && !reading.order;
    return {
      test: isSingle
        ? compare(count, "<=", literal(1))
        : compare(taken(reading), "==", taken(rival)),
      shown: isSingle
        ? [
          "there was never more than one of the ",
          ...describeReading(reading),
          ", so it is not known whether the first or each is meant",
        ]
        : [
          "the work was done for the ",
          ...describeReading(reading),
          ", which were also the ",
          ...describeReading(rival),
        ],
      found: isSingle ? counted(count, "items") : literal("that these are different items"),
      answers: [...rule(reading), ...rule(rival)],
    };
  });
  return [
    ...agreements,
    ...[...assumed(list, reading), ...allNamed(list, reading)]
      .map((one) => ({ ...one, answers: rule(reading) })),
  ];
}

export function select(list: Expr, reading: Reading): Expr {
  return reading.tests.length > 0 || reading.order || reading.distinct
    ? { kind: "select", list, reading }
    : list;
}
