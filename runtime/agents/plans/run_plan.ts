/** Carries a plan out with the intelligences of config.yaml. */
import { RoteError } from "../../base/errors.ts";
import { type Approver, requireApproval } from "../../engine/consent/approval.ts";
import type { PastRun } from "../../engine/runs/history.ts";
import { intelligencesOf } from "../intelligences.ts";
import { type ModelConfig, readModelConfig } from "../models/config.ts";
import { costOf, stageAgents } from "./stage_agents.ts";
import { executePlan } from "./controller.ts";
import { Unavailable } from "./agent_provider.ts";
import type { Plan, PlanLimits } from "./format/plan.ts";
import type { PlanStart } from "./plan_runs.ts";
import { resolveProfile } from "./profiles.ts";
import { PlanSession, type PlanSessionOptions } from "./session.ts";
import type { PlanSource } from "./format/source.ts";

interface PlanRunRequest {
  earlier?: PastRun;
  start: PlanStart;
  /** With these it gets a new deadline. A resume has none. */
  limits?: Partial<PlanLimits>;
  approve?: Approver;
}

export async function runPlan(
  source: PlanSource,
  request: PlanRunRequest,
  setting: PlanSessionOptions,
): Promise<PlanSession> {
  const { gateway } = setting;
  const config = readModelConfig(gateway.home);
  const { worker = "default", verifier = "default" } = request.start;
  if (Object.keys(config.intelligences).length === 0) {
    const path = gateway.home.path("config.yaml");
    throw new RoteError("invalid_config", `${path} names no intelligence to work or verify`, {
      hint:
        "rote machine models shows how to write one; or do the work yourself, with rote plan next",
    });
  }
  const agentFor = intelligencesOf(config, gateway);
  for (const name of [worker, verifier]) await agentFor(name);
  const approved = costsOf(source.read(), { worker, verifier }, config);
  const play = { name: source.name, digest: `plan ${source.address}` };
  const needs = [{ effects: approved, bindings: [] }];
  await requireApproval({ setting: { gateway, play }, needs }, request.approve);

  const stop = new AbortController();
  setting.signal.addEventListener("abort", () => stop.abort(setting.signal.reason));
  const start = { ...request.start, worker, verifier };
  const options = { ...setting, signal: stop.signal };
  using session = await PlanSession.open(source, { ...request, start }, options);
  if (request.limits || !session.coordinator.planState.limits) session.grant(request.limits ?? {});
  session.publish();
  const { tokenBudget } = session.context;
  const agents = stageAgents(session.context, { config, worker, verifier, approved, tokenBudget });
  await executePlan(session.coordinator, { agents, now: Date.now, stop });
  session.publish();
  return session;
}

/**
 * The profiles that may cost more than the user chose. A plan cannot grant these, so they need
 * approval.
 */
function costsOf(
  { tasks }: Plan,
  usual: { worker: string; verifier: string },
  config: ModelConfig,
): string[] {
  const costs = tasks.flatMap((task) =>
    (["worker", "verifier"] as const).flatMap((role) => {
      try {
        return costOf(role, resolveProfile(task[role], usual[role], config)) ?? [];
      } catch (error) {
        if (error instanceof Unavailable) return [];
        throw error;
      }
    })
  );
  return [...new Set(costs)].sort();
}
