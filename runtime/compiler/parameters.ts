/** The parameters of the Play that is being compiled, with the values that they had in the recording. */
import { asText, type Json, parseArgumentJson, typeOf } from "../base/json.ts";
import { didYouMean } from "../base/nearest.ts";
import { claimName, clip, listOf, wordsOf } from "../base/text.ts";
import type { ItemType } from "../plays/format/play.ts";
import { isVariableName } from "../query/references.ts";
import { compileError, type Decisions, type Recording } from "./decisions.ts";
import type { Expressions } from "./expressions.ts";

const TAKEN = ["item", "item_index", "ENV", "__loc__"];

export interface CompiledParameter {
  name: string;
  recorded: Json;
  /** How it came to be one: by `--params`, by `--param`, or because it must not freeze. */
  from: "variable" | "literal" | "compiler";
  /** Where no contract decides it. */
  type?: ItemType;
  default?: Json;
  description?: string;
  /** A stage was given it. It is left out if nothing uses it. */
  isInput?: boolean;
  /** Processes ran in it. */
  isFolder?: boolean;
  secret?: true;
  /** Set if its recorded value must not be its default. Says how to build one. */
  advice?: string;
}

export class ParameterSet {
  readonly all: CompiledParameter[];

  constructor({ params, param }: Decisions, recording: Recording, expressions: Expressions) {
    const clash = Object.keys(param).find((name) =>
      !isVariableName(name) || TAKEN.includes(name) || params.includes(name)
    );
    if (clash !== undefined) {
      const hint = "use letters, digits and _, and each name once";
      throw compileError(`--param cannot use the name ${clash}`, hint);
    }
    const empty = Object.keys(param).find((name) => param[name] === "");
    if (empty) {
      const hint = `write ${empty}=VALUE as it was recorded`;
      throw compileError(`--param ${empty} has no value to look for`, hint);
    }
    this.all = [
      ...params.map((name): CompiledParameter => ({
        name,
        recorded: recordedValue(name, recording, expressions),
        from: "variable",
        ...inputVariables(recording).includes(name) &&
          { isInput: true, advice: "the stage gives it" },
      })),
      ...Object.entries(param).map(([name, recorded]): CompiledParameter => ({
        name,
        recorded,
        from: "literal",
      })),
    ];
  }

  named(name: string): CompiledParameter {
    return this.all.find((one) => one.name === name)!;
  }

  /** Those whose value was this one. */
  withValue(value: Json): CompiledParameter[] {
    return this.all.filter(({ recorded, from }) =>
      from !== "compiler" && asText(recorded) === asText(value)
    );
  }

  /** Those that stand for a literal wherever it occurs, the longest first. */
  literals(): CompiledParameter[] {
    return this.all
      .filter(({ from, isFolder, recorded }) =>
        from === "literal" || (isFolder && recorded !== "/")
      )
      .sort((a, b) => asText(b.recorded).length - asText(a.recorded).length);
  }

  /** One of the compiler's own. The same value gets the same parameter. */
  add(wanted: string, details: Omit<CompiledParameter, "name" | "from">): CompiledParameter {
    const known = this.all.find(({ from, recorded }) =>
      from === "compiler" && asText(recorded) === asText(details.recorded)
    );
    if (known) return known;
    const base = wordsOf(wanted).join("_").replace(/\W/g, "").replace(/^(?![a-z])/, "value");
    const name = claimName(base, new Set([...TAKEN, ...this.all.map((one) => one.name)]));
    this.all.push({ ...details, name, from: "compiler" });
    return this.all.at(-1)!;
  }
}

export function inputVariables({ bindings }: Recording): string[] {
  const inputs = bindings.filter(({ input }) => input).map(({ name }) => name);
  return inputs.filter((name) => !TAKEN.includes(name));
}

export function unusedParameter({ name, from, recorded }: CompiledParameter): Error {
  const value = clip(asText(recorded), 60);
  const hint = from === "variable"
    ? `leave it out of --params, or repeat the call with "$${name}" in its arguments`
    : `no step has ${value} as a value or a whole word; rote ls shows what was sent`;
  return compileError(`nothing in the Play would use the parameter ${name}`, hint);
}

export function typeFor(value: Json): ItemType {
  const type = typeOf(value);
  if (type === "number") return /^-?\d+$/.test(asText(value)) ? "integer" : "number";
  return type === "string" || type === "boolean" ? type : "json";
}

function recordedValue(name: string, recording: Recording, { seen }: Expressions): Json {
  const { bindings, workspace } = recording;
  const last = bindings.findLast((binding) => binding.name === name);
  if (!last) {
    const meant = didYouMean(name, bindings.map((one) => one.name));
    const hint = `--param ${name}=VALUE makes a parameter of a literal`;
    throw compileError(`workspace ${workspace} has no variable ${name}${meant}`, hint);
  }
  const values = [...seen.get(name) ?? [last.value]];
  if (values.length === 1) return parseArgumentJson(values[0]!);
  throw compileError(
    `${name} was used with different values: ${clip(listOf(values, "and"), 200)}`,
    "rote ls shows the calls; rote skip @N drops those that are not part of the method",
  );
}
