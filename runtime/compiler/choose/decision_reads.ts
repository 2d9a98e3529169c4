/** A read that the agent looked at before a write was a decision: what was true of it is expected again. */
import { asText, canonicalJson } from "../../base/json.ts";
import { type ExplainContext, foundNothing } from "../explain/context.ts";
import { valueOf } from "../ir/evaluate.ts";
import { allOf, compare, type Expr, keyOf, literal, negated } from "../ir/expression.ts";
import { mentions, numberOf, timeOf } from "../ir/scalars.ts";
import type { Answer, TreeNode, TurnScope } from "../ir/tree.ts";
import { termsIn, termsOf } from "../ir/walk.ts";
import { actionKind, type RecordedAction } from "../normalize/actions.ts";
import { isBrowsing } from "../normalize/browser.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { fixedInputs, idleInputs, inputList, valuesOf } from "./fixed_inputs.ts";
import { type Fact, factsOf } from "./facts.ts";
import { oneOf } from "./seen_values.ts";

/** Gives the reads that have become expectations. `needed` are those that a value or the result comes from. */
export function expectDecisions(
  context: ExplainContext,
  { needed, shown, wasQueried }: { needed: Set<TreeNode>; shown: Expr[]; wasQueried: boolean },
): TreeNode[] {
  const { nodes } = context;
  const lastWrite = nodes.findLastIndex(({ model }) => model.write);
  const isOpenEnded = lastWrite < 0 && !wasQueried && context.demos.every(isCareless);
  const views = new Set(
    [...[...needed].flatMap((node) => termsOf(node)), ...shown].flatMap((
      term,
    ) => [...termsIn(term)])
      .flatMap((term) => term.kind === "result" && term.view ? term.view.key : []),
  );
  const isRead = ({ model, ask }: TreeNode) =>
    !model.write && !ask && !model.copied && !isBrowsing(model);
  const reads = (isOpenEnded ? nodes : nodes.slice(0, Math.max(0, lastWrite))).filter(isRead);
  const unused = reads.filter((node) => !needed.has(node) && !isDeadEnd(node, { context, needed }));
  const idle = idleInputs([
    ...[...needed, ...unused].flatMap((node) => termsOf(node, false)),
    ...shown,
  ], context);
  // A number or a date that no request has was compared with something by eye, as in "more than $days ago".
  const hasIdleBound = lastWrite >= 0 &&
    idle.some(({ recorded }) => (numberOf(recorded) ?? timeOf(recorded)) !== undefined);
  const isWeighed = (node: TreeNode) =>
    hasIdleBound &&
    !context.nodes.some(({ loop }) => loop?.list && context.nodesIn([loop.list]).includes(node));
  const stepping = new Set(context.nodesIn(unused.flatMap((node) => termsOf(node, false))));
  return reads.filter((node) => {
    const isUnused = unused.includes(node) && !stepping.has(node);
    if (!isUnused && !needed.has(node)) return false;
    if (node.problem) return true;
    const later = nodes.slice(nodes.indexOf(node)).filter(({ model }) => model.write);
    // A typed condition says what its write makes of the answers that it reads.
    const writes = later.filter(({ model, branch }) =>
      !model.condition || !context.nodesIn([branch!.test]).includes(node)
    );
    if (writes.length === 0 && later.length > 0) return false;
    const isLast = isOpenEnded && node === nodes.at(-1);
    const depth = isUnused || isWeighed(node) ? "all" : isLast ? "emptiness" : "looks";
    // What an idle input was compared with is known only for the values that went together.
    const settings = Map.groupBy(
      node.turns.keys(),
      ({ demo }) => canonicalJson(valuesOf(idle, demo)),
    );
    const facts = [...settings.values()].flatMap((scopes) =>
      factsOfRead(node, { context, writes, views, depth, scopes, isWeighed: isWeighed(node) }).map(
        (fact): Fact => {
          const isThis = oneOf(inputList(idle), [valuesOf(idle, scopes[0]!.demo)]);
          return settings.size > 1
            ? { ...fact, test: { kind: "or", tests: [negated(isThis), fact.test] } }
            : fact;
        },
      )
    );
    if (settings.size > 1 && facts.length > 0) {
      node.expectations.push(
        fixedInputs(
          idle,
          "only those were shown with this answer",
          [...settings.values()].map(([scope]) => scope!.demo),
        ),
      );
    }
    const reason = isOpenEnded
      ? "nothing was queried or written, so it is not known what the job does otherwise"
      : "the write that followed may depend on that";
    // A figure that was only what it was is no condition that an author would state.
    const test = allOf(facts.map((fact) => fact.test));
    // Nor would a condition that held in every demonstration say why one did without a write.
    const isAlwaysDone = ({ groups }: TreeNode) =>
      context.demos.every((demo) => groups.get(demo)?.length);
    const unruled = writes.every(isAlwaysDone) && writes.find(({ branch }) => !branch);
    const isRule = !node.loop && unruled && settings.size === 1 &&
      facts.every(({ isExact }) => !isExact);
    const rule: Answer[] = isRule ? [{ kind: "if", node: unruled, test, also: writes }] : [];
    const answers: Answer[] = isLast
      ? [{ kind: "result", node }]
      : isUnused
      ? [...rule, { kind: "skip", node }]
      : rule;
    node.expectations.push(
      ...facts.map(({ test, shown, found }) => ({
        test,
        loop: node.loop,
        shown: [...shown, `, and ${reason}`],
        found,
        answers,
      })),
    );
    return isUnused;
  });
}

