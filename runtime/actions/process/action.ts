/** A process as an action. */
import type { Journal } from "../journal.ts";
import { perform, type Performed } from "../perform.ts";
import { mayHaveTakenEffect } from "../../sandbox/uncertain_exit.ts";
import type { Sealer } from "../../vault/sealer.ts";
import { execute, storable } from "./execute.ts";
import type { ExecutedProcess, ExecuteOptions, Invocation } from "./execute.ts";

export interface ProcessActionOptions extends ExecuteOptions {
  journal: Journal<ExecutedProcess>;
  write: boolean;
  /** Gives the process its number before it starts, even if it only reads. */
  reserve?: boolean;
  /** Changes the result before it is recorded. */
  judge?(executed: ExecutedProcess): ExecutedProcess;
  /** Reads from the output of a success why it is a degraded one. */
  warningOf?(stdout: string): string | undefined;
}

/** Everything in it is redacted. */
export type PerformedProcess =
  & ExecutedProcess
  & Pick<Performed<ExecutedProcess>, "id" | "payload" | "outcomeUnknown">;

/** Throws only if a secret is missing or is not for it. Any other failure is part of what it gives. */
export async function performProcess(
  invocation: Invocation,
  options: ProcessActionOptions,
): Promise<PerformedProcess> {
  const { gateway: { credentials, vault: { redactor, sealer } }, journal, write, reserve } =
    options;
  let clear = invocation;
  const { id, payload, outcomeUnknown, details } = await perform<ExecutedProcess>({
    intent: { kind: "process", argv: invocation.argv, write },
    async check() {
      for (const name of Object.values(invocation.secrets ?? {})) {
        await credentials.forProcess(name);
      }
      clear = await unsealed(invocation, sealer);
    },
    async act() {
      const ran = await execute(clear, options);
      const { payload, ...executed } = storable(options.judge?.(ran) ?? ran);
      const { body, problem, wasStopped } = executed;
      return {
        payload,
        isRedacted: true,
        problem,
        warning: problem === undefined ? options.warningOf?.(body.stdout.text) : undefined,
        uncertain: isUncertain(executed, invocation),
        changedNothing: wasStopped,
        details: executed,
      };
    },
  }, { journal, redactor, reserve });
  return { ...details, id, payload, outcomeUnknown };
}

/** Puts credentials in the place of their marks, or throws: a process would use a mark as it is. */
async function unsealed(invocation: Invocation, sealer: Sealer): Promise<Invocation> {
  const { argv, env = {}, stdin } = invocation;
  const destination = { label: `the process ${argv[0]}` };
  const { value } = await sealer.unseal({ argv, env }, destination);
  if (!stdin || "file" in stdin) return { ...invocation, ...value };
  const text = await sealer.restore(stdin.text, destination);
  const base64 = stdin.base64 && btoa(await sealer.restore(atob(stdin.base64), destination));
  return { ...invocation, ...value, stdin: { text, base64 } };
}

function isUncertain(
  { body: { status, stdout, stderr }, problem, wasCutShort, connections }: ExecutedProcess,
  { argv }: Invocation,
): boolean {
  if (problem === undefined || !status.spawned) return false;
  return wasCutShort || status.timed_out ||
    mayHaveTakenEffect({
      argv,
      exit: status.exit?.code ?? 0,
      seconds: status.duration_ms / 1000,
      outputs: [stderr.text, stdout.text],
      connections,
    });
}
