/** Records a process with `--for-each`, `--if` or `--until`. All its runs share one `@N`. */
import { GroupJournal } from "../../actions/journal.ts";
import { clip, oneLine } from "../../base/text.ts";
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
import { applyRules, type RuledOutcome } from "./work.ts";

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
  const { record: base } = all[0] ??
    await prepareProcess(place, template, { ...choices, literal: true });
  const record = { ...base, ...work.record(), each: all.map((one) => one.record.sent!) };
  using group = new GroupJournal<ExecutedProcess>(
    (problem): number => store(rules.forEach ? group.payloads : "null", problem),
    signal,
  );
  let id: number | undefined;

  function store(payload: string, problem: string | undefined): number {
    const status = problem ? "failed" : "completed";
    const outcomeUnknown = problem !== undefined && group.mayHaveWritten || undefined;
    id = workspace.record({ ...record, status, problem, outcomeUnknown }, payload, { id });
    onStored?.(id);
    return id;
  }

  const outcome = await work.run({
    concurrency: record.write ? 1 : DEFAULT_CONCURRENCY,
    signal,
    async act(item) {
      const { invocation, plan } = all[item]!;
      const sandbox = new ProcessSandbox(workspace.home, plan, choices.warn);
      const options = { sandbox, gateway, signal, journal: group.at(item), write: record.write };
      const done = await performProcess(invocation, options);
      return { payload: done.payload, error: processError(done) };
    },
  });
  const { payload, error } = outcome;
  if (error) error.message = gateway.vault.redactor.text(error.message);
  const problem = error &&
    (signal.aborted ? `an interruption ${group.progress}` : clip(oneLine(error.message), 200));
  return { ...outcome, id: store(payload, problem), first: group.entries[0]?.details };
}
