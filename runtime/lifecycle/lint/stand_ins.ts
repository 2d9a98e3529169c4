/** Steps that do no work, and answer from fixtures. */
import { RoteError } from "../../base/errors.ts";
import { asText, canonicalJson, type Json, type JsonObject, mapScalars } from "../../base/json.ts";
import type { StepScope } from "../../engine/step_kind.ts";
import { resolveStepArguments } from "../../engine/steps/arguments.ts";
import { callOfPlay, type Fixture } from "../../plays/format/fixture.ts";
import type { Play, Step } from "../../plays/format/play.ts";
import { substitute } from "../../query/evaluate.ts";
import { EXPRESSION } from "../../query/references.ts";

export interface StandIn {
  play: Play;
  values: JsonObject;
  /** The time at which its answers were true, if that is known. */
  clock?: Date;
  /** Gives what answers the steps of one run, each with JSON text. */
  begin(): (step: Step, scope: StepScope) => Promise<string>;
}

/** Each step has its answer whatever the others gave, and a fan-out has one item. */
export function fromDeclared(play: Play, bodies: Map<string, string>): StandIn {
  const steps = play.steps.map((step): Step => ({
    ...asCall(step),
    needs: [],
    forEach: step.forEach && { source: EXPRESSION, query: "[null]" },
    condition: undefined,
  }));
  const answer = ({ name }: Step) => Promise.resolve(bodies.get(name) ?? unanswered(name));
  return { play: { ...play, steps }, values: {}, begin: () => answer };
}

/** Whether the requests are still the recorded ones is for `play test`, so the nearest will do. */
export function fromRecording(play: Play, fixture: Fixture): StandIn {
  const { parameters, exchanges } = fixture;
  const declared = Object.entries(parameters)
    .filter(([name]) => play.parameters.some((one) => one.name === name));
  function begin(): ReturnType<StandIn["begin"]> {
    const unused = new Set(exchanges);
    return async (step, scope) => {
      if (step.kind === "browser") {
        const own = exchanges.filter((one) => one.step === step.name);
        return (own.find((one) => unused.delete(one)) ?? own[0] ?? unanswered(step.name)).payload;
      }
      if (step.kind !== "adapter" && step.kind !== "process.exec") return "null";
      const sent = step.kind === "adapter"
        ? await resolveStepArguments(step.arguments, play, scope)
        : await substitute(step.argv, scope);
      const operation = step.kind === "adapter" ? step.operation : undefined;
      const alike = [...unused].filter(({ request }) => request.operation === operation);
      const named = alike.filter((one) => "step" in one && one.step === step.name);
      const akin = named.length > 0 ? named : alike;
      const same = akin.filter(({ request }) => isSame(request.arguments ?? request.argv, sent));
      const exchange = (step.until ? same.at(-1) : same[0]) ?? akin[0] ?? unanswered(step.name);
      unused.delete(exchange);
      return exchange.payload;
    };
  }
  const clock = "clock" in fixture ? new Date(String(fixture.clock)) : undefined;
  const steps = play.steps.map(asCall);
  return { play: { ...play, steps }, values: Object.fromEntries(declared), clock, begin };
}

/** A fixture has the result of a called Play, and nothing for that Play's own steps. */
function asCall(step: Step): Step {
  return step.kind === "play" ? { ...step, ...callOfPlay(step.play), kind: "adapter" } : step;
}

function isSame(a: Json = null, b: Json): boolean {
  const [first, second] = [a, b].map((value) => mapScalars(value, (scalar) => asText(scalar)));
  return canonicalJson(first) === canonicalJson(second);
}

function unanswered(name: string): never {
  throw new RoteError("step_failed", `no fixture answers ${name}`);
}
