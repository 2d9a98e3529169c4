/** What was true of all the items that were chosen, was not needed to tell them from the rest, and may still be a part of the rule. */
import { holds } from "../ir/evaluate.ts";
import type { Predicate, Reading } from "../ir/expression.ts";
import { timeOf } from "../ir/scalars.ts";
import type { TreeNode } from "../ir/tree.ts";
import { slotName } from "../normalize/actions.ts";
import { isName, sharesWord } from "../normalize/affinity.ts";
import type { ExplainContext } from "./context.ts";
import type { Selecting } from "./selections.ts";
import { isPositive, type RankedTest } from "./tests.ts";

const SEARCH = /^(q|query|search|terms?|keywords?|text|filter|match|pattern)$/i;
/** Fields that people go by when they say "overdue", and when they say "upcoming". */
const DEADLINE = /due|deadline|expir|follow|until|remind/i;
const START = /start|begin|schedul/i;

/** `tests` are all that the chosen pass. Nothing is assumed of what the agent's own query chose. */
export function assumptionsOf(
  best: Reading,
  tests: RankedTest[],
  selecting: Selecting,
  context: ExplainContext,
): Predicate[] {
  const { list, isPick } = selecting;
  const [source] = context.nodesIn([list]);
  const isQueried = list.kind === "result" &&
    source?.demo.looks.some(({ document }) => document.prefix === list.view?.key);
  if (!source || isQueried) return [];
  const { true: used = [], false: unused = [] } = Object.groupBy(
    tests,
    ({ value }) => `${best.tests.includes(value)}`,
  );
  const open = unused.filter((test) =>
    !used.some(({ field }) => String(field) === String(test.field))
  );
  const named = open.filter((test) =>
    !used.some(({ input }) => input === test.input) && wasLookedFor(test, source, context)
  );
  // An item that was found by its own name was meant, whatever else is true of it.
  const isKnownByName = isPick &&
    [...named, ...used].some((test) => isPositive(test) && isOwnName(test, source));
  const states = isKnownByName ? [] : open.filter((test) => mayHaveMattered(test, best, selecting));
  const times = isKnownByName || best.order || used.length > 0
    ? []
    : open.filter((test) => isDue(test, source));
  const byInput = [...Map.groupBy(named, ({ input }) => input).values()].map(([first]) =>
    first!.value
  )
    .map((test): Predicate =>
      test.kind === "compare" && test.scale === "json" ? { ...test, scale: "caseless" } : test
    );
  return [...byInput, ...[...states, ...times].map(({ value }) => value)];
}

/** The hit of a search for `$name` had that name, and not only in its body. */
function wasLookedFor(
  test: RankedTest,
  { model, demo }: TreeNode,
  context: ExplainContext,
): boolean {
  if (!isPositive(test)) return false;
  const { input, field } = test;
  const name = String(field.at(-1) ?? "name");
  const asked = context.sends(model, input!, demo);
  if (!asked) {
    const wasSent = demo.actions.some((one) =>
      one.order < model.order && context.sends(one, input!, demo)
    );
    return field.length <= 1 && isName(name) && !wasSent;
  }
  const argument = slotName(asked, model);
  const isAddress = model.operation?.contract.includes(`{${argument}}`);
  return !isAddress && (SEARCH.test(argument) || (field.length <= 1 && sharesWord(argument, name)));
}

/** `name`, or the `customer_name` of `search_customers`. */
function isOwnName({ field }: RankedTest, { model }: TreeNode): boolean {
  const [, thing] = /^(.*?)_?(name|title|slug|number|id)$/i.exec(String(field)) ?? [];
  return thing !== undefined &&
    (thing === "" || sharesWord(model.operation?.operation ?? "", thing));
}

/**
 * The earliest task was also an open one, in a list that had others; or the agent had a query show
 * `archived`, and it was false for all.
 */
function mayHaveMattered(
  { value, basis, field, isNamed }: RankedTest,
  best: Reading,
  { cases }: Selecting,
): boolean {
  if (field.length !== 1 || value.kind !== "compare") return false;
  const isZero = value.left.kind === "path" && value.right.kind === "const" &&
    value.right.value === 0;
  if (isNamed) return basis === "state" || isZero;
  const isSelective = best.order !== undefined || best.tests.length > 0;
  return basis === "state" && isSelective &&
    (best.order !== undefined || typeof (value.right as { value: unknown }).value === "string") &&
    cases.some(({ scope, list }) => list.some((element) => !holds(value, scope, element)));
}

/** The meeting that was cancelled lay in the future, or the task that was moved was overdue. */
function isDue({ value, basis, field }: RankedTest, { model }: TreeNode): boolean {
  const hasRange = model.slots.some(({ sent }) => timeOf(sent) !== undefined);
  if (basis !== "clock" || field.length !== 1 || hasRange || value.kind !== "compare") return false;
  const name = String(field[0]);
  const couldAsk = model.operation?.arguments.some(({ key }) =>
    key !== name && key.startsWith(name)
  );
  return value.operator === "<"
    ? DEADLINE.test(name) && !couldAsk
    : value.operator === ">=" && START.test(name);
}
