/** Finds the places in a Play's answers that its body must not touch. */
import type { PresentationInput } from "../../../sdk/ts/messages.ts";
import type { Trap } from "../../../sdk/ts/traps.ts";
import { CodeReads } from "../../answers/code_reads.ts";
import { mismatchesIn, type MismatchOptions } from "../../answers/mismatches.ts";
import type { AbstractValues } from "../../answers/reads.ts";
import { type Expected, expectedOfList } from "../../answers/shape.ts";
import type { Json } from "../../base/json.ts";
import type { Play } from "../../plays/format/play.ts";
import type { CheckedStep, Expectations } from "./expectations.ts";
import { mismatchText } from "./messages.ts";
import { StepReads } from "./step_reads.ts";

export class BodyTraps {
  readonly #play: Play;
  readonly #code: string;
  readonly #expectations: Expectations;
  #reads: CodeReads | undefined;

  constructor(play: Play, code: string, expectations: Expectations) {
    this.#play = play;
    this.#code = code;
    this.#expectations = expectations;
  }

  /** Does the part that needs no answer, so that it can be done while the first call is under way. */
  prepare(): void {
    const [first] = this.#expectations.calls.values();
    if (!first || !/\bbody\b/.test(this.#code)) return;
    (this.#reads ??= new CodeReads(this.#code)).of(first.name, {});
  }

  /** The traps in each step's body, by the step's name. */
  inSteps({ steps }: PresentationInput): Record<string, Trap[]> {
    if (!/\bbody\b/.test(this.#code)) return {};
    return Object.fromEntries([...this.#expectations.calls].map(([name, step]) => {
      const { output } = steps[name]!.outcome;
      if (!("body" in output)) return [name, []];
      // Null stands for an error that was an answer, and is no change of shape.
      const mayBeError = step.kind === "adapter" && step.okStatus !== undefined;
      if (
        mayBeError && (step.forEach ? (output.body as Json[]).includes(null) : output.body === null)
      ) return [name, []];
      const terms = { expected: this.#expectations.ofBody(step), answersAt: step.forEach ? 1 : 0 };
      return [name, this.#find(step, output.body, terms)];
    }));
  }

  /** The traps in a query's result, if that is a piece of an answer or a list of such pieces. */
  inResult(name: string, query: string, result: Json): Trap[] {
    const step = this.#expectations.calls.get(name);
    if (!step || typeof result !== "object") return [];
    const all = new StepReads(this.#play);
    const expectedOf = ([origin, ...others]: AbstractValues): Expected => {
      if (others.length > 0) return {};
      if (origin?.kind === "list") return expectedOfList(expectedOf(origin.items));
      return origin?.kind === "answer" ? this.#expectations.at(origin.reads, all) : {};
    };
    return this.#find(step, result, { expected: expectedOf(all.query(name, query)) })
      .filter(({ path }) => path.some((key) => typeof key === "string"));
  }

  #find(
    step: CheckedStep,
    value: Json,
    { expected, ...terms }: MismatchOptions & { expected: Expected },
  ): Trap[] {
    const reads = (this.#reads ??= new CodeReads(this.#code)).of(step.name, expected);
    const stopsCopies = this.#reads.makesCopies;
    return [...mismatchesIn(value, { reads, expected }, { ...terms, isCode: true })]
      .map((one) => ({ path: one.path, message: mismatchText(step, one), stopsCopies }));
  }
}
