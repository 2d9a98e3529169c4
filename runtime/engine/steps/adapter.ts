/** The step that calls an operation of an adapter. */
import { OWN_CREDENTIAL, WHOLE_BODY } from "../../adapters/argument_names.ts";
import { RoteError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import type { CallTarget } from "../../actions/call/target.ts";
import type { CallRequest } from "../../actions/call/checked_call.ts";
import { typedPaths } from "../../actions/call/workspace_call.ts";
import type { AdapterStep, Play } from "../../plays/format/play.ts";
import { AdapterAccess } from "../adapter_access.ts";
import { resolveStepArguments } from "./arguments.ts";
import type { ReadySteps, RunSetting, StepScope } from "../step_kind.ts";

export async function adapterSteps(
  steps: AdapterStep[],
  setting: RunSetting,
): Promise<ReadySteps<AdapterStep>> {
  const { play } = setting;
  const access = new AdapterAccess(setting);
  const distinct = new Map(steps.map((step) => [labelOf(step), step]));
  const targets = await access.verify([...distinct.values()]);
  const byLabel = new Map([...distinct.keys()].map((label, at) => [label, targets[at]!]));
  const targetOf = (step: AdapterStep) => byLabel.get(labelOf(step))!;
  for (const step of steps) checkArgumentNames(step, targetOf(step));
  const polled = steps.find((step) => step.until && !targetOf(step).operation.readOnly);
  if (polled) {
    const message = `steps.${polled.name}.until would repeat ${labelOf(polled)}, which writes`;
    const hint =
      `if it only reads: rote adapter set ${polled.adapter} read_only ${polled.operation}`;
    throw new RoteError("invalid_play", message, { hint });
  }
  const usingVault = steps.filter((step) => !Object.hasOwn(step.arguments, OWN_CREDENTIAL));
  return {
    ...access.needsOf(targets),
    checkCredentials: access.needsOf(usingVault.map(targetOf)).checkCredentials,
    async checkFiles(parameters) {
      if (!play.parameters.some(({ type }) => type === "path")) return;
      const { requireUploads } = await import("./upload_check.ts");
      requireUploads(play, parameters, (step) => targetOf(step).operation);
    },
    contractOf: (step) => targetOf(step).contract,
    writeOf: (step) => targetOf(step).operation.readOnly ? undefined : labelOf(step),
    rehearse: async (step, at) => access.preview(await requestOf(step, play, at.scope), at),
    execute: async (step, at) => access.call(await requestOf(step, play, at.scope), at),
  };
}

function checkArgumentNames(step: AdapterStep, { operation }: CallTarget): void {
  if (operation.openBody || operation.upload?.openBody) return;
  const keys = [...operation.arguments, ...operation.upload?.arguments ?? []].map(({ key }) => key);
  const unknown = Object.keys(step.arguments).find((key) =>
    key !== WHOLE_BODY && key !== OWN_CREDENTIAL && !keys.includes(key)
  );
  if (unknown === undefined) return;
  const fault = `${labelOf(step)} has no argument "${unknown}"${didYouMean(unknown, keys)}`;
  throw new RoteError("invalid_play", `steps.${step.name}.params: ${fault}`);
}

function labelOf({ adapter, operation }: AdapterStep): string {
  return `${adapter} ${operation}`;
}

async function requestOf(step: AdapterStep, play: Play, scope: StepScope): Promise<CallRequest> {
  const { adapter, operation, paging, wholeList, okStatus, timeoutMs } = step;
  const given: JsonObject = await resolveStepArguments(step.arguments, play, scope);
  const files = typedPaths(step.arguments, given);
  const seconds = timeoutMs && timeoutMs / 1000;
  return { adapter, operation, arguments: given, paging, wholeList, okStatus, files, seconds };
}
