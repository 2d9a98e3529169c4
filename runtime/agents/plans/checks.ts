/** The checks of a plan, and the judgment that they come to. */
import { listOf } from "../../base/text.ts";
import { ACCEPTED, type CheckResult, judge, type OutputCheck } from "../checks/check.ts";
import { type AttemptRunner, Unavailable, type WorkingTree } from "./agent_provider.ts";
import type { PlanCoordinator } from "./coordinator.ts";
import type { CommandRun, Judgment } from "./state.ts";
import type { Plan, PlanTask, TaskContract } from "./format/plan.ts";
import { criteriaText } from "./prompts.ts";
import { matcherOf } from "./format/task_paths.ts";
import { conflictsIn, type FileChange, type FileTree, revisionOf } from "./git/trees.ts";

const PATHS_SHOWN = 10;

export class PlanChecks {
  readonly judgment: Judgment;
  readonly #workingTree: WorkingTree;
  readonly #plan: Plan;

  constructor(private readonly runner: AttemptRunner, { plan, workingTree }: PlanCoordinator) {
    this.#plan = plan;
    this.#workingTree = workingTree;
    this.judgment = { verdict: "ACCEPT", failed: [], ran: [], criteria: [], run: runner.id };
  }

  /** Says whether all of them accept. If not, the judgment says why. */
  async passes(checks: OutputCheck[]): Promise<boolean> {
    const finding = await judge(checks, (note) => this.runner.note(note))
      .catch((error): CheckResult => {
        if (error instanceof Unavailable) return { verdict: "block", text: error.message };
        throw error;
      });
    if (finding.verdict === "accept") return true;
    this.judgment.verdict = finding.verdict === "reject" ? "REJECT" : "BLOCKED";
    this.judgment.reason = finding.text;
    return false;
  }

  touches({ touches }: PlanTask, changes: FileChange[]): OutputCheck {
    const isAllowed = matcherOf(touches);
    const strays = changes.map(({ path }) => path)
      .filter((path) => !isAllowed(path) || this.#workingTree.isProtected(path));
    const allowed = touches
      ? listOf(touches, "and") || "nothing"
      : "the working directory, less the plan and its record";
    const rule = `and may change only ${allowed}. All else was discarded.`;
    return this.#about("touches", strays, (paths) => `It changed ${paths}, ${rule}`);
  }

  /** `tree` is the working directory, into which the changes must fit without a loss. */
  merge(changes: FileChange[], tree: FileTree): OutputCheck {
    const conflicts = conflictsIn(tree, changes);
    if (conflicts.length > 0) {
      const reason = "meanwhile. Do that part again.";
      return this.#about("merge", conflicts, (paths) => `Someone else changed ${paths} ${reason}`);
    }
    const lost = this.#workingTree.ignoredFileConflicts(changes, tree);
    const reason = "which the user has and git ignores. Use another path.";
    return this.#about("merge", lost, (paths) => `It would destroy ${paths}, ${reason}`);
  }

  commands(contract: TaskContract, tree: FileTree): OutputCheck {
    return {
      kind: "commands",
      judge: async () => {
        const ran = contract.commands.length > 0 ? await this.runner.run(contract, tree) : [];
        const failed = ran.filter(({ exit }) => exit !== 0);
        this.judgment.ran.push(...ran);
        this.judgment.revision = revisionOf(tree);
        this.judgment.failed.push(...failed.map(({ command }) => command));
        if (failed.length === 0) return ACCEPTED;
        const subject = `That is evidence for "${contract.title}":`;
        const lines = [...failed.map(failureText), subject, criteriaText(contract)];
        return { verdict: "reject", text: lines.filter(Boolean).join("\n") };
      },
    };
  }

  /** Any criterion that is disproved rejects. Otherwise any that is unresolved blocks. */
  verifier(
    contract: TaskContract,
    { tree, changes }: { tree: FileTree; changes: FileChange[] },
    { isOwn = true } = {},
  ): OutputCheck {
    return {
      kind: "verifier",
      judge: async () => {
        const ran = this.judgment.ran.filter(({ command }) => contract.commands.includes(command));
        const answer = await this.runner.verify({ plan: this.#plan, contract, tree, changes, ran });
        if (isOwn) Object.assign(this.judgment, answer, { revision: revisionOf(tree) });
        for (const [word, verdict] of [["REJECT", "reject"], ["BLOCKED", "block"]] as const) {
          const failed = answer.criteria.filter((one) => one.verdict === word);
          if (failed.length === 0) continue;
          this.judgment.failed.push(...failed.map(({ index }) => `${contract.id} ${index}`));
          const whose = isOwn ? "" : ` of "${contract.title}"`;
          const lines = failed.map(({ index, criterion, evidence }) =>
            `Criterion ${index}${whose} (${criterion}) is ${word}: ${evidence}`
          );
          return { verdict, text: lines.join("\n") };
        }
        return ACCEPTED;
      },
    };
  }

  /** The checks that verify a task once more: its commands, or a verifier if it has none. */
  again(
    contract: TaskContract,
    state: { tree: FileTree; changes: FileChange[] },
    options?: { isOwn: boolean },
  ): OutputCheck[] {
    if (contract.commands.length > 0) return [this.commands(contract, state.tree)];
    return this.runner.hasVerifier ? [this.verifier(contract, state, options)] : [];
  }

  #about(kind: string, paths: string[], explain: (listed: string) => string): OutputCheck {
    return {
      kind,
      judge: () => {
        if (paths.length === 0) return ACCEPTED;
        this.judgment.failed.push(kind);
        const shown = paths.slice(0, PATHS_SHOWN);
        if (paths.length > PATHS_SHOWN) shown.push(`${paths.length - PATHS_SHOWN} more`);
        return { verdict: "reject", text: explain(listOf(shown, "and")) };
      },
    };
  }
}

function failureText({ command, exit, output }: CommandRun): string {
  const ending = exit === null ? "did not end in time" : `exited with ${exit}`;
  return `\`${command}\` ${ending}.\n${output}`.trim();
}
