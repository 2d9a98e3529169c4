/** Starts a run on Temporal, or resumes one there, and gives what a local run would. */
import { RoteError } from "../../../../runtime/base/errors.ts";
import { stringifyJson } from "../../../../runtime/base/json.ts";
import { clockSetting } from "../../../../runtime/base/time/clock.ts";
import type { NodeSuccess } from "../../../../runtime/engine/play_scope.ts";
import { currentFolder, givenValues, resolveInputs } from "../../../../runtime/engine/inputs.ts";
import { reportSteps, stepNodes } from "../../../../runtime/engine/runs/step_reports.ts";
import { writesAmong } from "../../../../runtime/engine/runs/writes.ts";
import { outlinePlay } from "../../../../runtime/engine/prepare.ts";
import { acceptAnswers } from "../../../../runtime/engine/runs/given_answers.ts";
import { findResumable, takeOver } from "../../../../runtime/engine/runs/resume.ts";
import { sealValues } from "../../../../runtime/engine/secret_values.ts";
import { findRun, type PastRun } from "../../../../runtime/engine/runs/history.ts";
import type { Run, RunRequest } from "../../../../runtime/engine/run_play.ts";
import { RunRecord } from "../../../../runtime/engine/runs/record.ts";
import type { RunSetting } from "../../../../runtime/engine/step_kind.ts";
import { describeWorkflow, follow, refresh } from "./follow.ts";
import { hasWorkers, type TemporalConnection } from "./connection.ts";
import { PLAY_WORKFLOW, type WorkflowInput } from "../messages.ts";
import { SITE_NOTE } from "./record_copier.ts";
import { INPUT_INLINE_BYTES, workflowInputOf, type WorkflowMemo } from "./workflow_input.ts";
import { resumedWorkText } from "../request.ts";

export async function runOnTemporal(
  setting: RunSetting,
  request: RunRequest,
  temporal: TemporalConnection,
): Promise<Run> {
  using record = await startOnTemporal(setting, request, temporal);
  const stopped = () => setting.warn(`${record.id} goes on; rote run cancel ${record.id} ends it`);
  setting.signal?.addEventListener("abort", stopped);
  await follow(record, temporal, { ...request, warn: setting.warn }).catch((error) => {
    setting.warn(`${record.id} has started, so do not start it again: rote run show ${record.id}`);
    throw error;
  });
  return runOf(findRun(setting.gateway.home, record.id));
}

export async function startOnTemporal(
  asked: RunSetting,
  request: RunRequest,
  temporal: TemporalConnection,
): Promise<RunRecord> {
  const { play, gateway: { home }, warn } = asked;
  const { resume, mode, maxConcurrency, keepGoing, checkOutput, labels } = request;
  const { values, words: typed } = await sealValues(asked, {
    values: request.values ?? givenValues(play, request.words),
    words: request.words,
  });
  const run = resume && (await settled(findRun(home, resume.run, play), temporal, warn)).row.id;
  const found = run === undefined
    ? undefined
    : findResumable(asked, { run, values, words: typed, isOnTemporal: true });
  const { setting = asked, words = typed ?? [] } = found ?? {};
  const startedAt = new Date();
  const clock = found ? found.earlier.given.clock : clockSetting()?.toISOString();
  const now = clock ? new Date(clock) : startedAt;
  const { parameters, positionals } = found?.inputs ??
    resolveInputs({ play, warn() {} }, { given: values, words, now });
  const outline = await outlinePlay(setting);
  const answers = acceptAnswers(outline, request.answers ?? {}, found?.earlier);
  const { tokenBudget } = setting;
  const folder = found?.earlier.given.folder ?? currentFolder();
  const asks = {
    values,
    words,
    folder,
    clock,
    answers,
    mode,
    maxConcurrency,
    keepGoing,
    checkOutput,
    tokenBudget,
  };
  const { input, memo } = await workflowInputOf(outline, {
    ...asks,
    ...found && { kept: parameters, positionals },
  }, temporal.shared);
  if (!await hasWorkers(temporal)) {
    warn(`no worker is on the queue ${temporal.target.queue}; the run waits for one`);
  }
  input.startedAt = found?.earlier.row.started_at ?? startedAt.toISOString();

  if (!found) {
    const placement = { ...temporal.target, before: 0 };
    const given = { ...memo.given, positionals, folder, labels, clock, temporal: placement };
    return start(RunRecord.create(home, play, { startedAt, parameters, given }), {
      input,
      memo,
      temporal,
    });
  }
  const { earlier } = found;
  const { record, past } = takeOver(outline, earlier, { ...resume!, answers });
  input.past = temporal.shared.wrap(resumedWorkText(past, earlier), INPUT_INLINE_BYTES);
  input.site = earlier.notes().findLast(({ type }) => type === SITE_NOTE)?.queue as
    | string
    | undefined;
  return start(record, { input, memo, temporal });
}

