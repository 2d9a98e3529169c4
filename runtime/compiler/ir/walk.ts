/** Finds the parts of expressions, and what they read. */
import type { Expr, Predicate, Reading, TypedQuery } from "./expression.ts";
import { type Binder, type Branch, loopsAround, type TreeNode } from "./tree.ts";

export type Term = Expr | Predicate;

/** The term and all within it. With `rivals`, also what only its rivals say. */
export function* termsIn(term: Term, rivals = true): Generator<Term> {
  yield term;
  for (const child of childrenOf(term, rivals)) yield* termsIn(child, rivals);
}

/** The terms that say what a node does, and when. */
export function termsOf(node: TreeNode, rivals = true): Term[] {
  return [
    ...node.slots.map(({ value }) => value),
    ...[node.forEach ?? [], node.until ?? [], node.ask?.data ?? []].flat(),
    ...branchTerms(node.branch, rivals),
    ...loopsAround(node.loop).flatMap((loop) => loopTerms(loop, rivals)),
  ];
}

/** The jq that the agent typed for this term, if any. */
export function typedQueryOf(term: Term): TypedQuery | undefined {
  return term.kind === "typed" ? term.query : term.kind === "result" ? term.view?.query : undefined;
}

function loopTerms(loop: Binder, rivals: boolean): Term[] {
  if (loop.branch) return branchTerms(loop.branch, rivals);
  return [loop.list, ...[loop.reading, ...rivals ? loop.rivals : []].flatMap(readingTerms)];
}

function branchTerms(branch: Branch | undefined, rivals: boolean): Term[] {
  return branch ? [branch.test, ...rivals ? branch.rivals : []] : [];
}

function readingTerms({ tests, count }: Reading): Term[] {
  return count ? [...tests, count] : tests;
}

function childrenOf(term: Term, rivals: boolean): Term[] {
  switch (term.kind) {
    case "const":
    case "param":
    case "input":
    case "status":
    case "item":
    case "element":
    case "clock":
    case "piece":
    case "writes":
      return [];
    case "result":
      return term.view?.query.holes ?? [];
    case "typed":
      return term.query.holes;
    case "path":
    case "fields":
    case "join":
    case "summary":
    case "convert":
    case "parse":
    case "round":
      return [term.of];
    case "select":
      return [term.list, ...readingTerms(term.reading)];
    case "pick":
      return [term.list, ...[term.reading, ...rivals ? term.rivals : []].flatMap(readingTerms)];
    case "map":
      return [term.value, ...loopsAround(term.loop).flatMap((loop) => loopTerms(loop, rivals))];
    case "arithmetic":
    case "compare":
      return [term.left, term.right];
    case "concat":
      return term.parts;
    case "list":
      return term.items;
    case "append":
      return term.lists;
    case "object":
      return term.members.map(([, value]) => value);
    case "shift":
      return [term.of, term.count];
    case "agreed":
      return [term.value, ...rivals ? term.rivals : []];
    case "mentions":
      return [term.text, term.part];
    case "affix":
      return [term.text, term.part];
    case "member":
      return [term.value, term.list];
    case "any":
    case "every":
      return [term.list, term.test];
    case "not":
      return [term.test];
    case "and":
    case "or":
    case "same":
      return term.tests;
    case "holds":
      return [term.value];
  }
}
