/** Runs a Play's body in each output mode, in the sandbox, with fixtures in place of its steps. */
import type { OutputMode } from "../../../sdk/ts/messages.ts";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { clip, listOf, oneLine } from "../../base/text.ts";
import type { Run } from "../../engine/run_play.ts";
import type { Fixture } from "../../plays/format/fixture.ts";
import { isNeeded } from "../../plays/format/parameters.ts";
import type { ParameterType, Play, Step } from "../../plays/format/play.ts";
import { EXPRESSION } from "../../query/references.ts";
import { RecordedAnswers } from "../fixtures/recorded_answers.ts";
import { type FixtureRun, runAgainstFixture, scratchHome } from "../fixtures/run.ts";
import { error, type Violation, warning } from "./violation.ts";

const MODES: OutputMode[] = ["human", "summary", "json"];

const SAMPLES: Record<ParameterType, Json> = {
  string: "example",
  integer: 1,
  number: 1,
  boolean: false,
  json: {},
  path: "/",
  date: "today",
  datetime: "now",
  list: [],
};

/** `fixtures` is the Play's recording, or the payload that it declares for each step. */
export async function tryBody(home: Home, play: Play, fixtures: Fixture | Map<string, string>) {
  using scratch = await scratchHome(home);
  const found: (Violation & { mode: OutputMode })[] = [];
  // Only the body is on trial, and made-up values would break what the Play expects.
  const steps = play.steps.map((step) => ({ ...step, until: undefined, expect: undefined }));
  const unpolled = { ...play, expect: undefined, steps };
  for (const mode of MODES) {
    const run = fixtures instanceof Map
      ? withDeclared(unpolled, fixtures)
      : withRecording(unpolled, fixtures);
    const violation = await runAgainstFixture(scratch, run, mode)
      .then((done) => verdictOf(done, mode), notRun);
    if (violation) found.push({ ...violation, mode });
  }
  return [...Map.groupBy(found, ({ message }) => message).values()].map((alike) => {
    const { code, severity, message } = alike[0]!;
    const modes = listOf(alike.map(({ mode }) => mode), "and");
    return { code, severity, message: `in ${modes} mode, ${message}` };
  });
}

/** Each step has its answer whatever the others gave, and a fan-out has one item. */
function withDeclared(play: Play, bodies: Map<string, string>): FixtureRun {
  const steps = play.steps.map((step): Step => ({
    ...step,
    needs: [],
    forEach: step.forEach && { source: EXPRESSION, query: "[null]" },
    condition: undefined,
  }));
  const answer = ({ name }: Step) =>
    Promise.resolve({
      payload: bodies.get(name) ?? unanswered(name),
      http: { status: 200, headers: {} },
    });
  return { play: { ...play, steps }, values: samplesOf(play), answer };
}

/** Whether the requests are still the recorded ones is for `play test`, so the nearest answer will do. */
function withRecording(play: Play, fixture: Fixture): FixtureRun {
  const recorded = new RecordedAnswers(play, fixture);
  return {
    play,
    values: { ...samplesOf(play), ...recorded.values },
    clock: recorded.clock,
    answer: (step, scope) =>
      recorded.answer(step, scope).catch(() => recorded.nearest(step) ?? unanswered(step.name)),
  };
}

function unanswered(name: string): never {
  throw new RoteError("step_failed", `no fixture answers ${name}`);
}

function samplesOf({ parameters }: Play): JsonObject {
  const samples = parameters.filter(isNeeded)
    .map(({ name, type, example, choices }) => [name, example ?? choices?.[0] ?? SAMPLES[type]]);
  return Object.fromEntries(samples);
}

function verdictOf({ steps, output, error: failure }: Run, mode: OutputMode) {
  const gap = Object.values(steps).find(({ status }) => status === "failed");
  if (gap) return incomplete(gap.message!);
  // A body may well say that the run failed, if that is what its fixtures show.
  if (failure && output?.status !== "failed") {
    return error("PRESENTATION_FAILED", clip(oneLine(failure.message), 400));
  }
  const isSilent = mode === "json" ? output?.result === undefined : output?.[mode] === "";
  return isSilent ? warning("PRESENTATION_SILENT", "the body prints nothing") : undefined;
}

function notRun(fault: unknown): Violation {
  if (fault instanceof RoteError) return incomplete(fault.message);
  throw fault;
}

function incomplete(reason: string): Violation {
  return warning("PRESENTATION_FIXTURE_INCOMPLETE", `the body is unchecked: ${oneLine(reason)}`);
}
