/** The compiler: a recording goes in and files come out, with no model, clock or I/O. */
import { arrayAt, type JsonObject, stringifyJson } from "../base/json.ts";
import type { RecordedExchange } from "../plays/format/fixture.ts";
import { isNamedBy, type Literal } from "../plays/format/literals.ts";
import { SHAPES_FILE } from "../plays/format/play.ts";
import { shapesOf } from "../plays/format/shapes.ts";
import {
  argumentOf,
  literalOf,
  type PlaySelection,
  type RecordedAction,
} from "./normalize/actions.ts";
import { placeExtractions, prepareBrowsing } from "./normalize/browser.ts";
import { applyBindings, markConstants } from "./explain/decide.ts";
import { compileError, type Decisions, type Recording, type TraceDecisions } from "./decisions.ts";
import { replaceLiterals, withDeclared, withKnownShapes } from "./copied_steps.ts";
import { exchangesOf } from "./emit/exchanges.ts";
import { Expressions } from "./expressions.ts";
import { filter, type FilteredActions } from "./normalize/filter.ts";
import { fingerprint } from "./emit/fingerprint.ts";
import { generate } from "./emit/generate.ts";
import { requireHealth } from "./health.ts";
import { Loops } from "./explain/loops.ts";
import { ValueIndex } from "./explain/value_index.ts";
import { type JoinedPages, joinPages } from "./normalize/pages.ts";
import { inputVariables, ParameterSet } from "./parameters.ts";
import { pathText, queryPath } from "../query/paths.ts";
import {
  addFolders,
  isProcessAction,
  minimalGrant,
  packageProcess,
} from "./normalize/processes.ts";
import { LiteralResolver } from "./explain/literal_resolver.ts";
import { type CompileReport, compileReport } from "./report.ts";
import { changeSelections, resolve } from "./normalize/resolve.ts";
import { resultOf, type ResultSelection } from "./result.ts";
import { liftSealed } from "./normalize/sealed.ts";
import { liftUploads } from "./normalize/uploads.ts";
import { shownDocuments } from "./explain/shown.ts";
import { mapSelections, Sources } from "./sources.ts";
import { baseNameOf, nameSteps } from "./emit/step_entries.ts";
import { typeParameters } from "./emit/typing.ts";

export interface CompileResult {
  files: Record<string, string>;
  report: CompileReport;
  /** One for each demonstration that the Play must replay. The first is kept as its fixture. */
  proofs: Proof[];
}

/** What a fixture test takes, and must come to. */
export interface Proof {
  /** The position of its recording among those given. */
  recording: number;
  parameters: JsonObject;
  exchanges: RecordedExchange[];
  clock: string;
  /** Nothing if the result is that of the replayed Play, or if this trace does not show it. */
  expected?: ResultSelection["expected"];
}

/** Gives the Plays that fit the recordings, the best first, and throws if there is none. */
export function* compile(recordings: Recording[], decisions: Decisions): Generator<CompileResult> {
  if (recordings.length > 1) throw compileError("it takes one workspace", "name one");
  yield compileOne(recordings[0]!, { ...decisions, ...recordings[0]!.decisions });
}

function compileOne(recording: Recording, chosen: Decisions & TraceDecisions): CompileResult {
  const inputs = inputVariables(recording).filter((name) => !Object.hasOwn(chosen.param, name));
  const decisions = { ...chosen, params: [...new Set([...chosen.params, ...inputs])] };
  const { actions, parameters, sources, result, omitted, uploads } = understand(
    recording,
    decisions,
  );
  const resolved = resolve(actions, { result: result?.selection, sources, keep: decisions.keep });
  const { steps } = resolved;
  const names = nameSteps(steps);
  const { replayed } = recording;
  const resources = new Map(
    Object.entries(replayed?.files ?? {}).filter(([path]) => path.startsWith("resources/"))
      .map(([path, text]) => [path.slice("resources/".length), text]),
  );
  const processes = steps.filter(isProcessAction);
  for (const action of processes) {
    packageProcess(action, { name: names.get(action.id)!, parameters, resources, processes });
  }
  const inferred = typeParameters(parameters.all, steps, resolved.result);
  const typed = replayed ? withDeclared(inferred, replayed, chosen) : inferred;
  const grant = processes.length > 0 ? minimalGrant(processes, parameters) : undefined;
  grant?.read.push(...uploads);
  const design = {
    ...fingerprint(steps),
    steps,
    names,
    resources,
    parameters: typed,
    result: resolved.result,
    transform: result?.transform,
    replayed,
    undecided: undecidedIn(steps, names, decisions),
    grant,
  };
  const left = [...omitted, ...resolved.unused].sort((a, b) => a.id - b.id);
  const files = generate(design, decisions);
  const exchanges = exchangesOf(steps, names, files["main.ts"]!);
  const shown = shapesOf(exchanges, files["main.ts"]!);
  const shapes = replayed ? withKnownShapes(shown, replayed) : shown;
  for (const { id, watched = [] } of steps) {
    const shape = shapes[names.get(id)!] as JsonObject;
    if (watched.length > 0) shape.lists = [...arrayAt(shape.lists), ...watched];
  }
  if (Object.keys(shapes).length > 0) files[SHAPES_FILE] = `${stringifyJson(shapes, 2)}\n`;
  const given = typed.filter(({ recorded }) => recorded !== undefined);
  return {
    files,
    report: compileReport({ ...design, result: design.result && asTyped(design.result, steps) }, {
      at: result?.at ?? steps.at(-1)!.at,
      omitted: left,
      demonstrations: [{ workspace: recording.workspace, used: "whole" }],
    }),
    proofs: [{
      recording: 0,
      parameters: Object.fromEntries(given.map(({ name, recorded }) => [name, recorded])),
      exchanges,
      clock: replayed?.clock ?? steps[0]!.createdAt,
      expected: result?.expected,
    }],
  };
}

