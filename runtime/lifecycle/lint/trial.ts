/** Runs a Play's body in each output mode, in the sandbox, with fixtures in place of its steps. */
import type { OutputMode } from "../../../sdk/ts/messages.ts";
import { RoteError } from "../../base/errors.ts";
import { Home } from "../../base/home.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { clip, listOf, oneLine } from "../../base/text.ts";
import { type Run, runPlay } from "../../engine/run_play.ts";
import type { ReadySteps, StepKinds } from "../../engine/step_kind.ts";
import { Gateway } from "../../actions/call/gateway.ts";
import { isNeeded } from "../../plays/format/parameters.ts";
import type { ParameterType, Play } from "../../plays/format/play.ts";
import type { StandIn } from "./stand_ins.ts";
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

/** The runs take place in a home that is thrown away, so that none of them counts for a release. */
export async function tryBody(standIn: StandIn): Promise<Violation[]> {
  using cleanUp = new DisposableStack();
  const home = new Home(Deno.makeTempDirSync({ prefix: "rote-lint-" }));
  cleanUp.defer(() => Deno.removeSync(home.root, { recursive: true }));
  cleanUp.defer(() => home.close());
  const found: (Violation & { mode: OutputMode })[] = [];
  for (const mode of MODES) {
    const violation = await runIn(home, standIn, mode).then((run) => verdictOf(run, mode), notRun);
    if (violation) found.push({ ...violation, mode });
  }
  return [...Map.groupBy(found, ({ message }) => message).values()].map((alike) => {
    const { code, severity, message } = alike[0]!;
    const modes = listOf(alike.map(({ mode }) => mode), "and");
    return { code, severity, message: `in ${modes} mode, ${message}` };
  });
}

async function runIn(home: Home, standIn: StandIn, mode: OutputMode): Promise<Run> {
  const ignore = () => {};
  const steps = standIn.play.steps.map((step) => ({ ...step, retry: undefined, until: undefined }));
  const play = {
    ...standIn.play,
    steps,
    manifest: undefined,
    permissions: undefined,
    package: undefined,
  };
  await using gateway = await Gateway.open(home, { warn: ignore });
  const values = { ...samplesOf(play), ...standIn.values };
  const request = { values, mode, clock: standIn.clock, onLog: ignore, approve: () => true };
  return await runPlay({ play, gateway, warn: ignore }, kindsOf(standIn), request);
}

function kindsOf(standIn: StandIn): StepKinds {
  const answer = standIn.begin();
  const ready: ReadySteps = {
    effects: [],
    bindings: [],
    checkCredentials() {},
    writeOf: () => undefined,
    rehearse: ({ name }) => Promise.resolve(name),
    async execute({ name }, { scope, save }) {
      const step = standIn.play.steps.find((one) => one.name === name)!;
      return save({ kind: "assumed" }, await answer(step, scope));
    },
  };
  const load = () => Promise.resolve(() => Promise.resolve(ready));
  return {
    adapter: load,
    "adapter.auth.ensure": load,
    "process.exec": load,
    browser: load,
    agent: load,
  };
}

function samplesOf({ parameters }: Play): JsonObject {
  return Object.fromEntries(
    parameters.filter(isNeeded).map(({ name, type, example, choices }) => [
      name,
      example ?? choices?.[0] ?? SAMPLES[type],
    ]),
  );
}

function verdictOf(
  { steps, output, error: failure }: Run,
  mode: OutputMode,
): Violation | undefined {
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
