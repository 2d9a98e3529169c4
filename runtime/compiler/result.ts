/** Chooses what the Play gives back: what the agent last looked at, unless that was only a step on the way. */
import { stringifyJson } from "../base/json.ts";
import { enclose, isStream } from "../query/syntax.ts";
import type { Transform } from "../query/transform.ts";
import type { QueryRecord, StoredQuery } from "../workspace/trace.ts";
import { compileError } from "./decisions.ts";
import type { ExplainContext } from "./explain/context.ts";
import { explainQuery } from "./explain/queries.ts";
import type { Expr } from "./ir/expression.ts";
import type { TreeNode } from "./ir/tree.ts";
import { termsOf } from "./ir/walk.ts";
import { actionKind, NO_SOURCE, type RecordedAction } from "./normalize/actions.ts";
import { isBrowsing, isLook, type RecordedBrowserAction } from "./normalize/browser.ts";
import type { Demonstration } from "./normalize/demonstration.ts";
import { missingResponse } from "./sources.ts";

export interface ResultChoice {
  at: number;
  value: Expr;
  /** For a job with branches, what gives the result when the step of `value` is skipped. */
  others: Expr[];
  transform?: Transform;
  /** The agent chose it, by a query or with `--result`. */
  wasQueried: boolean;
  /** For each demonstration that shows it, how to get the result that it had. */
  expected: Map<Demonstration, ExpectedResult>;
}

/** The query as it was typed, over each of these payloads. */
export interface ExpectedResult {
  record: QueryRecord;
  payloads: string[];
  isList: boolean;
}

/** Of several demonstrations that end in a query, the one with the most turns shows best what is meant. */
export function resultOf(context: ExplainContext): ResultChoice {
  const { demos } = context;
  const stated = demos.filter(({ recording }) => recording.decisions.result);
  const typed = (stated.length > 0 ? stated : demos).flatMap((demo) => {
    const record = demo.recording.decisions.result ?? lastLook(demo, context);
    return record ? { demo, record } : [];
  }).sort((a, b) => b.demo.actions.length - a.demo.actions.length);
  const all = typed.length > 0 ? typed : [lastAnswer(context)];
  const results = all.map(({ demo, record }) => readingOf(demo, record, context));
  const { record: { response: at, transform } } = all[0]!;
  const writes = context.nodes.filter(({ model }) => model.write);
  // A job that writes is not made another one by what each agent last looked at.
  const expected = new Map(
    all.flatMap(({ demo, record }, which) =>
      writes.length === 0 || record.query === all[0]!.record.query &&
          context.nodesAt(demo, record.response)[0] === context.nodesAt(all[0]!.demo, at)[0]
        ? [[demo, results[which]!.expected] as const]
        : []
    ),
  );
  // No one write is the result of a job that has alternatives, or whose last write says nothing.
  const isReport = typed.length === 0 && writes.at(-1) === context.nodesAt(all[0]!.demo, at)[0] &&
    (writes.some(({ branch }) => branch) && writes.length > 1 ||
      writes.at(-1)?.model.value === null && !writes.at(-1)!.branch);
  if (!isReport) {
    return {
      at: all[0]!.demo.actionOf(at)?.at ?? at,
      value: results[0]!.value,
      others: transform ? [] : alternativesTo(results.map(({ value }) => value), context),
      transform,
      wasQueried: typed.length > 0,
      expected,
    };
  }
  return {
    at,
    value: { kind: "writes", nodes: writes },
    others: [],
    wasQueried: false,
    expected: new Map(),
  };
}

/** The results of the other demonstrations where they are on another branch, and the same query on the other form of its step. */
function alternativesTo([first, ...rest]: Expr[], context: ExplainContext): Expr[] {
  const nodeOf = (value: Expr) => context.nodesIn([value])[0]!;
  const main = nodeOf(first!);
  const isOther = (node: TreeNode) =>
    main.branch && node.branch && [...node.groups.keys()].every((demo) => !main.groups.has(demo));
  const typed = new Map(
    rest.filter((value) => isOther(nodeOf(value))).map((value) => [nodeOf(value), value]),
  );
  const twins = context.nodes.filter((node) =>
    isOther(node) && !typed.has(node) && actionKind(node.model) === actionKind(main.model)
  );
  return [
    ...typed.values(),
    ...twins.map((on): Expr => ({ ...first as Expr & { kind: "typed" }, source: NO_SOURCE, on })),
  ];
}

