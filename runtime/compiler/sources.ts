/** Rewrites a query on a response into one on the step that now does that response's work. */
import { readsHttp } from "../query/http.ts";
import { readsInput } from "../query/input_use.ts";
import { splitQuery } from "../query/references.ts";
import { enclose } from "../query/syntax.ts";
import { isResponseNumber } from "../workspace/scope.ts";
import { NO_SOURCE, type PlaySelection, type RecordedAction } from "./normalize/actions.ts";
import { compileError, type Omission } from "./decisions.ts";
import { referenceTo } from "./expressions.ts";
import type { FilteredActions } from "./normalize/filter.ts";
import type { JoinedPages } from "./normalize/pages.ts";
import { piped } from "../query/paths.ts";

const NAMES = { hasVariable: () => false, hasSource: isResponseNumber };
/** How an aggregate reads its responses: each alone, or in a pair with its `$http`. */
const RUN_OF_RESPONSES = /@\d+\{(\.|\[\., \$http\])\}(?:(?:, @\d+\{\1\})+|(?= \| ))/g;
const WHY_ABSENT: Record<string, string> = {
  probe: "is a probe",
  failed: "failed",
  skipped: "is skipped",
  trial: "is a run of this very Play",
  "within a run": "is a response within a run, of which a step has only the result",
};

export class Sources {
  readonly #actions: Map<number, RecordedAction>;
  readonly #turns = new Map<number, { loop: RecordedAction; position: number }>();
  readonly #filtered: FilteredActions;
  readonly #laterPages: JoinedPages["laterPages"];

  /** Each step comes with the action that it does the work of, or the first of them. */
  constructor(
    steps: { action: RecordedAction; step: RecordedAction }[],
    filtered: FilteredActions,
    laterPages: JoinedPages["laterPages"],
  ) {
    this.#actions = new Map(
      steps.flatMap(({ action, step }) => [[action.id, step], [step.id, step]]),
    );
    this.#filtered = filtered;
    this.#laterPages = laterPages;
    for (const { step: loop } of steps) {
      loop.members?.forEach(({ id }, position) => this.#turns.set(id, { loop, position }));
    }
  }

  /** The action that made the request of an `@N`: itself, the one that it repeated, or its first page. */
  original(id: number): number {
    const first = this.#filtered.repeats.get(id) ?? id;
    return this.#laterPages.get(first)?.first ?? first;
  }

  /** The steps that do the work of an `@N`. Throws if there are none. */
  stepsOf(id: number): RecordedAction[] {
    const batch = this.#filtered.batches.get(id);
    if (batch) return [...new Set(batch.flatMap((member) => this.stepsOf(member.id)))];
    const action = this.#turns.get(this.original(id))?.loop ?? this.#actions.get(this.original(id));
    if (action) return [action];
    throw missingResponse(id, this.#filtered.omitted);
  }

  turnOf(id: number): { loop: RecordedAction; position: number } | undefined {
    return this.#turns.get(this.original(id));
  }

  typed({ source, query }: PlaySelection): PlaySelection {
    const inner = this.within(query);
    const batch = this.#filtered.batches.get(source);
    if (batch) return this.#overBatch(batch, inner);
    const { id, at } = this.stepsOf(source)[0]!;
    const turn = this.turnOf(source);
    // An aggregate is recorded on the last response that it reads, and would give the same on any.
    if (!turn || !readsInput(inner)) return { kind: "selection", source: id, query: inner };
    if (turn.position === 0) {
      const first = readsHttp(inner) ? "$http[0] as $http | .[0]" : ".[0]";
      return { kind: "selection", source: id, query: piped(first, inner) };
    }
    throw compileError(
      `the Play would read @${source} alone, which is one turn of the loop that starts at @${at}`,
      "read them all with rote aggregate, or rote skip the turns that are no part of the method",
    );
  }

  /** The same for the references within a query. All the turns of a loop, or pages of a list, become one. */
  within(query: string): string {
    const runs = query.replace(RUN_OF_RESPONSES, (run, part: string) => {
      const ids = [...new Set(run.match(/\d+/g)!.map((id) => this.original(Number(id))))];
      const isWhole = (loop: RecordedAction) => loop.members!.every(({ id }) => ids.includes(id));
      const parts = ids.map((id) => {
        const loop = this.#turns.get(id)?.loop;
        const ofTurns = part === "." ? part : `${part} | transpose`;
        return loop && isWhole(loop) ? `@${loop.id}{${ofTurns}}[]` : `@${id}{${part}}`;
      });
      return [...new Set(parts)].join(", ");
    });
    return replaceSelections(runs, (selection) => this.typed(selection));
  }

  #overBatch(members: RecordedAction[], query: string): PlaySelection {
    const steps = [...new Set(members.flatMap(({ id }) => this.stepsOf(id)))];
    const [only] = steps;
    const isLoop = steps.length === 1 && only!.members?.length === members.length;
    const answerOf = (source: number) => this.typed({ kind: "selection", source, query: "." });
    const answers = isLoop
      ? "."
      : `[${members.map(({ id }) => referenceTo(answerOf(id))).join(", ")}]`;
    const names = members.map(({ operation }) => operation!.operation);
    const name = new Set(names).size === 1
      ? JSON.stringify(names[0])
      : `${JSON.stringify(names)}[.key]`;
    const envelope = "{total: length, succeeded: length, failed: 0, results: " +
      `[to_entries[] | {index: .key, tool_name: ${name}, success: true, result: .value}]}`;
    const short = query.replace(/^(\[?)\.results\[\]\.result\b(?=[\w.[\]]*\s*\]?$)/, "$1.[]")
      .replace(/^\.results \| map\(\.result(\.[\w.]+)\)$/, "map($1)");
    const whole = short !== query
      ? piped(answers, short)
      : piped(answers, envelope, enclose("(", query, ")"));
    const headOf = (source: number) => this.typed({ kind: "selection", source, query: "$http" });
    const heads = !isLoop && readsHttp(query)
      ? `[${members.map(({ id }) => referenceTo(headOf(id))).join(", ")}] as $http | `
      : "";
    return { kind: "selection", source: only!.id, query: heads + whole };
  }
}

/** The selection itself, and every one within its query. */
export function selectionsIn(selection: PlaySelection): PlaySelection[] {
  const inner = splitQuery(selection.query, NAMES).flatMap((segment) =>
    segment.kind === "selection" ? selectionsIn({ ...segment, source: Number(segment.source) }) : []
  );
  return selection.source === NO_SOURCE ? inner : [selection, ...inner];
}

/** Changes a selection and every one within its query, the innermost first. */
export function mapSelections(
  selection: PlaySelection,
  change: (one: PlaySelection) => PlaySelection,
): PlaySelection {
  const query = replaceSelections(selection.query, (inner) => mapSelections(inner, change));
  return change({ ...selection, query });
}

function replaceSelections(query: string, change: (one: PlaySelection) => PlaySelection): string {
  return splitQuery(query, NAMES).map((segment) => {
    if (segment.kind !== "selection") return segment.kind === "text" ? segment.text : "";
    return referenceTo(change({ ...segment, source: Number(segment.source) }));
  }).join("");
}

export function missingResponse(id: number, omitted: Omission[]): Error {
  const reason = omitted.find((omission) => omission.id === id)?.reason;
  return compileError(
    `the Play would need @${id}, which ${WHY_ABSENT[reason ?? ""] ?? "does not exist"}`,
    reason === undefined
      ? "rote ls lists the responses"
      : reason === "skipped"
      ? `rote skip --undo @${id} brings it back`
      : "take the value from a successful call, or name its variable in --params",
  );
}