/**
 * An agent that set its inputs, typed them out all the same, and then neither queried nor wrote may
 * have found that there was nothing to do. Its last answer need not be what the job is for.
 */
function isCareless({ recording, expressions, parameters }: Demonstration): boolean {
  return recording.queries.length === 0 && expressions.seen.size === 0 &&
    parameters.given().some(({ name }) =>
      recording.bindings.some((one) => one.name === name && !one.input)
    );
}

/** A first try that was narrowed or corrected, or a read that another demonstration did without. */
function isDeadEnd(
  node: TreeNode,
  { context, needed }: { context: ExplainContext; needed: Set<TreeNode> },
): boolean {
  const { model, demo, groups } = node;
  if (!groups.has(context.demos[0]!) && !node.branch) return true;
  const sent = (action: RecordedAction) =>
    action.slots.map(({ path, sent }) => `${path} ${asText(sent ?? null)}`);
  const isRetried = demo.actions.some((later) => {
    if (
      later.order <= model.order || actionKind(later) !== actionKind(model) ||
      later.record.kind !== "call"
    ) return false;
    if (
      demo.actions.some((one) => one.write && one.order > model.order && one.order < later.order)
    ) return false;
    const dropped = model.slots.filter((_, at) => !sent(later).includes(sent(model)[at]!));
    const isGuess = ({ sent }: RecordedAction["slots"][number]) =>
      demo.parameters.given().some(({ recorded }) =>
        sent !== recorded && mentions(sent ?? null, recorded)
      );
    return needed.has(context.nodeOf(later)!) &&
      (dropped.length === 0 || (foundNothing(model) && dropped.every(isGuess)));
  });
  const writes = (one: Demonstration) =>
    String(context.nodes.map((other) => other.model.write && other.groups.get(one)?.length));
  const didWithout = context.demos.some((other) =>
    !groups.has(other) && other.actions.some(({ write }) => write) &&
    writes(other).replace(/[1-9]\d*/g, "1") === writes(demo).replace(/[1-9]\d*/g, "1") &&
    other.actions.every((action) => action.write || needed.has(context.nodeOf(action)!))
  );
  return isRetried || didWithout;
}

/** What the agent's own queries showed of a read says best what it went by. */
function factsOfRead(
  node: TreeNode,
  { context, writes, views, depth, scopes, isWeighed }: {
    isWeighed: boolean;
    context: ExplainContext;
    scopes: TurnScope[];
    writes: TreeNode[];
    views: Set<string>;
    depth: "all" | "looks" | "emptiness";
  },
): Fact[] {
  const { model, demo, turns } = node;
  if (
    depth === "all" &&
    [...turns.values()].every(({ exchanges }) =>
      exchanges.length === 1 && exchanges[0]!.status === 404
    )
  ) {
    const status: Expr = { kind: "status", node };
    return [{
      test: compare(status, "==", literal(404)),
      shown: ["it was not found"],
      found: status,
    }];
  }
  const lastWrite = Math.max(
    ...writes.flatMap(({ groups }) => groups.get(demo) ?? []).map(({ order }) => order),
  );
  const looks = demo.looks.filter(({ document, isReferred }) =>
    document.action === model && !isReferred && !views.has(document.prefix) &&
    document.order < lastWrite &&
    !document.isAggregate && (document.decides ? !document.isPeek : !Array.isArray(document.value))
  ).map(({ document }) => context.rootOf(document, demo)!)
    .filter((value) => scopes.every((scope) => valueOf(value, scope) !== undefined));
  const of = (value: Expr) => factsOf(value, { node, scopes, writes, depth, isWeighed, context });
  const shown = [...new Map(looks.flatMap(of).map((fact) => [keyOf(fact.test), fact])).values()];
  if (shown.length > 0 || depth === "looks") return shown;
  const whole = context.rootOf(demo.index.of(model), demo)!;
  return scopes.every((scope) => valueOf(whole, scope) !== undefined) ? of(whole) : [];
}