function readingOf(demo: Demonstration, record: QueryRecord, context: ExplainContext) {
  const { response: at, query: typed, reads, outputs, transform } = record;
  if (record.isNull) {
    const hint =
      "choose another with --result '@N QUERY'; to allow null, put the query in an object";
    throw compileError(`the result would be @${at} ${typed}, which gave null`, hint);
  }
  const [node] = context.nodesAt(demo, at);
  if (!node) throw missingResponse(at, demo.filtered.omitted);
  const action = demo.actionOf(at);
  const place = {
    demo,
    action: action ?? node.model,
    order: demo.recording.responses.at(-1)!.id + 1,
  };
  const own = explainQuery(demo.queryOn(at, typed, record), place, context);
  const isAggregate = reads.selections.some(({ response, typed }) =>
    response === at && typed === "."
  );
  const isTurn = action !== undefined &&
    (node.loop !== undefined || (node.forEach !== undefined && !action.forEach));
  const turns = isTurn && !isAggregate && !transform ? node.groups.get(demo) : undefined;
  // A query that gave one value this time may give three the next, and the result keeps its shape.
  const isList = turns !== undefined || outputs !== 1 || isStream(typed);
  const ofItems = own.text === "." ? own.text : enclose("map(", own.text, ")");
  const query = { ...own, text: turns ? ofItems : isList ? enclose("[", own.text, "]") : own.text };
  const value: Expr = turns || isAggregate
    ? { kind: "typed", source: NO_SOURCE, query, on: node }
    : { kind: "typed", source: at, query };
  const isJoined = (one: RecordedAction) => one.pages !== undefined && one.pages.fetched.length > 1;
  const textOf = (one: RecordedAction) =>
    isJoined(one) ? stringifyJson(one.value) : one.exchanges[0]!.payload;
  const payloads = turns?.map(textOf) ??
    [
      action && isJoined(action) && !isAggregate
        ? textOf(action)
        : demo.recording.payloads.get(at)!,
    ];
  return {
    value,
    expected: {
      record: { ...record, response: action?.inBatch === undefined ? at : action.at },
      payloads,
      isList,
    },
  };
}

function lastLook(demo: Demonstration, context: ExplainContext): StoredQuery | undefined {
  const { recording, actions } = demo;
  const last = recording.queries.findLast(({ response, reads }) =>
    [response, ...reads.selections.map((one) => one.response)].some((id) =>
      context.nodesAt(demo, id).length > 0
    )
  );
  // A look at a call that its condition skipped only showed that.
  if (!last || (last.isNull && demo.actionOf(last.response)?.record.rule?.held === false)) {
    return undefined;
  }
  const saved = recording.bindings.find(({ query }) => query === last.id)?.id ?? -1;
  if (actions.some(({ record }) => Object.values(record.reads.variables).includes(saved))) {
    return undefined;
  }
  const later = actions.filter(({ at }) => at > (last.after ?? last.response));
  // Before a later action, a look at a page only served to find the way.
  const isOnTheWay = actions.some((one) => isBrowsing(one) && one.at === last.response) &&
    later.some((one) =>
      isBrowsing(one) && one.record.op !== "screenshot" && one.record.op !== "snapshot"
    );
  const looked = context.nodesAt(demo, last.response);
  const takesFrom = (node: TreeNode | undefined) =>
    node !== undefined &&
    context.nodesIn(termsOf(node, false)).some((source) => looked.includes(source));
  const ledOn = later.some((action) =>
    (action.write && !isBrowsing(action) && looked.some(({ model }) => !model.write)) ||
    (action.record.reads.selections.length === 0 || action.forEach) &&
      takesFrom(context.nodeOf(action))
  );
  // Where other demonstrations went on to write, this look only showed that there was nothing to do.
  const wasDecision = !actions.some(({ write }) => write) &&
    looked.every(({ branch }) => !branch) &&
    context.nodes.some(({ model }) => model.write);
  return isOnTheWay || ledOn || wasDecision ? undefined : last;
}

function lastAnswer(context: ExplainContext): { demo: Demonstration; record: QueryRecord } {
  const [demo] = context.demos;
  const { actions } = demo!;
  // A last look at a page adds nothing to what was read from it.
  const telling = actions.filter((action) =>
    !isLook(action) || (action as RecordedBrowserAction).record.op === "extract"
  );
  const timeOf = (action: RecordedAction) => isBrowsing(action) ? action.at : action.order;
  const last = (telling.length > 0 ? telling : actions).reduce((a, b) =>
    timeOf(a) > timeOf(b) ? a : b
  );
  const { record } = last;
  // A batch that is only some of the turns of a loop is no answer of its own.
  const isPart = context.nodeOf(last)!.groups.get(demo!)!.some((turn) => turn.at !== last.at);
  const at = isPart ? last.id : last.at;
  const printed = record.rule?.forEach && record.rule.held ? "map(.stdout.text)" : ".stdout.text";
  const ofPage = record.kind === "browser" && record.op === "code" ? "{result}" : "{url, title}";
  const isPage = record.kind === "browser" && record.op !== "extract";
  const ofAnswer = isPage ? ofPage : ".";
  const query = record.kind === "process" ? printed : ofAnswer;
  const reads = { variables: {}, selections: [] };
  return { demo: demo!, record: { response: at, query, reads, outputs: 1, isNull: false } };
}