async function settled(
  run: PastRun,
  temporal: TemporalConnection,
  warn: RunSetting["warn"],
): Promise<PastRun> {
  const { id } = run.row;
  const now = run.given.temporal ? await refresh(id, temporal, warn) : run;
  if (now.status === "running") throw new RoteError("usage", `${id} is still running`);
  if (!now.given.temporal || await isWhole(now, temporal)) return now;
  throw new RoteError("usage", `cannot resume ${id}: it was resumed from another home`, {
    hint: "only that home knows all that it has written, so resume it there",
  });
}

/** Whether this home's record has every execution of the run that Temporal knows of. */
async function isWhole({ row, given }: PastRun, { client }: TemporalConnection): Promise<boolean> {
  const latest = await describeWorkflow(client.workflow.getHandle(row.id));
  if (!latest) return true;
  const { execution = latest.runId, before } = given.temporal!;
  return execution === latest.runId &&
    before >= ((latest.memo as unknown as WorkflowMemo).before ?? 0);
}

/** The record is there first, so that a run is never under way without one. */
async function start(
  record: RunRecord,
  { input, memo, temporal }: {
    input: WorkflowInput;
    memo: WorkflowMemo;
    temporal: TemporalConnection;
  },
): Promise<RunRecord> {
  const run = findRun(temporal.gateway.home, record.id);
  const placement = { ...temporal.target, before: run.events().length };
  using untilSafe = new DisposableStack();
  untilSafe.use(record);
  record.restart(memo.subject, { ...run.given, temporal: placement });
  const { firstExecutionRunId: execution } = await temporal.client.workflow.start(PLAY_WORKFLOW, {
    workflowId: record.id,
    taskQueue: temporal.target.queue,
    args: [input],
    memo: { ...memo, before: placement.before },
  });
  record.restart(memo.subject, { ...run.given, temporal: { ...placement, execution } });
  untilSafe.move();
  return record;
}

function runOf(run: PastRun): Run {
  const [state, { output, error }] = [run.state(), run.ending()];
  const failure = error && new RoteError(error.code, error.message, error);
  // As with a local run, a refusal before the first step is no run to report on.
  if (failure && run.events().length === run.given.temporal!.before) throw failure;
  const bodies = () =>
    stepNodes(state).filter(([, { status }]) => status === "completed").map(([name, { handle }]) =>
      `${JSON.stringify(name)}:${run.body(handle as Exclude<NodeSuccess, { withheld: string }>)}`
    );
  return {
    id: run.row.id,
    status: run.status === "running" || run.status === "interrupted" ? "failed" : run.status,
    steps: reportSteps(state),
    state,
    withheld: [],
    writes: () => writesAmong(run.responses()),
    parameters: run.parameters,
    write: run.responses().some(({ write }) => write),
    payload: () => output ? stringifyJson(output.result) : `{${bodies().join(",")}}`,
    output,
    error: failure,
  };
}
