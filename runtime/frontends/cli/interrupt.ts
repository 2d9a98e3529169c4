import type { ApiOperation, ApiSession } from "../../api/operation.ts";
import { Interrupted } from "../../base/errors.ts";
import { io } from "../../base/io.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Context } from "./command.ts";

const SIGNALS = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 } as const;
/** How long work has for the answers that it waits for, and to put its record in order. */
const GRACE_MILLISECONDS = 2000;

/** Says what an interruption has left behind. */
export type Aftermath = () => Pick<Interrupted, "message" | "hint" | "details"> | undefined;

/**
 * On a signal, aborts the work, and ends as that signal would have once the work has cleaned up, its
 * time is over or a second signal comes.
 */
export async function interruptible<T>(
  work: (signal: AbortSignal) => Promise<T>,
  aftermath?: Aftermath,
): Promise<T> {
  const controller = new AbortController();
  const givenUp = Promise.withResolvers<undefined>();
  let status: number | undefined;
  for (const [signal, number] of Object.entries(SIGNALS)) {
    io.addSignalListener(signal as Deno.Signal, () => {
      setTimeout(() => givenUp.resolve(undefined), status === undefined ? GRACE_MILLISECONDS : 0);
      status ??= 128 + number;
      controller.abort();
    });
  }
  const done = await Promise.race([work(controller.signal), givenUp.promise]).catch((error) => {
    if (status === undefined) throw error;
    return undefined;
  });
  if (status === undefined) return done!;
  const left = aftermath?.();
  if (left) throw new Interrupted(status, left);
  Deno.exit(status);
}

/**
 * Asks for work that is recorded. If it is interrupted, this says how far it came. Work that
 * `mayOnlyRead` is ended at once by a signal, until it has stored a write.
 */
export async function askInterruptibly<Input extends object, Output>(
  operation: ApiOperation<Input, Output>,
  input: NoInfer<Input>,
  { ask, workspaceFor }: Context,
  { mayOnlyRead = false, ...more }: Partial<ApiSession> & { mayOnlyRead?: boolean } = {},
): Promise<Awaited<Output>> {
  const workspace = await workspaceFor(operation);
  if (!workspace) return ask(operation, input, more);
  const [ids, controller] = [new Set<number>(), new AbortController()];
  const stored = Promise.withResolvers<void>();
  const onStored = (id: number) => stored.resolve(void ids.add(id));
  const start = () => ask(operation, input, { ...more, signal: controller.signal, onStored });
  const started = mayOnlyRead ? start() : undefined;
  if (started) {
    await Promise.race([stored.promise, started]);
    if (ids.size === 0) return started;
  }
  return interruptible((signal) => {
    signal.onabort = () => controller.abort();
    return started ?? start();
  }, () => aftermathOf(workspace, [...ids]));
}

function aftermathOf(workspace: Workspace, ids: number[]): ReturnType<Aftermath> {
  if (ids.length === 0) return undefined;
  const responses = ids.map((id) => workspace.response(id));
  const inDoubt = responses.filter((one) => "outcomeUnknown" in one && one.outcomeUnknown);
  const isOpen = inDoubt.length > 0;
  const lines = responses.map((response) => {
    if (response.status !== "failed") {
      return `@${response.id} had completed when it was interrupted`;
    }
    const doubt = inDoubt.includes(response) ? "; its outcome is unknown" : "";
    return `@${response.id} ended with ${response.problem}${doubt}`;
  });
  return {
    message: lines.join("\n  "),
    hint: isOpen ? "the same command would do those writes again" : undefined,
    details: { id: ids[0]!, outcome_unknown: isOpen },
  };
}
