/** Chooses what the Play gives back: what the agent last looked at, unless that was only a step on the way. */
import { stringifyJson } from "../base/json.ts";
import { enclose, isStream } from "../query/syntax.ts";
import type { Transform } from "../query/transform.ts";
import type { QueryRecord, StoredQuery } from "../workspace/trace.ts";
import type { PlaySelection, RecordedAction } from "./normalize/actions.ts";
import { isBrowsing, isLook, type RecordedBrowserAction } from "./normalize/browser.ts";
import { compileError, type Recording } from "./decisions.ts";
import type { Expressions } from "./expressions.ts";
import type { LiteralResolver } from "./explain/literal_resolver.ts";
import type { Sources } from "./sources.ts";

export interface ResultSelection {
  at: number;
  selection: PlaySelection;
  transform?: Transform;
  /** How to get the result that the recording had: the query as it was typed, over each of these payloads. */
  expected: { record: QueryRecord; payloads: string[]; isList: boolean };
}

interface Passes {
  recording: Recording;
  actions: RecordedAction[];
  sources: Sources;
  expressions: Expressions;
  resolver: LiteralResolver;
}

export function resultOf(chosen: QueryRecord | undefined, passes: Passes): ResultSelection {
  const { recording, sources, expressions, resolver } = passes;
  const record = chosen ?? lastLook(passes) ?? lastAnswer(passes);
  const { response: at, query: typed, reads, outputs, transform } = record;
  if (record.isNull) {
    const hint =
      "choose another with --result '@N QUERY'; to allow null, put the query in an object";
    throw compileError(`the result would be @${at} ${typed}, which gave null`, hint);
  }
  const [step] = sources.stepsOf(at);
  const query = resolver.query(expressions.query(typed, record), step!.createdAt);
  const isAggregate = reads.selections.some(({ response, typed }) =>
    response === at && typed === "."
  );
  const loop = isAggregate || transform ? undefined : sources.turnOf(at)?.loop;
  // A query that gave one value this time may give three the next, and the result keeps its shape.
  const isList = loop !== undefined || outputs !== 1 || isStream(typed);
  const ofItems = query === "." ? query : enclose("map(", query, ")");
  const ofOne = isList ? enclose("[", query, "]") : query;
  const whole = loop ? ofItems : ofOne;
  const selection: PlaySelection = loop || isAggregate
    ? { kind: "selection", source: step!.id, query: sources.within(whole) }
    : sources.typed({ kind: "selection", source: at, query: whole });
  const textOf = (action: RecordedAction) =>
    action.pages && action.pages.fetched.length > 1
      ? stringifyJson(action.value)
      : action.exchanges[0]!.payload;
  const isJoined = step!.pages && !step!.members && !isAggregate &&
    step!.id === sources.original(at);
  const payloads = loop?.members?.map(textOf) ??
    [isJoined ? textOf(step!) : recording.payloads.get(at)!];
  return { at, selection, transform, expected: { record, payloads, isList } };
}

function lastLook({ recording, actions, sources, resolver }: Passes): StoredQuery | undefined {
  const stepsOf = (id: number) => sources.has(id) ? sources.stepsOf(id) : [];
  const last = recording.queries.findLast(({ response, reads }) =>
    [response, ...reads.selections.map((one) => one.response)].some((id) => sources.has(id))
  );
  if (!last || resolver.recovery.pastedFrom.has(last.id)) return undefined;
  const saved = recording.bindings.find(({ query }) => query === last.id)?.id ?? -1;
  const turns = actions.flatMap((action) => action.members ?? action);
  if (turns.some(({ record }) => Object.values(record.reads.variables).includes(saved))) {
    return undefined;
  }
  // Before a later action, a look at a page only served to find the way.
  const browsing = actions.filter(isBrowsing);
  const isOnTheWay = browsing.some(({ at }) => at === last.response) &&
    browsing.some(({ at, record }) =>
      at > (last.after ?? last.response) && record.op !== "screenshot" && record.op !== "snapshot"
    );
  if (isOnTheWay) return undefined;
  const looked = stepsOf(last.response).map(({ id }) => id);
  const later = actions.filter(({ at }) => at > (last.after ?? last.response));
  const wasCopied = later.some((action) =>
    looked.some((id) =>
      resolver.recovery.sources.get(action)?.has(id) || action.forEach?.source === id
    )
  );
  return wasCopied ? undefined : last;
}

function lastAnswer({ actions }: Passes): QueryRecord {
  const turns = actions.flatMap((action) => action.members ?? action);
  // A last look at a page adds nothing to what was read from it.
  const telling = turns.filter((action) =>
    !isLook(action) || (action as RecordedBrowserAction).record.op === "extract"
  );
  const timeOf = (action: RecordedAction) => isBrowsing(action) ? action.at : action.order;
  const { at, record } = (telling.length > 0 ? telling : turns).reduce((a, b) =>
    timeOf(a) > timeOf(b) ? a : b
  );
  const printed = record.rule?.forEach && record.rule.held ? "map(.stdout.text)" : ".stdout.text";
  const ofPage = record.kind === "browser" && record.op === "code" ? "{result}" : "{url, title}";
  const isPage = record.kind === "browser" && record.op !== "extract";
  const ofAnswer = isPage ? ofPage : ".";
  const query = record.kind === "process" ? printed : ofAnswer;
  const reads = { variables: {}, selections: [] };
  return { response: at, query, reads, outputs: 1, isNull: false };
}
