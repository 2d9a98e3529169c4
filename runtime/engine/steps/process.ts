/** The step that runs a program. */
import { orUndefined, RoteError } from "../../base/errors.ts";
import { asText, filterValues, isObject, type Json, mapValues, own } from "../../base/json.ts";
import { clip, commandLine, oneLine } from "../../base/text.ts";
import type { ProcessStep } from "../../plays/format/play.ts";
import { performProcess } from "../../actions/process/action.ts";
import type { Invocation } from "../../actions/process/execute.ts";
import { resolveInvocation } from "../../actions/process/invocation.ts";
import { substitute } from "../../query/evaluate.ts";
import { failingOn } from "./arguments.ts";
import { processFailure } from "../process_failure.ts";
import type { ReadySteps, RunSetting, StepScope } from "../step_kind.ts";

const READ_ONLY = "a step with read_only: true can write only to its scratch folder";

export function processSteps(
  steps: ProcessStep[],
  setting: RunSetting,
): Promise<ReadySteps<ProcessStep>> {
  const { gateway, signal } = setting;
  const handed = steps.flatMap((step) =>
    Object.entries(step.secrets)
      .map(([variable, name]) => ({ step, variable, name: localName(name, setting) }))
  );

  return Promise.resolve({
    effects: [],
    exposures: handed.map(({ step, variable, name }) =>
      `give the secret ${name} as $${variable} to ${clip(oneLine(templateLine(step)), 200)}`
    ),
    bindings: [],
    async checkCredentials() {
      for (const { name } of handed) await gateway.credentials.forProcess(name);
    },
    writeOf: (step) => step.readOnly ? undefined : templateLine(step),
    rehearse: async (step, { scope }) =>
      gateway.vault.redactor.text(commandLine((await invocationOf(step, scope, setting)).argv)),
    async execute(step, { scope, sandbox: open, journal }) {
      const invocation = await invocationOf(step, scope, setting);
      const sandbox = step.readOnly
        ? (await open()).with({ write: [] }, { write: READ_ONLY })
        : await open();
      const options = { sandbox, gateway, signal, journal, write: !step.readOnly, warningOf };
      const done = await performProcess(invocation, options);
      if (done.problem === undefined) return done.id;
      throw processFailure(done);
    },
  });
}

export async function invocationOf(
  step: ProcessStep,
  given: StepScope,
  setting: Pick<RunSetting, "play" | "secrets">,
): Promise<Invocation> {
  const parameters = new Set(setting.play.parameters.map(({ name }) => name));
  // An unset parameter stays as the text "$name", which Plays test for. A missing field fails.
  const scope = failingOn(given.unset.difference(parameters), given);
  const isUnset = (value: Json) => [...given.unset].some((name) => value === `$${name}`);
  const invocation = await resolveInvocation({
    ...step,
    plainOutput: step.plainOutput || undefined,
    argv: step.argv.map((word) => asText(word)),
    env: mapValues(filterValues(step.env, (value) => !isUnset(value)), (value) => asText(value)),
    secrets: mapValues(step.secrets, (name) => localName(name, setting)),
  }, scope);
  if (step.cwd === undefined || isUnset(step.cwd)) return invocation;
  return { ...invocation, cwd: asText(await substitute(step.cwd, scope)) };
}

/** This machine's name for a secret. A pulled Play gets none by a name that it chose itself. */
function localName(secret: string, { secrets = {}, play }: Pick<RunSetting, "play" | "secrets">) {
  const chosen = own(secrets, secret);
  if (chosen !== undefined || !play.package) return chosen ?? secret;
  const shown = oneLine(secret);
  const message = `${play.name} comes from elsewhere, and wants a secret for a process: ${shown}`;
  const hint =
    `to give it one of yours, which it can then do anything with: --secret ${shown}=MINE`;
  throw new RoteError("approval_required", message, { hint });
}

function templateLine({ argv }: ProcessStep): string {
  return commandLine(argv.map((word) => asText(word)));
}

/** By convention, a process that could do only a part of its work prints {"ok": true, "warning": …}. */
function warningOf(stdout: string): string | undefined {
  if (!/^\s*\{/.test(stdout) || !stdout.includes('"warning"')) return undefined;
  const printed: unknown = orUndefined(() => JSON.parse(stdout));
  const warning = isObject(printed) && printed.ok === true && printed.warning;
  return warning ? clip(oneLine(asText(warning)), 300) : undefined;
}
