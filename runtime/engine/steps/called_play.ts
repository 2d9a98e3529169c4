/** A step that calls another Play, whose steps join the graph under its path. */
import { RoteError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { bindParameters, isScriptPlay, positionalsOf } from "../../plays/format/parameters.ts";
import type { PlayStep } from "../../plays/format/play.ts";
import { resolveStepArguments } from "./arguments.ts";
import { Body } from "../bodies/body.ts";
import { type Expansion, HeldBack, type NodeSuccess, PlayScope } from "../play_scope.ts";
import { offeredBy } from "../inputs.ts";
import { reportsIn, resultPayload, stepError } from "../runs/step_reports.ts";
import type { StepScope } from "../step_kind.ts";

export async function enterPlay(
  caller: PlayScope,
  { step, path, scope }: { step: PlayStep; path: string; scope: StepScope },
): Promise<{ frame: PlayScope; expansion: Expansion }> {
  const prepared = caller.prepared.called.get(step.name)!;
  const { play, gateway } = prepared.setting;
  const given = await resolveStepArguments(step.arguments, caller.play, scope);
  const origin = { folder: caller.run.folder, now: caller.run.record.clock };
  const parameters = bindParameters(play, given, origin);
  const positionals = positionalsOf(play, { given, bound: parameters });
  const shown = stringifyJson(gateway.vault.redactor.value(parameters));
  const list = caller.stepContext(path).save({ kind: "parameters" }, shown);
  const offered = caller.play.package
    ? caller.inputs.offered
    : offeredBy(play, { given, parameters, words: [] });
  const inputs = { prefix: path, parameters, positionals, offered };
  const frame = new PlayScope(prepared, caller.run, inputs);
  const stop = await frame.stopAtStart();
  if (stop) throw stop;
  return { frame, expansion: { list, startedAt: Date.now() } };
}

export async function leavePlay(frame: PlayScope, { startedAt }: Expansion): Promise<NodeSuccess> {
  await frame.release();
  const failure = stepError(frame);
  if (failure) throw failure;
  const isCutShort = frame.play.steps.some(({ name }) => frame.node(name).status === "blocked");
  if (isCutShort || (frame.run.isStopped && isScriptPlay(frame.play))) throw new HeldBack();
  const done = await Body.runOnce(frame);
  if (done.error) throw done.error;
  const duration = Date.now() - startedAt;
  if (done.wasWithheld) return { duration, withheld: `${frame.play.name} writes` };
  const reports = reportsIn(frame);
  const payload = resultPayload(frame, done.output);
  if (done.output?.status === "failed") {
    throw new RoteError("step_failed", `${frame.play.name} says that it failed`);
  }
  const response = frame.stepContext(frame.prefix).save({ kind: "result" }, payload);
  const warning = reports.find(([, { degraded }]) => degraded)?.[1].degraded ??
    (done.output?.status === "partial" ? `${frame.play.name} did a part of its work` : undefined);
  return warning === undefined ? { duration, response } : { duration, response, warning };
}
