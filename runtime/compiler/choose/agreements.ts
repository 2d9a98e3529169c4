/** Turns the rivals of each explanation into the conditions under which they all give the same. */
import { pathText } from "../../query/paths.ts";
import type { ExplainContext, PickExpr } from "../explain/context.ts";
import { holds } from "../ir/evaluate.ts";
import {
  compare,
  EVERY,
  type Expr,
  lengthOf,
  literal,
  negated,
  pathOf,
  type Predicate,
  type Reading,
} from "../ir/expression.ts";
import {
  type Answer,
  type Binder,
  type Branch,
  loopsAround,
  type TreeExpectation,
  type TreeNode,
  type TreeSlot,
} from "../ir/tree.ts";
import { AS_LINE, AS_LINES } from "../normalize/value_index.ts";
import { type Term, termsIn, termsOf, typedQueryOf } from "../ir/walk.ts";
import { expectNothingOutstanding } from "./outstanding.ts";

/** Where a term stands. `seen` has the picks, loops and branches that have their expectations already. */
interface Use {
  seen: Set<object>;
  node?: TreeNode;
  slot?: TreeSlot;
  loop?: Binder;
}

export function agreementsOf(
  node: TreeNode,
  { seen, context }: { seen: Set<object>; context: ExplainContext },
): TreeExpectation[] {
  const use = { seen, node, loop: node.loop };
  const { branch } = node;
  const ofBranch = branch
    ? [...agreementsIn(branch.test, { seen }), ...branchAgreements(branch, use)]
    : [];
  const own = [
    ...loopsAround(node.loop).reverse().flatMap((loop) => loopAgreements(loop, use)),
    ...node.slots.flatMap((slot) => agreementsIn(slot.value, { ...use, slot }))
      .map((one) => unlessNoTurn(one, node)),
    ...expectNothingOutstanding(node),
    ...[node.forEach ?? [], node.until ?? [], node.ask?.data ?? []].flat().flatMap((term) =>
      agreementsIn(term, use)
    ),
    ...skippedSources(node, context),
  ];
  // What a step needs matters only in a run in which it is done.
  const where = (one: TreeExpectation): TreeExpectation => ({
    ...one,
    test: { kind: "or", tests: [negated(branch!.test), one.test] },
  });
  return [...ofBranch, ...branch ? own.map(where) : own];
}

/** A loop with no turn sends nothing, so not even the values that all its turns share matter. */
function unlessNoTurn(expectation: TreeExpectation, { loop }: TreeNode): TreeExpectation {
  if (!loop?.list || loop.parent || expectation.loop) return expectation;
  const isEmpty = compare(lengthOf(select(loop.list, loop.reading)), "==", literal(0));
  return { ...expectation, test: { kind: "or", tests: [isEmpty, expectation.test] } };
}

/** The innermost first, since an outer one cannot be checked unless those within it hold. */
export function agreementsIn(root: Term, use: Use): TreeExpectation[] {
  const terms = [...termsIn(root)];
  const inner = terms.find((term) => term.kind === "map")?.loop;
  return terms.reverse().flatMap((term): TreeExpectation[] => {
    if (term.kind === "map") {
      return loopsAround(term.loop).reverse().flatMap((loop) =>
        loopAgreements(loop, { seen: use.seen })
      );
    }
    const loop = loopOf(term, inner ?? use.loop);
    if (term.kind === "join") {
      const shown = ["the text listed some items, and it is not known what it says of none"];
      return [{
        test: compare(lengthOf(term.of), ">", literal(0)),
        shown,
        found: literal("none"),
        answers: [],
        isRoutine: true,
      }];
    }
    if (term.kind === "result" && term.view?.key === AS_LINE && term.view.query.text === AS_LINE) {
      const lines = lengthOf({
        ...term,
        view: { key: AS_LINES, query: { ...term.view.query, text: AS_LINES } },
      });
      const shown = [
        "it printed one line, so it is not known what to do with several or with none",
      ];
      return [{
        test: compare(lines, "==", literal(1)),
        loop,
        shown,
        found: counted(lines, "lines"),
        answers: [],
        isRoutine: true,
      }];
    }
    if (term.kind === "arithmetic" && term.operator === "-" && use.node) {
      const test = compare(term, ">=", literal(0), "number");
      const shown = [term, " was never negative"];
      return [...use.node.turns.keys()].every((scope) => holds(test, scope))
        ? [{ test, loop, shown, found: term, answers: [], isRoutine: true }]
        : [];
    }
    if (term.kind === "agreed") {
      return term.rivals.map((rival) => sameValue(term.value, rival, { ...use, loop }));
    }
    const query = typedQueryOf(term);
    if (query) return query.expectations ?? [];
    // A conditional step's expectations are void when it is skipped, so they do not serve for another's.
    if (term.kind !== "pick" || use.seen.has(term)) return [];
    if (!use.node?.branch && !(use.slot && use.loop && !loop)) use.seen.add(term);
    return pickAgreements(term, use).map((one) => ({ ...one, loop }));
  });
}

