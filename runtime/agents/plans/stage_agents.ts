/** Workers and verifiers that are intelligences: each is a stage, with a fresh session. */
import type { ProcessSandbox } from "../../actions/process/process_sandbox.ts";
import { RoteError } from "../../base/errors.ts";
import { rejectedIf } from "../checks/check.ts";
import { intelligencesOf } from "../intelligences.ts";
import type { ModelConfig } from "../models/config.ts";
import { resolveOptions } from "../options.ts";
import { type AcceptedOutput, type Brief, STANDALONE, textInput } from "../stage/brief.ts";
import { paragraphs } from "../stage/prompt.ts";
import { runStage } from "../stage/run_stage.ts";
import {
  type AgentProvider,
  Unavailable,
  type VerifierInput,
  type WorkerInput,
  type WorkerResult,
} from "./agent_provider.ts";
import type { PlanTask, TaskContract } from "./format/plan.ts";
import { type ResolvedProfile, resolveProfile } from "./profiles.ts";
import { type AttemptContext, HostAttemptRunner } from "./attempt_runner.ts";
import { contextOf, ranText, verifierText, workerText } from "./prompts.ts";
import { criteriaOf, VERDICT_SCHEMA, verdictFaults } from "./verdict.ts";

const SUMMARY_CHARACTERS = 20_000;

interface PlanAgentConfig {
  config: ModelConfig;
  /** The names of intelligences. */
  worker: string;
  verifier: string;
  /** What the user has approved beyond those, as `costOf` gives it. */
  approved: string[];
  tokenBudget?: number;
}

type Role = "worker" | "verifier";

export function costOf(
  role: Role,
  { execution, mayCostMore }: ResolvedProfile,
): string | undefined {
  return mayCostMore ? `use ${execution.resolved} as a ${role}` : undefined;
}

export function stageAgents(context: AttemptContext, agents: PlanAgentConfig): AgentProvider {
  return {
    runnerFor: (contract) => new StageAttemptRunner(context, contract, agents),
    workerFor(task) {
      // Work that nobody could verify is not begun.
      resolved("verifier", task, agents);
      return resolved("worker", task, agents).execution;
    },
  };
}

function resolved(
  role: Role,
  task: Pick<PlanTask, Role>,
  agents: PlanAgentConfig,
): ResolvedProfile {
  const found = resolveProfile(task[role], agents[role], agents.config);
  const cost = costOf(role, found);
  if (cost && !agents.approved.includes(cost)) {
    throw new Unavailable(`the user has not agreed to ${cost}`);
  }
  return found;
}

class StageAttemptRunner extends HostAttemptRunner {
  override readonly hasVerifier = true;

  constructor(
    context: AttemptContext,
    contract: TaskContract,
    private readonly agents: PlanAgentConfig,
  ) {
    super(context, contract);
  }

  override work(assignment: WorkerInput): Promise<WorkerResult> {
    const { plan, task, tree, carried, attempt } = assignment;
    const wanted = { tree, carried, id: task.id, isWritable: true };
    return this.inCheckout(wanted, async (sandbox, checkout) => {
      const work: WorkerResult = { changes: [], summary: "" };
      const env = { ROTE_TASK_ATTEMPT: String(attempt) };
      try {
        const { output } = await this.#stage("worker", task, sandbox.setting({ env }), {
          context: { outer: contextOf(plan) },
          task: workerText(assignment),
          inputs: [],
          isOutputOptional: true,
        });
        work.summary = output!.text.trim().slice(0, SUMMARY_CHARACTERS).toWellFormed();
      } catch (thrown) {
        work.stop = this.#stopFor(thrown);
      }
      // The next attempt goes on from what one that stopped has left.
      try {
        work.changes = await this.context.repository.checkouts.changesIn(checkout);
      } catch (thrown) {
        work.stop ??= this.#stopFor(thrown);
      }
      return work;
    });
  }

  override verify(verifierInput: VerifierInput) {
    const { plan, contract, tree, changes, ran } = verifierInput;
    return this.inCheckout({ tree, id: contract.id, isWritable: false }, async (sandbox) => {
      const diff = await this.context.repository.store.diff(changes);
      const { output } = await this.#stage("verifier", contract, sandbox, {
        context: { outer: contextOf(plan) },
        task: verifierText(verifierInput),
        inputs: [textInput("changes.diff", diff), textInput("commands.txt", `${ranText(ran)}\n`)],
        schema: VERDICT_SCHEMA,
        checksOf(text) {
          const judge = () => rejectedIf(verdictFaults(text(), contract).join("\n"));
          return [{ kind: "verdict", judge }];
        },
      }).catch((thrown) => {
        const { message, details: { cause = "fault" } } = this.#expected(thrown);
        throw new Unavailable(`The verifier gave no verdict, and ended as ${cause}: ${message}`);
      });
      const { execution } = resolved("verifier", contract, this.agents);
      const verifier = { ...execution, independence: "independent" as const };
      return { criteria: criteriaOf(output!.text, contract), verifier };
    });
  }

  /**
   * A timeout or a bad checkout rejects the attempt, since another may do better. A worker that
   * refuses or breaks down blocks the task.
   */
  #stopFor(thrown: unknown): WorkerResult["stop"] {
    const { message, hint, details: { cause } } = this.#expected(thrown);
    const what = cause ? `The worker ended as ${cause}: ${message}` : message;
    const verdict = cause === undefined || cause === "timeout" ? "REJECT" : "BLOCKED";
    return { verdict, reason: paragraphs([what, hint]) };
  }

  #expected(thrown: unknown): RoteError {
    this.context.signal.throwIfAborted();
    if (thrown instanceof RoteError) return thrown;
    throw thrown;
  }

  async #stage(
    role: Role,
    contract: TaskContract,
    sandbox: ProcessSandbox,
    parts: Pick<Brief, "context" | "task" | "inputs" | "schema" | "checksOf" | "isOutputOptional">,
  ): Promise<AcceptedOutput> {
    const { gateway, signal, seconds: timeout, warn } = this.context;
    const { config, tokenBudget } = this.agents;
    const { name, row, effort } = resolved(role, contract, this.agents);
    const local = role === "worker" ? "use" : "ignore";
    const options = { intelligence: name, timeout, "local-context": local } as const;
    return await runStage({
      ...parts,
      name: role,
      sessionNames: [role],
      agent: await intelligencesOf({ ...config, intelligences: { [name]: row } }, gateway)(name),
      options: resolveOptions([{ from: "stage", options }], config.options),
      checklist: [],
      gates: [],
      ...STANDALONE,
      sandbox: sandbox.setting({ env: effort ? { ROTE_REASONING: effort } : {} }),
    }, {
      gateway,
      signal,
      tokenBudget,
      warn,
      note: (note) => this.record.note({ ...note, stage: role }),
      spend: (tokens) => {
        this.record.spend(tokens);
        return this.context.record.spend(tokens);
      },
    });
  }
}
