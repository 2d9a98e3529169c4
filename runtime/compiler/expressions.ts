/**
 * Rewrites what was typed in a workspace so that it means the same in a Play. Only parameters stay
 * variables: one that a query saved becomes that query, and any other becomes its value.
 */
import { type Json, type JsonObject, own, parseArgumentJson, stringifyJson } from "../base/json.ts";
import { type Names, parseTemplate, type Segment, splitQuery } from "../query/references.ts";
import { enclose, variablesIn, withJqRoot } from "../query/syntax.ts";
import { isResponseNumber } from "../workspace/scope.ts";
import type {
  CommandReads,
  RuleRecord,
  StoredQuery,
  Trace,
  VariableBinding,
} from "../workspace/trace.ts";
import {
  constant,
  leavesOf,
  type PlaySelection,
  type Slot,
  type SlotPiece,
  tidy,
  valueAt,
} from "./normalize/actions.ts";
import { compileError } from "./decisions.ts";

/** What was read where something was typed. */
interface ExpressionContext {
  reads: CommandReads;
  rule?: RuleRecord;
}

export class Expressions {
  readonly #bindings: Map<number, VariableBinding>;
  readonly #queries: Map<number, StoredQuery>;
  readonly #parameters: Set<string>;
  /** For each parameter, the recorded values that something read. */
  readonly seen = new Map<string, Set<string>>();

  constructor(trace: Trace, parameters: string[]) {
    this.#bindings = new Map(trace.bindings.map((binding) => [binding.id, binding]));
    this.#queries = new Map(trace.queries.map((query) => [query.id, query]));
    this.#parameters = new Set(parameters);
  }

  /** The slots of a request. The reads tell a real `$name` or `@N{…}` from text that looks so. */
  slots(template: JsonObject, sent: JsonObject | undefined, context: ExpressionContext): Slot[] {
    const names = namesIn(context);
    return [...leavesOf(template)].filter(([path]) => path.length > 0).flatMap(([path, typed]) => {
      const pieces = typeof typed === "string"
        ? tidy(parseTemplate(typed, names).map((segment) => this.#piece(segment, context)))
        : [constant(typed)];
      const [only] = pieces;
      // A variable that was set by hand may hold a whole list or object.
      const parts: [Slot["path"], SlotPiece[]][] = pieces.length === 1 && only?.kind === "constant"
        ? [...leavesOf(only.value, path)].map(([inner, value]) => [inner, [constant(value)]])
        : [[path, pieces]];
      return parts.map(([path, pieces]) => ({ path, pieces, sent: valueAt(sent, path) }));
    });
  }

  /** A query, preceded by a binding for each variable in it that is not a parameter. */
  query(typed: string, context: ExpressionContext): string {
    let query = "";
    let ownCode = "";
    for (const segment of splitQuery(withJqRoot(typed), namesIn(context))) {
      if (segment.kind === "selection") {
        query += referenceTo(this.#typedSelection(segment, context));
      }
      if (segment.kind !== "text") continue;
      query += segment.text;
      ownCode += `${segment.text} `;
    }
    const bindings = variablesIn(ownCode).flatMap((name) => {
      const isField = context.rule?.fields?.includes(name) && name !== "item" &&
        name !== "item_index";
      // A parameter of that name would hide the field.
      if (isField) return [`$item.${name} as $${name} | `];
      if (!Object.hasOwn(context.reads.variables, name)) return [];
      const piece = this.#variable(name, context);
      if (piece.kind === "selection") return [`${referenceTo(piece)} as $${name} | `];
      return piece.kind === "constant" ? [`(${stringifyJson(piece.value)}) as $${name} | `] : [];
    });
    return bindings.join("") + query;
  }

  selection(source: number, query: string, context: ExpressionContext): PlaySelection {
    return { kind: "selection", source, query: this.query(query, context) };
  }

  #piece(segment: Segment, context: ExpressionContext): SlotPiece {
    if (segment.kind === "text") return constant(segment.text);
    if (segment.kind === "selection") return this.#typedSelection(segment, context);
    const { name } = segment;
    if (!isOfItem(name, context)) return this.#variable(name, context);
    return name === "item_index"
      ? { kind: "item", path: [], counts: true }
      : { kind: "item", path: name === "item" ? [] : [name] };
  }

  /** Uses the query that ran in place of the typed one, which may have reached for the envelope. */
  #typedSelection(
    { source, query }: Segment & { kind: "selection" },
    context: ExpressionContext,
  ): PlaySelection {
    const read = context.reads.selections.find((one) =>
      one.response === Number(source) && one.typed === query
    );
    return this.selection(Number(source), read?.query ?? query, context);
  }

  #variable(name: string, { reads }: ExpressionContext): SlotPiece {
    const binding = this.#bindings.get(own(reads.variables, name)!)!;
    if (this.#parameters.has(name)) {
      this.seen.getOrInsert(name, new Set()).add(binding.value);
      return { kind: "parameter", name };
    }
    if (binding.query === null) return constant(parseArgumentJson(binding.value) as Json);
    const origin = this.#queries.get(binding.query)!;
    if (origin.transform) {
      throw compileError(
        `${name} was computed with TypeScript, which a step's arguments cannot run`,
        `save it with a jq query and repeat the call, or name it in --params`,
      );
    }
    return this.selection(origin.response, origin.query, origin);
  }
}

export function referenceTo({ source, query }: PlaySelection): string {
  return enclose(`@${source}{`, query, "}");
}

/** A list that was empty showed no fields, so there every name that is no variable is taken for one. */
function isOfItem(name: string, { reads, rule }: ExpressionContext): boolean {
  if (!rule?.forEach) return false;
  return rule.fields?.includes(name) ??
    (!Object.hasOwn(reads.variables, name) && /[a-z]/.test(name));
}

function namesIn(context: ExpressionContext): Names {
  const { variables, selections } = context.reads;
  return {
    hasVariable: (name) => Object.hasOwn(variables, name) || isOfItem(name, context),
    hasSource: (source) =>
      isResponseNumber(source) && selections.some(({ response }) => response === Number(source)),
  };
}
