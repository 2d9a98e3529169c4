/** The step with which a Play hands a task to an agent. */
import { extname, resolve } from "node:path";
import { type ActionOutcome, perform } from "../actions/perform.ts";
import { reasonOf, RoteError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { asText, type Json, type JsonObject, stringifyJson } from "../base/json.ts";
import type { ReadySteps, RunSetting, StepAttempt } from "../engine/step_kind.ts";
import { failingOn } from "../engine/steps/arguments.ts";
import { agentAction, mayChangeFiles } from "../plays/format/agent_steps.ts";
import type { AgentStep } from "../plays/format/play.ts";
import { substitute } from "../query/evaluate.ts";
import { realPathOf } from "../sandbox/paths.ts";
import { compileSchema } from "./checks/schema.ts";
import { intelligencesOf } from "./intelligences.ts";
import { readModelConfig } from "./models/config.ts";
import { resolveOptions } from "./options.ts";
import {
  type Brief,
  type InputFile,
  type StageHost,
  STANDALONE,
  textInput,
} from "./stage/brief.ts";
import { runStage } from "./stage/run_stage.ts";

export function agentSteps(
  steps: AgentStep[],
  setting: RunSetting,
): Promise<ReadySteps<AgentStep>> {
  const { gateway, play, signal = new AbortController().signal, tokenBudget, warn } = setting;
  const config = readModelConfig(gateway.home);
  const agentFor = intelligencesOf(config, gateway);
  function optionsOf({ intelligence, retries, timeoutMs }: AgentStep) {
    const options = { intelligence, retries, timeout: timeoutMs && timeoutMs / 1000 };
    return resolveOptions([{ from: "stage", options }], config.options);
  }
  const write = mayChangeFiles(play) || Boolean(setting.allowed?.write?.length) ||
    setting.unconfined;
  for (const step of steps) requireSchema(step, setting);

  return Promise.resolve({
    effects: [],
    // A Play from elsewhere spends the runner's tokens, and steers an agent that has their login.
    exposures: play.package ? steps.map((step) => `use your ${agentAction(step)}`) : [],
    bindings: [],
    async checkCredentials() {
      for (const step of steps) await agentFor(optionsOf(step).intelligence.value);
    },
    writeOf: (step) => write ? agentAction(step) : undefined,
    rehearse: (step) => Promise.resolve(agentAction(step)),
    async execute(step, attempt) {
      const options = optionsOf(step);
      const operation = options.intelligence.value;
      const parts = await briefOf(step, attempt, setting);
      const brief = { ...parts, options, agent: await agentFor(operation) };
      const host = { gateway, signal, tokenBudget, warn, note: attempt.note, spend: attempt.spend };
      const { id, details: error } = await perform({
        intent: { kind: "agent", operation, arguments: {}, write: Boolean(write) },
        act: () => actAsAgent(brief, host),
      }, { journal: attempt.journal, redactor: gateway.vault.redactor });
      if (error) throw error;
      return id;
    },
  });
}

async function actAsAgent(
  brief: Brief,
  host: StageHost,
): Promise<ActionOutcome<RoteError | undefined>> {
  try {
    const { output, facts: { attempts, tokens } } = await runStage(brief, host);
    // The output's own text goes in, so that no number in it is rounded.
    const value = output!.extension === "json" ? output!.text.trim() : JSON.stringify(output!.text);
    const payload = `{"output":${value},"attempts":${attempts},"tokens":${tokens}}`;
    return { payload, details: undefined };
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    const { cause } = error.details;
    error.message = `its agent ended as ${cause}: ${error.message}`;
    const uncertain = cause === "timeout" || host.signal.aborted;
    return { payload: "null", problem: error.message, uncertain, details: error };
  }
}

function requireSchema({ name, schema }: AgentStep, { play }: RunSetting): void {
  try {
    if (schema !== undefined) compileSchema({ kind: "json", text: stringifyJson(schema) });
  } catch (error) {
    throw new RoteError("invalid_play", `steps.${name}.schema of ${play.name}: ${reasonOf(error)}`);
  }
}

async function briefOf(
  step: AgentStep,
  attempt: StepAttempt,
  { play }: RunSetting,
): Promise<Omit<Brief, "options" | "agent">> {
  const scope = failingOn(attempt.scope.unset, attempt.scope);
  const { name, schema, checklist } = step;
  const templates = [step.prompt, step.inputs, step.cwd ?? ".", step.gates];
  const values = await substitute(templates, scope);
  const [prompt, inputs, cwd, gates] = values as [Json, JsonObject, Json, string[]];
  const sandbox = await attempt.sandbox();
  const folder = realPathOf(resolve(sandbox.plan.folder, asText(cwd)));
  if (!folder) throw new RoteError("step_failed", `its cwd ${asText(cwd)} does not exist`);
  return {
    name,
    sessionNames: [name],
    context: { outer: play.description },
    task: asText(prompt),
    inputs: Object.entries(inputs).map(sourceOf),
    schema: schema === undefined ? undefined : { kind: "json", text: stringifyJson(schema) },
    checklist,
    gates: await Promise.all(gates.map(async (path) => ({
      name: path.slice(play.folder.length + 1),
      path,
      sha256: await sha256(Deno.readFileSync(path)),
    }))),
    ...STANDALONE,
    sandbox: sandbox.setting({ folder }),
  };
}

/** A name with no extension gets that of its value. */
function sourceOf([name, value]: [string, Json]): InputFile {
  const extension = extname(name) || (typeof value === "string" ? ".txt" : ".json");
  const text = extension === ".json" ? stringifyJson(value) : asText(value);
  return textInput(extname(name) ? name : name + extension, text);
}
