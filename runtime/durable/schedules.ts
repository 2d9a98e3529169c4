/** Plays that Temporal starts by itself. A schedule holds the digest that the Play had when it was added. */
import {
  ScheduleAlreadyRunning,
  type ScheduleHandle,
  ScheduleNotFoundError,
  type ScheduleSpec,
} from "@temporalio/client";
import { RoteError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { currentFolder, givenValues, resolveInputs } from "../engine/inputs.ts";
import { sealValues } from "../engine/secret_values.ts";
import { outlinePlay } from "../engine/prepare.ts";
import type { RunSetting } from "../engine/step_kind.ts";
import type { Link } from "./link.ts";
import { type Order, PLAY_WORKFLOW } from "./messages.ts";
import { orderOf } from "./order.ts";
import { readRequest } from "./request.ts";

export interface Timing {
  /** As the user wrote it. */
  text: string;
  spec: ScheduleSpec;
}

export interface Schedule {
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
  link: Link,
  { name, setting, words: typed, timing }: {
    name: string;
    setting: RunSetting;
    words: string[];
    timing: Timing;
  },
): Promise<Schedule> {
  const { values, words = [] } = await sealValues(setting, {
    values: givenValues(setting.play, typed),
    words: typed,
  });
  resolveInputs(setting, { given: values, words, now: new Date() });
  const request = { values, words, folder: currentFolder() };
  const { order, memo } = await orderOf(await outlinePlay(setting), request, link.shared);
  const handle = await link.client.schedule.create({
    scheduleId: name,
    spec: timing.spec,
    memo: { when: timing.text },
    // After an outage, the runs that were missed must not all write at once.
    policies: { overlap: "SKIP", catchupWindow: "10 minutes" },
    action: {
      type: "startWorkflow",
      workflowType: PLAY_WORKFLOW,
      workflowId: name,
      taskQueue: link.place.queue,
      args: [order],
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
  return (await describe(handle, link))!;
}

export async function listSchedules(link: Link): Promise<Schedule[]> {
  const all = await Array.fromAsync(link.client.schedule.list());
  const names = all.filter(({ action }) =>
    (action?.workflowType ?? PLAY_WORKFLOW) === PLAY_WORKFLOW
  )
    .map(({ scheduleId }) => scheduleId).sort();
  // The list lags behind what it lists.
  const found = await Promise.all(
    names.map((name) => describe(link.client.schedule.getHandle(name), link)),
  );
  return found.filter((one) => one !== undefined);
}

/** Only one of rote's own is changed. */
export async function changeSchedule(
  link: Link,
  name: string,
  change: "pause" | "unpause" | "delete",
): Promise<void> {
  const handle = link.client.schedule.getHandle(name);
  if (await describe(handle, link)) return await handle[change]();
  throw new RoteError("not_found", `there is no schedule ${name} of a Play`, {
    hint: "rote schedule list shows them",
  });
}

async function describe(handle: ScheduleHandle, { shared }: Link): Promise<Schedule | undefined> {
  const found = await handle.describe().catch((error) => {
    if (error instanceof ScheduleNotFoundError) return undefined;
    throw error;
  });
  if (found?.action.workflowType !== PLAY_WORKFLOW) return undefined;
  const { scheduleId: name, action, memo, state: { paused }, info } = found;
  const [order] = action.args as [Order];
  return {
    name,
    play: order.name,
    digest: order.digest,
    parameters: readRequest(shared.unwrap(order.request)).values,
    queue: action.taskQueue,
    when: String(memo?.when),
    paused,
    next_at: paused ? null : info.nextActionTimes[0]?.toISOString() ?? null,
    runs: info.recentActions.map(({ action }) => action.workflow.workflowId).reverse(),
  };
}
