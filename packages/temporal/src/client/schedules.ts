/** Plays that Temporal starts by itself. A schedule holds the digest that the Play had when it was added. */
import {
  ScheduleAlreadyRunning,
  type ScheduleHandle,
  ScheduleNotFoundError,
  type ScheduleSpec,
} from "@temporalio/client";
import { RoteError } from "../../../../runtime/base/errors.ts";
import type { JsonObject } from "../../../../runtime/base/json.ts";
import { currentFolder, givenValues, resolveInputs } from "../../../../runtime/engine/inputs.ts";
import { sealValues } from "../../../../runtime/engine/secret_values.ts";
import { outlinePlay } from "../../../../runtime/engine/prepare.ts";
import type { RunSetting } from "../../../../runtime/engine/step_kind.ts";
import type { TemporalConnection } from "./connection.ts";
import { PLAY_WORKFLOW, type WorkflowInput } from "../messages.ts";
import { workflowInputOf } from "./workflow_input.ts";
import { readWorkflowRequest } from "../request.ts";

export interface ScheduleTiming {
  /** As the user wrote it. */
  text: string;
  spec: ScheduleSpec;
}

export interface ScheduleSummary {
  name: string;
  play: string;
  digest: string;
  parameters: JsonObject;
  queue: string;
  when: string;
  paused: boolean;
  next_at: string | null;
  /** The ids of its last runs, the newest first. */
  runs: string[];
}

export async function addSchedule(
  temporal: TemporalConnection,
  { name, setting, words: typed, timing }: {
    name: string;
    setting: RunSetting;
    words: string[];
    timing: ScheduleTiming;
  },
): Promise<ScheduleSummary> {
  const { values, words = [] } = await sealValues(setting, {
    values: givenValues(setting.play, typed),
    words: typed,
  });
  resolveInputs(setting, { given: values, words, now: new Date() });
  const request = { values, words, folder: currentFolder() };
  const { input, memo } = await workflowInputOf(
    await outlinePlay(setting),
    request,
    temporal.shared,
  );
  const handle = await temporal.client.schedule.create({
    scheduleId: name,
    spec: timing.spec,
    memo: { when: timing.text },
    // After an outage, the runs that were missed must not all write at once.
    policies: { overlap: "SKIP", catchupWindow: "10 minutes" },
    action: {
      type: "startWorkflow",
      workflowType: PLAY_WORKFLOW,
      workflowId: name,
      taskQueue: temporal.target.queue,
      args: [input],
      memo: { ...memo },
    },
  }).catch((error) => {
    if (error instanceof ScheduleAlreadyRunning) {
      throw new RoteError("already_exists", `there is a schedule ${name} already`, {
        hint: `rote schedule remove ${name} makes room for another`,
      });
    }
    // This is how the SDK reports a spec that the server has refused.
    throw error instanceof TypeError
      ? new RoteError("usage", `cannot schedule ${timing.text}: ${error.message}`)
      : error;
  });
  return (await describe(handle, temporal))!;
}

export async function listSchedules(temporal: TemporalConnection): Promise<ScheduleSummary[]> {
  const all = await Array.fromAsync(temporal.client.schedule.list());
  const names = all.filter(({ action }) =>
    (action?.workflowType ?? PLAY_WORKFLOW) === PLAY_WORKFLOW
  )
    .map(({ scheduleId }) => scheduleId).sort();
  // Temporal's list may be out of date, so each schedule is read again.
  const found = await Promise.all(
    names.map((name) => describe(temporal.client.schedule.getHandle(name), temporal)),
  );
  return found.filter((one) => one !== undefined);
}

/** A schedule that rote did not make is left alone. */
export async function changeSchedule(
  temporal: TemporalConnection,
  name: string,
  change: "pause" | "unpause" | "delete",
): Promise<void> {
  const handle = temporal.client.schedule.getHandle(name);
  if (await describe(handle, temporal)) return await handle[change]();
  throw new RoteError("not_found", `there is no schedule ${name} of a Play`, {
    hint: "rote schedule list shows them",
  });
}

async function describe(
  handle: ScheduleHandle,
  { shared }: TemporalConnection,
): Promise<ScheduleSummary | undefined> {
  const found = await handle.describe().catch((error) => {
    if (error instanceof ScheduleNotFoundError) return undefined;
    throw error;
  });
  if (found?.action.workflowType !== PLAY_WORKFLOW) return undefined;
  const { scheduleId: name, action, memo, state: { paused }, info } = found;
  const [input] = action.args as [WorkflowInput];
  return {
    name,
    play: input.name,
    digest: input.digest,
    parameters: readWorkflowRequest(shared.unwrap(input.request)).values,
    queue: action.taskQueue,
    when: String(memo?.when),
    paused,
    next_at: paused ? null : info.nextActionTimes[0]?.toISOString() ?? null,
    runs: info.recentActions.map(({ action }) => action.workflow.workflowId).reverse(),
  };
}
