import type { ExternalInstruction } from "../../../agents/plans/external_worker.ts";
import { shortTaskId } from "../../../agents/plans/report.ts";
import { PlanSession } from "../../../agents/plans/session.ts";
import { RoteError } from "../../../base/errors.ts";
import { shellQuote } from "../../../base/text.ts";
import type { Context, FlagValues, Outcome } from "../command.ts";
import { planStatus } from "./outcome.ts";
import { planTarget, SITE_FLAGS, withSetting } from "./target.ts";

export const FLAGS = {
  plan: { value: "PLAN", help: "The plan; by default the last one" },
  ...SITE_FLAGS,
} as const;

export function within(
  flags: FlagValues<typeof FLAGS>,
  context: Context,
  work: (session: PlanSession) => Promise<Outcome>,
): Promise<Outcome> {
  const target = planTarget(flags.plan, flags, context, { isNew: true });
  return withSetting(flags, context, async (setting) => {
    using session = await PlanSession.open(target.source, target, setting);
    if (!session.coordinator.planState.limits) session.grant({});
    const outcome = await work(session);
    session.publish();
    return outcome;
  });
}

export function instructionOutcome(
  { coordinator, context, start }: PlanSession,
  turn?: ExternalInstruction,
): ReturnType<typeof planStatus> {
  const status = planStatus(coordinator, { run: context.record.id, start });
  if (!turn) return { ...status, data: { ...status.data, next: null } };
  const { action, task: { id, title }, folder, brief } = turn;
  const place = shellQuote(folder);
  const label = shortTaskId(id);
  const ending = action === "work"
    ? `Work in ${place}, which is a copy: only what is accepted reaches ${start.folder}. Then run rote plan submit ${label} NOTE.`
    : `The files are in ${place}. Give the answer with rote plan verdict ${label} JSON.`;
  const data = { ...status.data, next: { action, id, title, folder, brief } };
  return { data, text: `${brief}\n\n${ending}`, isDone: status.isDone };
}

export function judged(session: PlanSession, id: string): Outcome {
  const { coordinator } = session;
  const hints = coordinator.integrated ? [] : ["rote plan next"];
  const outcome = { ...instructionOutcome(session), hints };
  const { state, reason } = coordinator.task(id) ? coordinator.planState.of(id) : {
    state: outcome.isDone ? "accepted" : "not accepted",
    reason: coordinator.integrated?.reason,
  };
  if (state === "accepted") return outcome;
  const message = `${shortTaskId(id)} is ${state}: ${reason}`;
  return { ...outcome, error: new RoteError("check_failed", message) };
}
