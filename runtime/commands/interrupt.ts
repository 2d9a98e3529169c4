const SIGNALS = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 } as const;
/** How long work has to put its record in order, which a prompt or a slow server can keep it from. */
const GRACE_MILLISECONDS = 1000;

/** On a signal, aborts the work, and exits as that signal would have once the work has cleaned up. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let status: number | undefined;
  for (const [signal, number] of Object.entries(SIGNALS)) {
    Deno.addSignalListener(signal as Deno.Signal, () => {
      status ??= 128 + number;
      controller.abort();
      setTimeout(() => Deno.exit(status), GRACE_MILLISECONDS);
    });
  }
  try {
    return await work(controller.signal);
  } finally {
    if (status !== undefined) Deno.exit(status);
  }
}