/** Turns what was typed into what was meant: pages into lists, repeats into loops, literals into references. */
function understand(recording: Recording, decisions: Decisions & TraceDecisions) {
  const expressions = new Expressions(recording, decisions.params);
  const filtered = filter(recording, expressions);
  if (filtered.actions.length === 0) {
    throw compileError(
      `workspace ${recording.workspace} has no successful call, process or page`,
      "do the work through rote ID_call, rote proc run and rote browse, or bring it back with rote skip --undo @N",
    );
  }
  const parameters = new ParameterSet(decisions, recording, expressions);
  requireHealth(recording);
  applyBindings(filtered.actions, decisions);
  const queries = [...recording.queries, decisions.result ?? []].flat().map(({ query }) => query);
  markConstants(filtered.actions, decisions.constants, { stepOf: baseNameOf, queries });
  const joined = joinPages(placeExtractions(filtered.actions));
  const singles = new Sources(joined.actions, filtered, joined.laterPages);
  for (const action of joined.actions) {
    changeSelections(action, (one) => onFirstPage(onCall(one, filtered), singles, joined));
  }
  addFolders(joined.actions, parameters);
  const origins = new ValueIndex(joined.actions);
  const byId = new Map(joined.actions.map((action) => [action.id, action]));
  const actOf = (id: number) => byId.get(singles.original(id));
  for (const document of shownDocuments(recording, { actOf, expressions })) origins.add(document);
  const lastId = Math.max(recording.responses.at(-1)!.id, ...filtered.actions.map(({ id }) => id));
  const loops = new Loops(origins, parameters, lastId);
  const actions = loops.gather(joined.actions);
  const { constants } = decisions;
  prepareBrowsing(actions, { responses: recording.responses, parameters, origins, constants });
  const resolver = new LiteralResolver({ origins, loops, parameters }, { actions, constants });
  for (const action of actions) {
    if (action.copied) replaceLiterals(action, decisions);
    else resolver.resolve(action);
  }
  const uploads = liftUploads(actions, parameters);
  liftSealed(actions, parameters);
  const sources = new Sources(actions, filtered, joined.laterPages);
  const { replayed } = recording;
  const keepsBody = replayed?.result !== undefined && queries.length === 0 &&
    actions.every(({ copied }) => copied);
  const result = keepsBody
    ? undefined
    : resultOf(decisions.result, { recording, actions, sources, expressions, resolver });
  if (result && replayed?.body) {
    sources.stepsOf(result.at)[0]!.notes.push(
      `gives the result, in place of the body of ${replayed.name}`,
    );
  }
  return { actions, parameters, sources, result, omitted: filtered.omitted, uploads };
}

/** Rewrites a path into a batch, `.results[2].result.id`, as one into that call's own answer. */
function onCall(selection: PlaySelection, { batches }: FilteredActions): PlaySelection {
  const [list, at, part, ...rest] = queryPath(selection.query) ?? [];
  const call = list === "results" && part === "result" &&
    batches.get(selection.source)?.find(({ inBatch }) => inBatch === at);
  return call ? { ...selection, source: call.id, query: pathText(rest) } : selection;
}

/** Rewrites a path into a later page, or into a repeated read, as one into the first of them. */
function onFirstPage(
  selection: PlaySelection,
  sources: Sources,
  { laterPages }: JoinedPages,
): PlaySelection {
  const [page, path] = [laterPages.get(selection.source), queryPath(selection.query)];
  const at = path?.findIndex((key) => typeof key === "number") ?? -1;
  const query = page && at >= 0
    ? pathText(path!.with(at, path![at] as number + page.offset))
    : selection.query;
  return { ...selection, source: sources.original(selection.source), query };
}

/** Renumbers a selection for the report, since the user knows a loop by its first `@N`. */
function asTyped(result: PlaySelection, steps: RecordedAction[]): PlaySelection {
  const atOf = (source: number) => steps.find(({ id }) => id === source)!.at;
  return mapSelections(result, (one) => ({ ...one, source: atOf(one.source) }));
}

function undecidedIn(
  steps: RecordedAction[],
  names: Map<number, string>,
  { constants }: TraceDecisions,
): Literal[] {
  return steps.flatMap(({ id, slots }) =>
    slots.filter((slot) => !slot.isSettled && literalOf(slot) !== undefined)
      .map((slot) => ({
        step: names.get(id)!,
        argument: argumentOf(slot),
        value: literalOf(slot)!,
      }))
  ).filter((literal) => !constants.some((word) => isNamedBy(word, literal)));
}
