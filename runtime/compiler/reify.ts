import { asText, type Json, type JsonObject, parseArgumentJson, typeOf } from "../base/json.ts";
import { didYouMean } from "../base/nearest.ts";
import { clip, listOf } from "../base/text.ts";
import { convert } from "../plays/parameters.ts";
import type { ItemType, PlayParameter } from "../plays/play.ts";
import { edgesOf } from "../query/edges.ts";
import { EXPRESSION, type Names } from "../query/references.ts";
import { enclose, isStream } from "../query/syntax.ts";
import type { Transform } from "../query/transform.ts";
import { isResponseNumber } from "../workspace/scope.ts";
import type { ArgumentSummary, CallRecord, OperationSnapshot, Trace } from "../workspace/trace.ts";
import { type Decisions, refusal } from "./decisions.ts";
import { Expressions } from "./expressions.ts";
import type { Filtered } from "./filter.ts";

/** A call in the terms of a Play, except that it still names responses by number. */
export interface ReifiedCall {
  id: number;
  write: boolean;
  fingerprint: string;
  operation: OperationSnapshot;
  arguments: JsonObject;
  paging: CallRecord["paging"];
}

export interface Reified {
  parameters: PlayParameter[];
  calls: ReifiedCall[];
  result: { response: number; query: string; transform?: Transform };
  /** What the references in the arguments and the result can name. */
  names: Names;
}

/** Turns the chosen variables into typed parameters, whose defaults are the recorded values. */
export function reify(filtered: Filtered, trace: Trace, { params }: Decisions): Reified {
  const expressions = new Expressions(trace, params);
  const calls = filtered.calls.map((call): ReifiedCall => ({
    id: call.id,
    write: call.write,
    paging: call.paging,
    fingerprint: call.fingerprint,
    operation: trace.operations
      .find(({ adapter, operation }) => adapter === call.adapter && operation === call.operation)!,
    arguments: expressions.template(call.template, call.reads) as JsonObject,
  }));
  const { response, query: typed, reads, outputs, transform } = filtered.result;
  const query = expressions.query(typed, reads);
  // A query that gave one value this time may give three the next, and the result keeps its shape.
  const isList = outputs !== 1 || isStream(typed);
  const result = { response, query: isList ? enclose("[", query, "]") : query, transform };
  const names: Names = {
    hasVariable: (name) => params.includes(name),
    hasSource: (source) => source === EXPRESSION || isResponseNumber(source),
  };
  const parameters = params.map((name) => {
    const value = recordedValue(name, expressions.seen.get(name), trace);
    return parameterOf(name, value, usesOf(name, { calls, result, names }));
  });
  return { parameters, calls, result, names };
}

/** The result as a reference, so that it can be searched like an argument. */
export function resultReference({ response, query }: Reified["result"]): string {
  return enclose(`@${response}{`, query, "}");
}

function recordedValue(name: string, seen: Set<string> | undefined, trace: Trace): Json {
  const variables = new Set(trace.bindings.map((binding) => binding.name));
  if (!variables.has(name)) {
    throw refusal(
      `workspace ${trace.workspace} has no variable ${name}${didYouMean(name, variables)}`,
      `run rote set ${name}=VALUE, and write "$${name}" in the arguments of the calls`,
    );
  }
  const values = [...seen ?? []];
  if (values.length === 0) throw unusedParameter(name);
  if (values.length === 1) return parseArgumentJson(values[0]!);
  throw refusal(
    `${name} was used with different values: ${clip(listOf(values, "and"), 200)}`,
    "rote ls shows the calls; rote skip @N drops those that are not part of the method",
  );
}

export function unusedParameter(name: string): Error {
  return refusal(
    `nothing in the Play would use the parameter ${name}`,
    `leave it out of --params, or repeat the call with "$${name}" in its arguments`,
  );
}

interface Uses {
  /** The contract's word on each argument that the parameter fills by itself. */
  whole: ArgumentSummary[];
  /** Whether it also stands within text, a nested value or a query, where no contract gives it a type. */
  elsewhere: boolean;
}

function usesOf(name: string, { calls, result, names }: Omit<Reified, "parameters">): Uses {
  const whole: ArgumentSummary[] = [];
  const others: Json[] = [resultReference(result)];
  for (const call of calls) {
    for (const [key, value] of Object.entries(call.arguments)) {
      const argument = call.operation.arguments.find((one) => one.key === key);
      if (argument && value === `$${name}`) whole.push(argument);
      else others.push(value);
    }
  }
  const { variables, queryVariables } = edgesOf(others, names);
  return { whole, elsewhere: variables.has(name) || queryVariables.has(name) };
}

function parameterOf(name: string, recorded: Json, { whole, elsewhere }: Uses): PlayParameter {
  const declared = new Set(whole.flatMap(({ types }) => types.length > 0 ? types : ["any"]));
  declared.delete("null");
  const [only] = declared.size === 1 && !elsewhere ? declared : [];
  const fromContract = ["string", "integer", "number", "boolean"].includes(only ?? "") &&
    convert(recorded, only as ItemType) !== undefined;
  const type = fromContract ? only as ItemType : typeFor(recorded);
  const value = type === "json" ? recorded : convert(recorded, type)!;
  const lists = whole.flatMap(({ choices }) => choices ? [choices.map((one) => asText(one))] : []);
  const choices = lists[0]?.filter((one) => lists.every((list) => list.includes(one)))
    .flatMap((one) => one === "null" ? [] : convert(one, type) ?? []);
  return {
    name,
    type,
    required: false,
    default: value,
    description: whole.find(({ description }) => description)?.description ?? "",
    choices: choices?.some((one) => asText(one) === asText(value)) ? choices : undefined,
  };
}

function typeFor(value: Json): ItemType {
  const type = typeOf(value);
  if (type === "number") return convert(value, "integer") === undefined ? "number" : "integer";
  return type === "string" || type === "boolean" ? type : "json";
}
