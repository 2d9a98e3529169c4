import {
  advance,
  type NodeSpec,
  type SchedulerEvent,
  type SchedulerState,
  type StartCommand,
} from "./scheduler.ts";

export interface NodeRunner {
  /** Does a node's work. It reports a failure as an event; a rejection ends the whole run. */
  work(start: StartCommand): Promise<SchedulerEvent>;
  /** Stores an event before anything acts on it. */
  journal(event: SchedulerEvent): void;
}

/** Runs a graph in this process, starting each node the moment the scheduler allows. */
export function drive(
  nodes: NodeSpec[],
  worker: NodeRunner,
  { state, signal }: { state: SchedulerState; signal?: AbortSignal },
): Promise<void> {
  signal?.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  let stopped = false;

  function apply(event: SchedulerEvent): void {
    if (stopped) return;
    worker.journal(event);
    for (const command of advance(state, event).commands) {
      if (command.type === "finish") resolve();
      else worker.work(command).then(apply).catch(stop);
    }
  }

  function stop(error: unknown): void {
    stopped = true;
    reject(error);
  }

  const interrupt = () => stop(signal!.reason);
  signal?.addEventListener("abort", interrupt);
  apply({ type: "begun", nodes });
  return promise.finally(() => signal?.removeEventListener("abort", interrupt));
}
