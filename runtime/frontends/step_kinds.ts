/** The kinds of step. The engine is handed them, since that of agents lies in a layer above it. */
import type { StepKinds } from "../engine/step_kind.ts";

export const STEP_KINDS: StepKinds = {
  adapter: async () => (await import("../engine/steps/adapter.ts")).adapterSteps,
  "adapter.auth.ensure": async () => (await import("../engine/steps/auth.ts")).authSteps,
  agent: async () => (await import("../agents/step.ts")).agentSteps,
  ask: async () => (await import("../engine/steps/ask.ts")).askSteps,
  browser: async () => (await import("../engine/steps/browser.ts")).browserSteps,
  "process.exec": async () => (await import("../engine/steps/process.ts")).processSteps,
};