/** The loop around, if the term differs from one of its turns to the next. */
function loopOf(term: Term, around: Binder | undefined): Binder | undefined {
  const loops = loopsAround(around);
  const read = [...termsIn(term)].map((one) =>
    one.kind === "item" ? one.loop : "node" in one ? one.node.loop : undefined
  );
  return loops.find((loop) => read.includes(loop));
}

function sameValue(value: Expr, rival: Expr, { node, slot, loop }: Use): TreeExpectation {
  const argument = slot?.path.join(".") ?? "";
  const answers: Answer[] = !node || !slot ? [] : [
    { kind: "bind", node, argument, value: slot.value },
    rival.kind === "const" && slot.value.kind === "agreed"
      ? { kind: "const", node, argument }
      : { kind: "bind", node, argument, value: slot.value, swap: [value, rival] },
  ];
  return {
    test: compare(value, "==", rival, "text"),
    loop,
    shown: [
      `${argument || "a value in a query"} was both `,
      value,
      " and ",
      rival,
      ", and it is not known which is meant",
    ],
    found: { kind: "list", items: [value, rival] },
    answers,
  };
}

function pickAgreements(pick: PickExpr, { node, slot }: Use): TreeExpectation[] {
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
  const where = describe({ tests: reading.tests });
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
        ...describe(reading, true),
        ", and also ",
        ...describe(rival, true),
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

function loopAgreements(loop: Binder, use: Use): TreeExpectation[] {
  const { seen, node } = use;
  if (seen.has(loop)) return [];
  if (!node?.branch) seen.add(loop);
  const around = { seen, node, loop: loop.parent };
  if (loop.branch) {
    return [
      ...agreementsIn(loop.branch.test, around),
      ...branchAgreements(loop.branch, { ...around, node: undefined }),
    ];
  }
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
          ...describe(reading),
          ", so it is not known whether the first or each is meant",
        ]
        : [
          "the work was done for the ",
          ...describe(reading),
          ", which were also the ",
          ...describe(rival),
        ],
      found: isSingle ? counted(count, "items") : literal("that these are different items"),
      answers: [...rule(reading), ...rule(rival)],
    };
  });
  const own = [
    ...agreements,
    ...[...assumed(list, reading), ...allNamed(list, reading)]
      .map((one) => ({ ...one, answers: rule(reading) })),
  ];
  return [
    ...agreementsIn(select(list, reading), around),
    ...own.map((one) => ({ ...one, loop: loop.parent })),
  ];
}

function branchAgreements(branch: Branch, { seen, node, loop }: Use): TreeExpectation[] {
  if (seen.has(branch)) return [];
  seen.add(branch);
  const { test, rivals } = branch;
  return rivals.map((rival) => ({
    test: { kind: "same", tests: [test, rival] },
    loop: loopOf({ kind: "and", tests: [test, rival] }, loop),
    shown: ["it was done where ", test, ", which was also where ", rival],
    found: literal("that only one of these holds"),
    answers: node ? [test, rival].map((one) => ({ kind: "if", node, test: one })) : [],
  }));
}

/** A step that takes a value from one that may be skipped, and has nothing to use in its place. */
function skippedSources(node: TreeNode, context: ExplainContext): TreeExpectation[] {
  const hasFallback = (term: Term) =>
    [...termsIn(term)].some((one) => one.kind === "typed" && one.query.text.includes("//"));
  const terms = termsOf({ ...node, branch: undefined }, false).filter((term) => !hasFallback(term));
  const isChecked = (source: TreeNode) =>
    node.branch === source.branch ||
    context.nodesIn(node.branch ? [node.branch.test] : []).includes(source);
  return [...new Set(context.nodesIn(terms))].filter((source) =>
    source.branch && !isChecked(source) && !node.model.copied
  ).map((source) => ({
    test: source.branch!.test,
    shown: [
      `@${node.model.at} took a value from @${source.model.at}, and it is not known what it takes when that is not done`,
    ],
    found: literal("that it is not to be done"),
    answers: [],
  }));
}

function select(list: Expr, reading: Reading): Expr {
  return reading.tests.length > 0 || reading.order || reading.distinct
    ? { kind: "select", list, reading }
    : list;
}

export function counted(count: Expr, noun: string): Expr {
  return { kind: "concat", parts: [count, literal(` ${noun}`)] };
}

/** "items with .state == "open"", "the first", or "the 3 with the greatest .size". */
function describe({ tests, order, count, distinct }: Reading, isOne = false): (string | Term)[] {
  const filter = tests.flatMap((test: Predicate, at) => [at === 0 ? " with " : " and ", test]);
  if (distinct) return [`first items of each ${pathText(distinct)}`, ...filter];
  if (!order) return [isOne ? "the only one" : "items", ...filter];
  const number = count ? [" ", count] : [];
  const among = filter.length > 0 ? [" of those", ...filter] : [];
  const article = isOne ? "the " : "";
  return "field" in order
    ? [
      `${article}${count ? "" : "one"}`,
      ...number.slice(1),
      ` with the ${order.by} ${pathText(order.field)}`,
      ...among,
    ]
    : [`${article}${order.by}`, ...number, ...among];
}
