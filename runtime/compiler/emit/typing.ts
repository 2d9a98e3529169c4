/** Gives each parameter that the Play uses its type, choices and description, from the contract where that has them. */
import { asText } from "../../base/json.ts";
import { convert } from "../../plays/format/parameters.ts";
import type { ItemType, PlayParameter } from "../../plays/format/play.ts";
import { variablesIn } from "../../query/syntax.ts";
import type { ArgumentSummary } from "../../workspace/trace.ts";
import type { PlaySelection, RecordedAction } from "../normalize/actions.ts";
import { type CompiledParameter, typeFor, unusedParameter } from "../parameters.ts";

export type TypedParameter = PlayParameter & Pick<CompiledParameter, "recorded" | "advice">;

export function typeParameters(
  all: CompiledParameter[],
  steps: RecordedAction[],
  others: PlaySelection[],
): TypedParameter[] {
  const waits = steps.flatMap(({ until }) => until ?? []);
  const queries = [...others, ...steps.flatMap(queriesOf), ...waits];
  const inQueries = new Set(queries.flatMap(({ query }) => variablesIn(query)));
  return all.flatMap((parameter) => {
    const { name } = parameter;
    const whole: ArgumentSummary[] = [];
    let elsewhere = inQueries.has(name);
    for (const { slots, operation } of steps) {
      for (const { path, pieces } of slots) {
        if (!pieces.some((piece) => piece.kind === "parameter" && piece.name === name)) continue;
        const argument = pieces.length === 1 && path.length === 1 &&
          operation?.arguments.find(({ key }) => key === path[0]);
        if (argument) whole.push(argument);
        else elsewhere = true;
      }
    }
    const isUnused = whole.length === 0 && !elsewhere;
    if (isUnused && parameter.from === "literal") throw unusedParameter(parameter);
    return isUnused ? [] : typed(parameter, { whole, elsewhere });
  });
}

function queriesOf(
  { slots, forEach, condition, expectations = [], ask }: RecordedAction,
): PlaySelection[] {
  const pieces = [...slots.flatMap(({ pieces }) => pieces), ...ask?.data.flat() ?? []];
  return [
    ...pieces.filter((one) => one.kind === "selection"),
    forEach ?? [],
    condition ?? [],
    expectations.map(({ that }) => that),
  ].flat();
}

function typed(
  parameter: CompiledParameter,
  { whole, elsewhere }: { whole: ArgumentSummary[]; elsewhere: boolean },
): TypedParameter {
  const { name, recorded, advice, from } = parameter;
  const declared = new Set(whole.flatMap(({ types }) => types.length > 0 ? types : ["any"]));
  declared.delete("null");
  // A variable that a query reads keeps the type that the query was written for.
  const [only] = declared.size === 1 && (!elsewhere || from !== "variable") ? declared : [];
  const fromContract = ["string", "integer", "number", "boolean"].includes(only ?? "") &&
    convert(recorded, only as ItemType) !== undefined;
  const type = parameter.type ?? (fromContract ? only as ItemType : typeFor(recorded));
  const value = type === "json" || parameter.type ? recorded : convert(recorded, type)!;
  const lists = whole.flatMap(({ choices }) => choices ? [choices.map((one) => asText(one))] : []);
  const choices = lists[0]?.filter((one) => lists.every((list) => list.includes(one)))
    .flatMap((one) => one === "null" ? [] : convert(one, type) ?? []);
  return {
    name,
    type,
    recorded: value,
    advice,
    secret: parameter.secret,
    required: advice !== undefined && !parameter.isOptional,
    default: advice === undefined && !parameter.isOptional ? parameter.default ?? value : undefined,
    description: parameter.description ??
      whole.find(({ description }) => description)?.description ?? "",
    choices: choices?.some((one) => asText(one) === asText(value)) ? choices : undefined,
  };
}
