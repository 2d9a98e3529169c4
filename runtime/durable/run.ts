/** Starts a run on Temporal, or resumes one there, and gives what a local run would. */
import { RoteError } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import type { NodeSuccess } from "../engine/play_scope.ts";
import { currentFolder, givenValues, resolveInputs } from "../engine/inputs.ts";
import { reportSteps, stepNodes } from "../engine/runs/step_reports.ts";
import { outlinePlay } from "../engine/prepare.ts";
import { findResumable, takeOver } from "../engine/runs/resume.ts";
import { sealValues } from "../engine/secret_values.ts";
import { findRun, type PastRun } from "../engine/runs/history.ts";
import type { Run, RunRequest } from "../engine/run_play.ts";
import { RunRecord } from "../engine/runs/record.ts";
import type { RunSetting } from "../engine/step_kind.ts";
import { describe, follow, refresh } from "./follow.ts";
import { hasWorkers, type Link } from "./link.ts";
import { type Order, PLAY_WORKFLOW } from "./messages.ts";
import { SITE_NOTE } from "./mirror.ts";
import { type Memo, ORDER_ROOM, orderOf } from "./order.ts";
import { earlierText } from "./request.ts";

export async function runOnTemporal(
  setting: RunSetting,
  request: RunRequest,
  link: Link,
): Promise<Run> {
  using record = await startOnTemporal(setting, request, link);
  const stopped = () => setting.warn(`${record.id} goes on; rote run cancel ${record.id} ends it`);
  setting.signal?.addEventListener("abort", stopped);
  await follow(record, link, { ...request, warn: setting.warn }).catch((error) => {
    setting.warn(`${record.id} has started, so do not start it again: rote run show ${record.id}`);
    throw error;
  });
  return runOf(findRun(setting.gateway.home, record.id));
}

export async function startOnTemporal(
  asked: RunSetting,
  request: RunRequest,
  link: Link,
): Promise<RunRecord> {
  const { play, gateway: { home }, warn } = asked;
  const { resume, mode, maxConcurrency, keepGoing, checkOutput, labels } = request;
  const { values, words: typed } = await sealValues(asked, {
    values: request.values ?? givenValues(play, request.words),
    words: request.words,
  });
  const run = resume && (await settled(findRun(home, resume.run, play), link, warn)).row.id;
  const found = run === undefined
    ? undefined
    : findResumable(asked, { run, values, words: typed, isOnTemporal: true });
  const { setting = asked, words = typed ?? [] } = found ?? {};
  const startedAt = found ? new Date(found.earlier.row.started_at) : new Date();
  const { parameters, positionals } = found?.inputs ??
    resolveInputs({ play, warn() {} }, { given: values, words, now: startedAt });
  const outline = await outlinePlay(setting);
  const { tokenBudget } = setting;
  const folder = found?.earlier.given.folder ?? currentFolder();
  const asks = {
    values,
    words,
    folder,
    mode,
    maxConcurrency,
    keepGoing,
    checkOutput,
    tokenBudget,
  };
  const { order, memo } = await orderOf(outline, {
    ...asks,
    ...found && { kept: parameters, positionals },
  }, link.shared);
  if (!await hasWorkers(link)) {
    warn(`no worker is on the queue ${link.place.queue}; the run waits for one`);
  }
  order.startedAt = startedAt.toISOString();

  if (!found) {
    const temporal = { ...link.place, before: 0 };
    const given = { ...memo.given, positionals, folder, labels, temporal };
    return start(RunRecord.create(home, play, { startedAt, parameters, given }), {
      order,
      memo,
      link,
    });
  }
  const { earlier } = found;
  const { record, past } = takeOver(outline, earlier, resume!);
  order.past = link.shared.wrap(earlierText(past, earlier), ORDER_ROOM);
  order.site = earlier.notes().findLast(({ type }) => type === SITE_NOTE)?.queue as
    | string
    | undefined;
  return start(record, { order, memo, link });
}

async function settled(run: PastRun, link: Link, warn: RunSetting["warn"]): Promise<PastRun> {
  const { id } = run.row;
  const now = run.given.temporal ? await refresh(id, link, warn) : run;
  if (now.status === "running") throw new RoteError("usage", `${id} is still running`);
  if (!now.given.temporal || await isWhole(now, link)) return now;
  throw new RoteError("usage", `cannot resume ${id}: it was resumed from another home`, {
    hint: "only that home knows all that it has written, so resume it there",
  });
}

/** Whether this home's record has every execution of the run that Temporal knows of. */
async function isWhole({ row, given }: PastRun, { client }: Link): Promise<boolean> {
  const latest = await describe(client.workflow.getHandle(row.id));
  if (!latest) return true;
  const { execution = latest.runId, before } = given.temporal!;
  return execution === latest.runId && before >= ((latest.memo as unknown as Memo).before ?? 0);
}

/** The record is there first, so that a run is never under way without one. */
async function start(
  record: RunRecord,
  { order, memo, link }: { order: Order; memo: Memo; link: Link },
): Promise<RunRecord> {
  const run = findRun(link.gateway.home, record.id);
  const temporal = { ...link.place, before: run.events().length };
  using untilSafe = new DisposableStack();
  untilSafe.use(record);
  record.restart(memo.subject, { ...run.given, temporal });
  const { firstExecutionRunId: execution } = await link.client.workflow.start(PLAY_WORKFLOW, {
    workflowId: record.id,
    taskQueue: link.place.queue,
    args: [order],
    memo: { ...memo, before: temporal.before },
  });
  record.restart(memo.subject, { ...run.given, temporal: { ...temporal, execution } });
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
    status: run.status === "succeeded" || run.status === "partial" ? run.status : "failed",
    steps: reportSteps(state),
    state,
    withheld: [],
    parameters: run.parameters,
    write: run.responses().some(({ write }) => write),
    payload: () => output ? stringifyJson(output.result) : `{${bodies().join(",")}}`,
    output,
    error: failure,
  };
}
