/** Turns the rivals of each explanation into the conditions under which they all give the same. */
import { pathText } from "../../query/paths.ts";
import type { ExplainContext } from "../explain/context.ts";
import { holds } from "../ir/evaluate.ts";
import { compare, type Expr, lengthOf, literal, negated, pathOf } from "../ir/expression.ts";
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
import { expectSuchFigures } from "./written_figures.ts";
import { expectNothingOnBound } from "./bounds.ts";
import { pickAgreements, readingAgreements, select } from "./item_agreements.ts";
import { counted } from "./wording.ts";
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
    ...expectSuchFigures(node),
    ...expectNothingOnBound(node),
    ...[node.forEach ?? [], node.until ?? [], node.ask?.data ?? []].flat().flatMap((term) =>
      agreementsIn(term, use)
    ),
    ...skippedSources(node, context),
    ...parentsBeforeWrites(node, context),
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
  return [
    ...agreementsIn(select(loop.list, loop.reading), around),
    ...readingAgreements(loop, node).map((one) => ({ ...one, loop: loop.parent })),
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

/** If `.milestone` is null, the write that needs `.milestone.id` fails, and another write may have been made by then. */
function parentsBeforeWrites(node: TreeNode, { nodes }: ExplainContext): TreeExpectation[] {
  return node.slots.flatMap(({ value: slot }): TreeExpectation[] => {
    const value = slot.kind === "agreed" ? slot.value : slot;
    if (value.kind !== "path" || value.of.kind !== "result" || value.of.node.loop) return [];
    const parent = value.path.slice(0, -1);
    if (parent.length === 0 || parent.some((key) => typeof key === "number")) return [];
    const between = nodes.slice(nodes.indexOf(value.of.node) + 1, nodes.indexOf(node));
    if (!between.some(({ model }) => model.write)) return [];
    const test = compare(pathOf(value.of, parent), "!=", literal(null));
    return [{
      test,
      shown: [`it had a ${pathText(parent)}`],
      found: literal("none"),
      answers: [],
      isRoutine: true,
    }];
  });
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
