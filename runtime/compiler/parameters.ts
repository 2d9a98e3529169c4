/** The parameters of the Play that is being compiled, with the values that they had in one recording. */
import { asText, type Json, parseArgumentJson, typeOf } from "../base/json.ts";
import { didYouMean } from "../base/nearest.ts";
import { claimName, clip, listOf, wordsOf } from "../base/text.ts";
import type { ItemType } from "../plays/format/play.ts";
import { isVariableName } from "../query/references.ts";
import type { VariableBinding } from "../workspace/trace.ts";
import { compileError, type Decisions, type Recording } from "./decisions.ts";
import type { Expressions } from "./expressions.ts";
import { isUnlikelyCoincidence } from "./normalize/value_index.ts";

const TAKEN = ["item", "item_index", "ENV", "__loc__", "http"];

export interface CompiledParameter {
  name: string;
  recorded: Json;
  /** How it came to be one: as a variable, by `--param`, or because it must not freeze. */
  from: "variable" | "literal" | "compiler";
  /** Where no contract decides it. */
  type?: ItemType;
  default?: Json;
  description?: string;
  /** A stage was given it. It is left out if nothing uses it. */
  isInput?: boolean;
  /** Processes ran in it. */
  isFolder?: boolean;
  /** Some demonstration did without it. */
  isOptional?: boolean;
  secret?: true;
  /** Set if its recorded value must not be its default. Says how to build one. */
  advice?: string;
}

/** The variables and the literals of one recording that are parameters. */
export interface Lifted extends Pick<Decisions, "params" | "param"> {
  /** Those of `params` that nobody named. */
  byDefault: string[];
}

export class ParameterSet {
  readonly all: CompiledParameter[];
  /** The values of the parameters that only another recording declares. */
  readonly #supplied = new Map<string, Json | undefined>();

  constructor(
    { params, param, byDefault }: Lifted,
    recording: Recording,
    expressions: Expressions,
  ) {
    const inputs = inputVariables(recording);
    this.all = [
      ...params.filter((name) => !Object.hasOwn(param, name)).map((name): CompiledParameter => ({
        name,
        recorded: recordedValue(name, recording, expressions),
        from: "variable",
        advice: inputs.includes(name)
          ? "the stage gives it"
          : byDefault.includes(name)
          ? adviceOn(name, recording)
          : undefined,
        isInput: inputs.includes(name),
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

  valueOf(name: string): Json | undefined {
    return this.#supplied.has(name) ? this.#supplied.get(name) : this.named(name)?.recorded;
  }

  supply(name: string, value: Json | undefined): void {
    this.#supplied.set(name, value);
  }

  /** Whether the recording is known to have done without it. */
  lacks(name: string): boolean {
    return this.#supplied.has(name) && this.#supplied.get(name) === undefined;
  }

  /** Those that the author gave: variables, and literals that were named. */
  given(): CompiledParameter[] {
    return this.all.filter(({ from }) => from !== "compiler");
  }

  /** Those of them whose value was this one. */
  withValue(value: Json): CompiledParameter[] {
    return this.given().filter(({ recorded }) => asText(recorded) === asText(value));
  }

  /** One of the compiler's own. The same value gets the same parameter, unless it `isNew`. */
  add(
    wanted: string,
    details: Omit<CompiledParameter, "name" | "from">,
    { isNew = false } = {},
  ): CompiledParameter {
    const known = !isNew &&
      this.all.find(({ from, recorded }) =>
        from === "compiler" && asText(recorded) === asText(details.recorded)
      );
    if (known) return known;
    const base = wordsOf(wanted).join("_").replace(/\W/g, "").replace(/^(?![a-z])/, "value");
    const name = claimName(base, new Set([...TAKEN, ...this.all.map((one) => one.name)]));
    this.all.push({ ...details, name, from: "compiler" });
    return this.all.at(-1)!;
  }

  /** Takes on those that only another recording has, since a step of the Play may be from that one. */
  adopt(other: ParameterSet): void {
    this.all.push(...other.all.filter(({ name }) => !this.named(name)));
  }
}

/**
 * What each recording lifts. Unless `--params` chooses, that is every variable of the first which was
 * set by hand to one value, and was not pasted from a response.
 */
export function liftedIn(recordings: Recording[], { params, param }: Decisions): Lifted[] {
  const [first] = recordings as [Recording];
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
  const byDefault = params.length > 0 ? [] : [...Map.groupBy(first.bindings, ({ name }) => name)]
    .filter(([name, all]) =>
      !Object.hasOwn(first.replayed?.values ?? {}, name) &&
      all.every((one) => one.query === null && one.value === all[0]!.value) &&
      !isPasted(all[0]!, first)
    )
    .map(([name]) => name);
  const variables = [...new Set([...params, ...byDefault, ...inputVariables(first)])].filter((
    name,
  ) => !Object.hasOwn(param, name));
  const has = ({ bindings }: Recording, name: string) => bindings.some((one) => one.name === name);
  const isVariable = (name: string) =>
    first.bindings.some((one) =>
      one.name === name && one.query === null &&
      asText(parseArgumentJson(one.value)) === param[name]
    );
  return recordings.map((recording) =>
    recording === first
      ? { params: [...variables, ...Object.keys(param).filter(isVariable)], param, byDefault }
      : {
        params: [...variables, ...Object.keys(param)].filter((name) => has(recording, name)),
        param: {},
        byDefault,
      }
  );
}

export function inputVariables({ bindings }: Recording): string[] {
  const inputs = bindings.filter(({ input }) => input).map(({ name }) => name);
  return inputs.filter((name) => !TAKEN.includes(name));
}

export function unusedParameter({ name, recorded }: CompiledParameter): Error {
  const hint = `no step has ${
    clip(asText(recorded), 60)
  } as a value or a whole word; rote ls shows what was sent`;
  return compileError(`nothing in the Play would use the parameter ${name}`, hint);
}

export function typeFor(value: Json): ItemType {
  const type = typeOf(value);
  if (type === "number") return /^-?\d+$/.test(asText(value)) ? "integer" : "number";
  return type === "string" || type === "boolean" ? type : "json";
}

/** The responses that there were when it was set. */
function seenBefore({ after }: VariableBinding, { payloads }: Recording): string[] {
  return [...payloads].filter(([id]) => id <= (after ?? 0)).map(([, payload]) => payload);
}

/** `rote set order=ord_77zz91`, after a response that had that id, is no input. */
function isPasted(binding: VariableBinding, recording: Recording): boolean {
  const text = asText(parseArgumentJson(binding.value));
  return /\d/.test(text) && !/\s/.test(text) && isUnlikelyCoincidence(text) &&
    seenBefore(binding, recording).some((payload) => payload.includes(text));
}

/** A figure or a text that was set after the work had begun may have been worked out from it. */
function adviceOn(name: string, recording: Recording): string | undefined {
  const binding = recording.bindings.findLast((one) => one.name === name)!;
  const isWorkedOut = binding.query === null && /\d|\S\s+\S+\s+\S/.test(binding.value) &&
    seenBefore(binding, recording).length > 0;
  return isWorkedOut
    ? `it was set after @${binding.after}, and may have been worked out from the answers`
    : undefined;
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
