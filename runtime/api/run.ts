/** Opens a Play for a run, which its front end starts once it has settled how the user is asked. */
import type * as zod from "zod";
import { reasonOf, RoteError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { givenValues } from "../engine/inputs.ts";
import { type Runner, runPlay, type RunRequest } from "../engine/run_play.ts";
import type { RunSetting, StepKinds } from "../engine/step_kind.ts";
import {
  resolveValues,
  runPlayInWorkspace,
  type TypedValues,
  type WorkspaceRun,
} from "../engine/workspace_run.ts";
import { originIn } from "../plays/format/browser_steps.ts";
import { bindingInputs, openPlay } from "./open_play.ts";
import { type ApiSession, operation, type SchemaKit } from "./operation.ts";

function runInput(kit: SchemaKit) {
  const { z, text, count, jsonObject } = kit;
  const [flag, texts] = [z.boolean(), z.array(z.string())];
  return z.strictObject({
    /** By default, those that the words give. */
    values: jsonObject,
    /** What follows the Play's name on a command line. */
    words: texts,
    /** The folder that a stage's relative paths start from. */
    cwd: text,
    literal: flag,
    /** Does the reads, and gives the writes as `withheld` without making them. */
    rehearse: flag,
    /** The id of a run to go on with, or `latest`. */
    resume: text,
    /** The answers to its questions, by name. */
    answers: jsonObject,
    forceResume: flag,
    assumeDone: texts,
    /** The most steps at work at once. */
    maxConcurrency: count,
    keepGoing: flag,
    /** Fails the run unless its result fits the Play's `output.schema`. */
    checkOutput: flag,
    tokenBudget: count,
    labels: z.record(z.string(), z.string()),
    /** Lets the Play create the adapters that it lacks. */
    yes: flag,
    allowRead: texts,
    allowWrite: texts,
    allowEnv: texts,
    allowNet: flag,
    allowOrigin: texts,
    noSandbox: flag,
  }).partial().extend(bindingInputs(kit).shape).extend({ play: text });
}

export type RunInput = zod.input<ReturnType<typeof runInput>>;

export const LIBRARY_RUN_KEYS = [
  "offline",
  "allowDrift",
  "rehearse",
  "resume",
  "answers",
  "maxConcurrency",
  "checkOutput",
] as const;

export const run = operation({
  name: "run",
  callers: {
    cli: "all",
    script: "all",
    library: ["play", "values", ...LIBRARY_RUN_KEYS],
    mcp: ["play", "values", "rehearse", "labels", "resume", "answers"],
    stage: ["play", "words", "cwd", "resume", "answers"],
  },
  workspace: "optional",
  input: runInput,
  async run(input, session) {
    const { home, signal, warn } = session;
    const { allowRead: read, allowWrite: write, allowEnv: env, allowNet: net } = input;
    const { offline, allowDrift, adapters, secrets, profiles, baseUrls, approvedDigest } = input;
    const setting = await session.openPlay?.(input.play) ?? await openPlay(home, input.play, {
      ...{ offline, allowDrift, adapters, secrets, profiles, baseUrls, approvedDigest },
      makesAdapters: input.yes,
      rehearse: input.rehearse,
      unconfined: input.noSandbox,
      allowed: { read: read ?? [], write: write ?? [], env: env ?? [], net: net ?? false },
      origins: input.allowOrigin?.map(allowedOrigin),
      tokenBudget: input.tokenBudget,
      signIn: session.signIn,
      signal,
      warn,
    });
    return new PendingRun(setting, input, session);
  },
});

export class PendingRun implements AsyncDisposable {
  /** A front end that has had the user admit the Play puts the admitted one here. */
  setting: RunSetting;
  /** What the input asks of the run. */
  readonly request: Partial<RunRequest>;
  readonly input: RunInput;
  readonly #session: ApiSession;
  #given: Promise<TypedValues> | undefined;

  constructor(setting: RunSetting, input: RunInput, session: ApiSession) {
    this.request = requestOf(input);
    this.setting = setting;
    this.input = input;
    this.#session = session;
  }

  /** The values that the run will get. In a workspace, a value can be a reference. */
  async values(): Promise<JsonObject> {
    return (await this.#resolved())?.values ?? this.#typed();
  }

  /** It runs here with these kinds of step, or by a runner. In a workspace, it takes the next `@N`. */
  async start(by: StepKinds | Runner, more: RunRequest): Promise<WorkspaceRun> {
    const [done, { setting }] = [await this.#run(by, more), this];
    // A stage or a script Play cannot reach another workspace than its own.
    const canFinish = !setting.rehearse && !["stage", "script"].includes(this.#session.frontEnd);
    if (done.error?.code !== "not_demonstrated" || !canFinish) return done;
    const { leaveWorkspace } = await import("../lifecycle/learning/stopped_run.ts");
    return { ...done, error: await leaveWorkspace(setting, done, done.error) };
  }

  async #run(by: StepKinds | Runner, more: RunRequest): Promise<WorkspaceRun> {
    const [{ setting }, { workspace }, given] = [this, this.#session, await this.#resolved()];
    const { values = await this.values(), ...request } = { ...this.request, ...more };
    const runner: Runner = typeof by === "function" ? by : (whole) => runPlay(setting, by, whole);
    if (!workspace) return runner({ ...request, values });
    return runPlayInWorkspace(setting, runner, {
      ...request,
      workspace,
      given: { ...given!, values },
      keepsResponses: request.labels?.inference_id !== undefined,
    });
  }

  /** A Play that the session has opened shares the session's gateway. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#session.openPlay) await this.setting.gateway[Symbol.asyncDispose]();
  }

  #typed(): JsonObject {
    return this.input.values ?? givenValues(this.setting.play, this.input.words);
  }

  #resolved(): Promise<TypedValues> | undefined {
    const { workspace } = this.#session;
    return workspace && (this.#given ??= resolveValues(workspace, this.#typed(), this.input));
  }
}

function requestOf(input: RunInput): Partial<RunRequest> {
  const { forceResume: force, assumeDone = [], words, labels, answers } = input;
  const { maxConcurrency, keepGoing, checkOutput } = input;
  const run = input.resume ?? (force || assumeDone.length > 0 ? "latest" : undefined);
  if (run !== undefined && input.rehearse) {
    throw new RoteError("usage", "a rehearsal starts afresh, so it cannot resume a run");
  }
  const resume = run === undefined ? undefined : { run, force, assumeDone };
  return { words, resume, answers, maxConcurrency, keepGoing, checkOutput, labels };
}

function allowedOrigin(text: string): string {
  try {
    return originIn(text, "--allow-origin");
  } catch (error) {
    throw new RoteError("usage", reasonOf(error));
  }
}
