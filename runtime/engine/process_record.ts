/** Runs a process of a run and keeps its body. One that may write is on record before it starts. */
import { RoteError } from "../base/errors.ts";

import {
  describeFailure,
  execute,
  type Executed,
  type ExecuteOptions,
  type Invocation,
  storable,
} from "../processes/execute.ts";
import type { Site } from "./step_kind.ts";

const DIAGNOSTIC_CHARACTERS = 8192;

export interface RecordOptions extends ExecuteOptions, Pick<Site, "save"> {
  write: boolean;
  /** Reads from the output of a success why it is a degraded one. */
  warningOf?(stdout: string): string | undefined;
}

export type Recorded = Executed & { response: number; outcomeUnknown: boolean };

export async function recordProcess(
  invocation: Invocation,
  options: RecordOptions,
  start: () => Promise<Executed> = () => execute(invocation, options),
): Promise<Recorded> {
  const { gateway, save, write } = options;
  const argv = gateway.vault.redactor.value(invocation.argv);
  const note = { kind: "process", argv, write } as const;
  const intent = write
    ? save({ ...note, problem: "no end", outcomeUnknown: true }, "null")
    : undefined;
  const executed = storable(await start());
  const { body, payload, problem } = executed;
  const outcomeUnknown = write && executed.wasCutShort;
  const warning = problem === undefined ? options.warningOf?.(body.stdout.text) : undefined;
  const response = save(
    { ...note, write: write && !executed.wasStopped, problem, outcomeUnknown, warning },
    payload,
    intent,
  );
  return { ...executed, response, outcomeUnknown };
}

export function failureOf(done: Recorded): RoteError {
  const { body, hint, response, outcomeUnknown } = done;
  return new RoteError("step_failed", describeFailure(done), {
    hint: hint ?? (body.status.timed_out ? "timeout_ms gives it longer" : undefined),
    details: {
      response_id: response,
      exit: body.status.exit,
      stderr: body.stderr.text.slice(-DIAGNOSTIC_CHARACTERS),
      outcome_unknown: outcomeUnknown,
    },
  });
}
