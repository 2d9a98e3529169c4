/** Records a process with `--for-each`, `--if` or `--until`. All its runs share one `@N`. */
import type { Gateway } from "../../actions/call/gateway.ts";
import { performProcess } from "../../actions/process/action.ts";
import { ProcessSandbox } from "../../actions/process/process_sandbox.ts";
import type { ExecutedProcess } from "../../actions/process/execute.ts";
import {
  type PreparedProcess,
  prepareProcess,
  type ProcessChoices,
  processError,
} from "../../actions/process/recording.ts";
import type { Rules } from "../../workspace/rules.ts";
import type { ProcessTemplate } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { DEFAULT_CONCURRENCY } from "../control/loop.ts";
import { applyRules, recordRuled, type RuledOutcome } from "./work.ts";

export interface RuledProcess extends RuledOutcome {
  id: number;
  /** The last run of the first item. */
  first?: ExecutedProcess;
}

/** Processes that may write run one after another, as they will in the Play. */
export async function runUnderRules(
  place: { workspace: Workspace; gateway: Gateway },
  template: ProcessTemplate,
  { rules, signal, onStored, ...choices }: ProcessChoices & {
    rules: Rules;
    signal: AbortSignal;
    onStored?(id: number): void;
  },
): Promise<RuledProcess> {
  const { workspace, gateway } = place;
  const work = await applyRules(workspace, rules, JSON.parse(JSON.stringify(template)));
  const all: PreparedProcess[] = [];
  for (const scope of work.scopes) {
    all.push(await prepareProcess(place, template, { ...choices, scope }));
  }
  const { record } = all[0] ?? await prepareProcess(place, template, { ...choices, literal: true });
  return await recordRuled<ExecutedProcess>(work, {
    concurrency: record.write ? 1 : DEFAULT_CONCURRENCY,
    signal,
    onStored,
    async act(item, journal) {
      const { invocation, plan } = all[item]!;
      const sandbox = new ProcessSandbox(workspace.home, plan, choices.warn);
      const options = { sandbox, gateway, signal, journal, write: record.write };
      const done = await performProcess(invocation, options);
      return { payload: done.payload, error: processError(done) };
    },
    redactor: gateway.vault.redactor,
    record: () => ({ ...record, each: all.map((one) => one.record.sent!) }),
  });
}
