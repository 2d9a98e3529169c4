/** Runs a program in the sandbox, and keeps its result as the next `@N`. */
import type * as zod from "zod";
import { Gateway } from "../actions/call/gateway.ts";
import type { PerformedProcess } from "../actions/process/action.ts";
import { type LeaseState, leaseState, startInBackground } from "../actions/process/background.ts";
import { prepareProcess, runProcessInWorkspace } from "../actions/process/recording.ts";
import { RoteError } from "../base/errors.ts";
import { LONGEST_TIMER_MS } from "../base/time/delay.ts";
import type { RuledProcess } from "../engine/rules/process.ts";
import type { ProcessTemplate } from "../workspace/trace.ts";
import { type FrontEnd, operation, type SchemaKit, spell } from "./operation.ts";
import { hasRules, RULE_KEYS, ruleInputs, rulesOf } from "./rules.ts";

const FOREGROUND_MILLISECONDS = 600_000;
const COMMAND_KEYS = ["argv", "cwd", "env", "stdin", "literal"] as const;
const STAGE_KEYS = [...COMMAND_KEYS, "readOnly", "okExit", "timeoutMs"] as const;

/** All but those for the background, where only the command line can wait for a process or stop it. */
export const LIBRARY_PROCESS_KEYS = [
  ...STAGE_KEYS,
  ...RULE_KEYS,
  ...["secret", "stdinFile", "stdoutFile", "stderrFile", "captureFile", "plainOutput"],
  ...["noNet", "allowRead", "allowWrite", "allowEnv", "noSandbox"],
] as const;

/** Runs a process in a sandbox that exists already, as a stage's does. */
export type ProcessRunner = (
  template: ProcessTemplate & { timeoutMs: number },
  options: Pick<ProcessInput, "cwd" | "readOnly" | "literal">,
) => Promise<PerformedProcess>;

type ProcessOutcome =
  | { ended: PerformedProcess }
  | { ruled: RuledProcess }
  | { started: LeaseState; hint?: string };

function processInput(kit: SchemaKit) {
  const { z, text, count, variableName } = kit;
  const [flag, paths] = [z.boolean(), z.array(text)];
  const variables = z.record(variableName, z.string());
  return z.strictObject({
    /** By default, the current folder. */
    cwd: text,
    readOnly: flag,
    env: variables,
    /** The vault's name for the secret in each variable. */
    secret: variables,
    stdin: z.string(),
    stdinFile: text,
    stdoutFile: text,
    stderrFile: text,
    /** Each is `PATH` or `LABEL:PATH`. */
    captureFile: paths,
    okExit: z.array(z.int().min(0).max(255)),
    plainOutput: flag,
    timeoutMs: count,
    noNet: flag,
    allowRead: paths,
    allowWrite: paths,
    allowEnv: paths,
    noSandbox: flag,
    background: flag,
    readyLog: text,
    readyTimeoutMs: count,
  }).partial().extend(ruleInputs(kit).shape).extend({ argv: z.array(z.string()).min(1) });
}

export type ProcessInput = zod.input<ReturnType<typeof processInput>>;

export const runProcess = operation({
  name: "process",
  callers: { cli: "all", script: "all", stage: STAGE_KEYS, library: LIBRARY_PROCESS_KEYS },
  workspace: "required",
  input: processInput,
  async run(input, session): Promise<ProcessOutcome> {
    const { home, workspace, frontEnd, warn, onStored, signal = new AbortController().signal } =
      session;
    const conflict = conflictIn(input, frontEnd);
    if (conflict) throw new RoteError("usage", conflict);
    const [template, rules] = [templateOf(input), rulesOf(input, frontEnd)];
    const timeoutMs = input.background ? LONGEST_TIMER_MS : FOREGROUND_MILLISECONDS;
    if (session.runProcess) {
      const limited = { ...template, timeoutMs: template.timeoutMs ?? timeoutMs };
      return { ended: await session.runProcess(limited, input) };
    }
    const { allowRead: read = [], allowWrite: write = [], allowEnv: env = [] } = input;
    const place = { workspace, gateway: await Gateway.open(home) };
    const choices = {
      cwd: input.cwd,
      readOnly: input.readOnly ?? false,
      allowed: { read, write, env, net: !input.noNet },
      unconfined: input.noSandbox ?? false,
      literal: input.literal ?? false,
      timeoutMs,
      warn,
    };
    if (rules) {
      const { runUnderRules } = await import("../engine/rules/process.ts");
      const ruled = await runUnderRules(place, template, { ...choices, rules, signal, onStored });
      return { ruled };
    }
    const prepared = await prepareProcess(place, template, choices);
    if (input.stdinFile === "-") {
      if (!session.stdin) throw new RoteError("usage", "only a command has a standard input");
      prepared.invocation.stdin = { text: "", base64: session.stdin.toBase64() };
    }
    if (!input.background) {
      const ended = await runProcessInWorkspace(place, prepared, { signal, warn });
      onStored?.(ended.id);
      return { ended };
    }
    const { lease, warnings, hint } = await startInBackground(home, {
      ...prepared,
      workspace: workspace.name,
      lentSecrets: [...home.lentSecrets],
      readyLog: input.readyLog,
      readyTimeoutMs: input.readyTimeoutMs,
    });
    new Set(warnings).forEach((warning) => warn(warning));
    return { started: leaseState(workspace, lease), hint };
  },
});

function conflictIn(input: ProcessInput, frontEnd: FrontEnd): string | undefined {
  const { stdin, stdinFile, background } = input;
  const exclusive = (...keys: string[]) =>
    `${keys.map((key) => spell(key, frontEnd)).join(" and ")} exclude each other`;
  if (stdin !== undefined && stdinFile !== undefined) return exclusive("stdin", "stdinFile");
  if (input.readOnly && input.allowWrite?.length) return exclusive("readOnly", "allowWrite");
  if (!background && (input.readyLog ?? input.readyTimeoutMs) !== undefined) {
    return "--ready-log and --ready-timeout-ms need --background";
  }
  if (hasRules(input) && (background || stdinFile === "-")) {
    return "--background and --stdin-file - do not go with --for-each, --if or --until";
  }
}

function templateOf(input: ProcessInput): ProcessTemplate {
  const { argv, env = {}, secret: secrets = {}, stdin: from, stdinFile: file, okExit } = input;
  const { stdoutFile, stderrFile, captureFile = [], timeoutMs } = input;
  const files = captureFile.map((text) => {
    const [, label, path] = /^(?:([\w.-]+):)?(.+)$/s.exec(text)!;
    return { label: label ?? path!, path: path! };
  });
  return {
    argv,
    env,
    secrets,
    stdin: file !== undefined ? { file } : from !== undefined ? { from } : undefined,
    capture: {
      ...stdoutFile !== undefined && { stdout: { file: stdoutFile } },
      ...stderrFile !== undefined && { stderr: { file: stderrFile } },
      files,
    },
    okExit: okExit?.length ? okExit : [0],
    ...input.plainOutput && { plainOutput: true },
    timeoutMs,
  };
}
