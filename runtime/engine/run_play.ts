/** One run of a Play: the checks, then the steps, then the body. */
import { needsCaller, RoteError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { clockSetting } from "../base/time/clock.ts";
import { startsProcesses } from "../plays/format/play.ts";
import { admitted, type Approver, requireApproval } from "./consent/approval.ts";
import { Body, type BodyOptions, type BodyRun } from "./bodies/body.ts";
import type { BodyOutput } from "./bodies/broker.ts";
import { checkBodies } from "./bodies/syntax.ts";
import { finalStatus } from "./runs/final_status.ts";
import { drive } from "./drive.ts";
import { noPast, PlayScope, type RunContext, type WithheldWrite } from "./play_scope.ts";
import { currentFolder, givenValues, offeredBy, resolveInputs } from "./inputs.ts";
import { reportSteps, resultPayload, type StepReport } from "./runs/step_reports.ts";
import { PlayGraph } from "./play_graph.ts";
import { calledDigests, checkProvided, preparePlay } from "./prepare.ts";
import type { ResumeRequest } from "./runs/resume.ts";
import { RunRecord } from "./runs/record.ts";
import type { RunStatus } from "./runs/store.ts";
import { type MadeWrite, writesAmong } from "./runs/writes.ts";
import { initialState, type SchedulerEvent, type SchedulerState } from "./scheduler.ts";
import { sealValues, unsealInputs } from "./secret_values.ts";
import type { AnswerSource, RunSetting, StepKinds } from "./step_kind.ts";

export interface RunRequest extends Omit<BodyOptions, "positionals"> {
  /** By default, those that the words give. */
  values?: JsonObject;
  resume?: ResumeRequest;
  /** The answers to its questions, by name. */
  answers?: JsonObject;
  /** Is asked each question that has no answer. Without it, the run pauses there. */
  prompt?: AnswerSource["prompt"];
  /** The time of the run, where that is not now. */
  clock?: Date;
  maxConcurrency?: number;
  /** Lets a loop go on after an item has failed. */
  keepGoing?: boolean;
  checkOutput?: boolean;
  /** Its record is thrown away when it ends. */
  isTemporary?: boolean;
  labels?: Record<string, string>;
  approve?: Approver;
  /** Is told of a local run once it has a record, before its first step. */
  onStart?(run: RunStart): void;
  /** Comes after that. The run fails if it throws. */
  beforeWork?(scope: PlayScope): Promise<void> | undefined;
  onFirstWrite?(): void;
  onEvent?(event: SchedulerEvent): void;
}

export interface Run {
  id: string;
  status: RunStatus;
  steps: Record<string, StepReport>;
  state: SchedulerState;
  withheld: WithheldWrite[];
  /** Those that it made, before a resume too. */
  writes(): MadeWrite[];
  parameters: JsonObject;
  /** Whether it may change something. */
  write: boolean;
  /** What a step that called the Play would have as its body, as JSON text. */
  payload(): string;
  /** Nothing if no body ran. */
  output?: BodyOutput;
  error?: RoteError;
}

export type RunStart = Pick<Run, "id" | "parameters">;

/** Carries a run out, here or elsewhere. */
export type Runner = (request: RunRequest) => Promise<Run>;

/** Throws if the Play may not start. Once a step has run, a failure is part of what it returns. */
export async function runPlay(
  asked: RunSetting,
  kinds: StepKinds,
  request: RunRequest,
): Promise<Run> {
  const { play, gateway: { home, vault }, rehearse = false } = asked;
  const { resume, labels = {}, maxConcurrency, keepGoing, onLog } = request;
  const { values, words: typed } = await sealValues(asked, {
    values: request.values ?? givenValues(play, request.words),
    words: request.words,
  });
  const resuming = resume && await import("./runs/resume.ts");
  const found = resuming?.findResumable(asked, { run: resume!.run, values, words: typed });
  const [startedAt, clock] = [new Date(), request.clock ?? clockSetting()];
  const now = clock ?? startedAt;
  const { setting: chosen = asked, words = typed ?? [] } = found ?? {};
  const inputs = found?.inputs ?? resolveInputs(chosen, { given: values, words, now });
  const { setting, approve } = await admitted(chosen, request.approve);
  const checkOutput = request.checkOutput && (await import("./output_check.ts")).outputCheck(play);

  const clear = await unsealInputs(setting, { ...inputs, words });
  await using body = new Body(setting, { ...request, ...clear });
  const prepared = await preparePlay(setting, kinds);
  const answering = request.answers && await import("./runs/given_answers.ts");
  const answers = answering?.acceptAnswers(prepared, request.answers!, found?.earlier) ??
    found?.earlier.given.answers;
  // A resumed run may have sent its file already.
  if (!found) await prepared.kinds.get("adapter")?.checkFiles?.(inputs.parameters);
  await requireApproval(prepared, approve);
  await checkProvided(prepared);
  await checkBodies(prepared);

  const { adapters = {}, secrets = {}, profiles = {}, tokenBudget } = setting;
  const { positionals } = inputs;
  const folder = found?.earlier.given.folder ?? currentFolder();
  const given = { words, positionals, folder, adapters, secrets, profiles, labels };
  const { record, past } = found
    ? resuming!.takeOver(prepared, found.earlier, { ...resume!, answers })
    : {
      past: noPast(),
      record: RunRecord.create(home, play, {
        startedAt,
        parameters: vault.redactor.value(inputs.parameters),
        given: {
          ...vault.redactor.value(given),
          called: calledDigests(prepared),
          tokenBudget,
          answers,
          clock: clock?.toISOString(),
        },
        rehearsal: rehearse,
      }),
    };
  using _record = record;
  request.onStart?.({ id: record.id, parameters: inputs.parameters });
  record.isTemporary = request.isTemporary ?? false;
  record.onFirstWrite = request.onFirstWrite;
  const state = initialState();
  const run: RunContext = {
    record,
    past,
    state,
    answers: { given: answers ?? {}, prompt: request.prompt },
    withheld: [],
    sandboxes: [],
    holders: new Set(),
    folder,
    maxConcurrency,
    keepGoing,
    onLog,
  };
  const frame = new PlayScope(prepared, run, {
    prefix: "",
    parameters: clear.parameters,
    positionals: clear.positionals,
    offered: offeredBy(play, { given: values, ...inputs, words }),
  });
  const done = await work(frame, body, { ...request, record });
  const { output, error, status } = finalStatus(frame, done, checkOutput);
  for (const name of answering && !error ? answering.unusedAnswers(request.answers!, state) : []) {
    setting.warn(`the answer to ${name} was not used, since the run never asked for it`);
  }
  const { withheld } = run;
  const stored = error &&
    {
      code: error.code,
      message: error.message,
      ...needsCaller(error) && { hint: error.hint, details: error.details },
    };
  record.finish(status, { output, withheld, error: stored });
  if (!error || rehearse) { for (const runSandbox of run.sandboxes) runSandbox.clear(); }
  return {
    id: record.id,
    status,
    steps: reportSteps(state),
    state,
    withheld,
    writes: () => writesAmong(record.writes()),
    parameters: inputs.parameters,
    write: record.hasWritten || prepared.needs.some(({ effects }) => effects.length > 0),
    payload: () => resultPayload(frame, output),
    output,
    error,
  };
}

async function work(
  frame: PlayScope,
  body: Body,
  { onEvent, beforeWork, record }: RunRequest & { record: RunRecord },
): Promise<BodyRun> {
  const { run, setting: { signal, gateway } } = frame;
  const graph = new PlayGraph(run, onEvent);
  try {
    await beforeWork?.(frame);
    // A grant that cannot be given stops the run before its first step.
    if (startsProcesses(frame.play) || frame.play.permissions) await frame.sandbox();
    await drive(graph.nodes(frame), graph, { state: run.state, signal })
      .finally(() => Promise.all([...run.holders].map((one) => one.release())));
    const done = await body.run(frame);
    signal?.throwIfAborted();
    return done;
  } catch (error) {
    const known = error instanceof RoteError &&
      { code: error.code, message: gateway.vault.redactor.text(error.message) };
    record.finish(signal?.aborted ? "interrupted" : "failed", known ? { error: known } : {});
    await graph.writesEnded();
    throw error;
  }
}
