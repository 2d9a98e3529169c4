/** One trace in the form that the later passes read: its actions, its inputs, and where its values stand. */
import { parseJson } from "../../base/json.ts";
import type { CommandReads, StatedRule } from "../../workspace/trace.ts";
import { compileError, type Decisions, type Recording } from "../decisions.ts";
import { baseNameOf } from "../emit/step_entries.ts";
import { Expressions } from "../expressions.ts";
import { requireHealth } from "../health.ts";
import type { TurnScope } from "../ir/tree.ts";
import { addFolders } from "../lower/processes.ts";
import { type Lifted, liftedIn, ParameterSet } from "../parameters.ts";
import { pathText, piped, queryPath } from "../../query/paths.ts";
import { enclose, isStream } from "../../query/syntax.ts";
import {
  actionKind,
  changeSelections,
  type PlaySelection,
  type RecordedAction,
} from "./actions.ts";
import { placeExtractions, prepareBrowsing } from "./browser.ts";
import { applyBindings, markConstants } from "./decide.ts";
import { filter, type FilteredActions } from "./filter.ts";
import { type Look, looksIn } from "./looks.ts";
import { asOnePage, type JoinedPages, joinPages } from "./pages.ts";
import { type IndexedDocument, ValueIndex } from "./value_index.ts";

export interface Demonstration {
  /** Its position among the recordings. */
  position: number;
  recording: Recording;
  actions: RecordedAction[];
  filtered: FilteredActions;
  laterPages: JoinedPages["laterPages"];
  expressions: Expressions;
  parameters: ParameterSet;
  index: ValueIndex;
  looks: Look[];
  /** The loops that `rote rule` stated, each with its actions in the order of the items. */
  statedLoops: { list: IndexedDocument; actions: RecordedAction[] }[];
  root: TurnScope;
  /** When it began, and the day that this was where it was recorded. */
  clock: string;
  today: string;
  /** The action that has the answer of an `@N`: itself, the one that it repeated, or its first page. */
  actionOf(id: number): RecordedAction | undefined;
  /** A query as it was typed on an `@N`, in the terms of the Play. */
  queryOn(id: number, typed: string, read: { reads: CommandReads }): string;
}

export function normalize(recordings: Recording[], decisions: Decisions): Demonstration[] {
  const lifted = liftedIn(recordings, decisions);
  const traces = recordings.map((recording, at) => actionsOf(recording, lifted[at]!));
  const all = traces.flatMap(({ actions }) => actions);
  const paged = new Map(
    all.flatMap((one) => one.pages?.list.length ? [[actionKind(one), one.pages.list]] : []),
  );
  return traces.map((trace, position) => indexed({ ...trace, position }, paged));
}

function actionsOf(recording: Recording, lifted: Lifted) {
  const expressions = new Expressions(recording, lifted.params);
  const filtered = filter(recording, expressions);
  if (filtered.actions.length === 0) {
    throw compileError(
      `workspace ${recording.workspace} has no successful call, process or page`,
      "do the work through rote ID_call, rote proc run and rote browse, or bring it back with rote skip --undo @N",
    );
  }
  const parameters = new ParameterSet(lifted, recording, expressions);
  requireHealth(recording, filtered);
  const { bind, constants, result } = recording.decisions;
  applyBindings(filtered.actions, bind, { recording, parameters });
  const queries = [...recording.queries, result ?? []].flat().map(({ query }) => query);
  markConstants(filtered.actions, constants, { stepOf: baseNameOf, queries });
  return {
    recording,
    expressions,
    filtered,
    parameters,
    queries,
    ...joinPages(placeExtractions(filtered.actions)),
  };
}

/** `paged` has the keys that lead to the items of a page, for each operation that some trace read page by page. */
function indexed(
  trace: ReturnType<typeof actionsOf> & { position: number },
  paged: Map<string, string[]>,
): Demonstration {
  const { recording, expressions, filtered, parameters, actions, laterPages, queries } = trace;
  const { constants } = recording.decisions;
  const wrapped = new Map(actions.flatMap((action) => {
    const list = paged.get(actionKind(action));
    return list && asOnePage(action, list) ? [[action.id, pathText(list)]] : [];
  }));
  const onPage = (source: number, query: string) => piped(wrapped.get(source) ?? "", query);
  const queryOn = (source: number, typed: string, read: { reads: CommandReads }) =>
    onPage(source, expressions.query(typed, read));
  const byId = new Map(actions.map((action) => [action.id, action]));
  function actionOf(id: number) {
    const first = filtered.repeats.get(id) ?? id;
    return byId.get(laterPages.get(first)?.first ?? first);
  }
  const targetsOf = ({ targets }: StatedRule) =>
    targets.flatMap((id) => filtered.batches.get(id) ?? actionOf(id) ?? []);
  for (const rule of recording.rules) {
    if (rule.kind !== "if") continue;
    const condition = expressions.selection(rule.response, rule.query, rule);
    for (const action of targetsOf(rule)) action.condition = condition;
  }
  for (const action of actions) {
    changeSelections(action, (one) => {
      const { source, query } = onFirstPage(onCall(one, filtered), laterPages);
      return { ...one, source: actionOf(source)?.id ?? source, query: onPage(source, query) };
    });
  }
  addFolders(actions, parameters);
  const index = new ValueIndex(actions, queries);
  const looks = looksIn(recording, { actionOf, queryOn });
  for (const { document } of looks) index.addView(document);
  const statedLoops = recording.rules.flatMap((rule) => {
    const source = rule.kind === "for_each" && actionOf(rule.response);
    if (!source || !recording.ruleItems.has(rule.id)) return [];
    const query = queryOn(rule.response, rule.query, rule);
    const prefix = isStream(query) ? enclose("[", query, "]") : query;
    const value = parseJson(recording.ruleItems.get(rule.id)!);
    const list = { action: source, prefix, value, order: source.order, decides: true };
    index.addView(list);
    return { list, actions: targetsOf(rule) };
  });
  prepareBrowsing(actions, {
    responses: recording.responses,
    parameters,
    origins: index,
    constants,
  });
  const clock = recording.replayed?.clock ?? actions[0]!.createdAt;
  const today = new Date(Date.parse(clock) + recording.utcOffset).toISOString().slice(0, 10);
  const demo = {
    ...trace,
    index,
    looks,
    statedLoops,
    clock,
    today,
    actionOf,
    queryOn,
  } as unknown as Demonstration;
  demo.root = { demo };
  return demo;
}

/** Rewrites a path into a batch, `.results[2].result.id`, as one into that call's own answer. */
function onCall(selection: PlaySelection, { batches }: FilteredActions): PlaySelection {
  const [list, at, part, ...rest] = queryPath(selection.query) ?? [];
  const call = list === "results" && part === "result" &&
    batches.get(selection.source)?.find(({ inBatch }) => inBatch === at);
  return call ? { ...selection, source: call.id, query: pathText(rest) } : selection;
}

/** Rewrites a path into a later page as one into the list of all pages. */
function onFirstPage(selection: PlaySelection, pages: JoinedPages["laterPages"]): PlaySelection {
  const [page, path] = [pages.get(selection.source), queryPath(selection.query)];
  const at = path?.findIndex((key) => typeof key === "number") ?? -1;
  if (!page || at < 0) return selection;
  return { ...selection, query: pathText(path!.with(at, path![at] as number + page.offset)) };
}
