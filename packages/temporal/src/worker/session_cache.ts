/** Keeps a worker's sessions between activities, since each begins with the checks of a whole run. */
import { cancellationDetails, Context } from "@temporalio/activity";
import type { WorkerConfig } from "./approval.ts";
import type { RunExecution } from "../messages.ts";
import { WorkerSession } from "./session.ts";

const HEARTBEAT_MILLISECONDS = 1000;
/** A worker is not told when a run has ended on another. */
const IDLE_SECONDS = 30;
const IDLE_SECONDS_WITH_STATE = 3600;

interface CachedSession {
  session: Promise<WorkerSession>;
  stop: AbortController;
  /** For each activity at work, the signal that Temporal has cancelled it or given it up. */
  users: Set<AbortSignal>;
  isOver: boolean;
  timer?: ReturnType<typeof setTimeout>;
}

export class SessionCache implements AsyncDisposable {
  readonly #config: WorkerConfig;
  readonly #cached = new Map<string, CachedSession>();

  constructor(config: WorkerConfig) {
    this.#config = config;
  }

  /** Does an activity's work in its run's session, and sends heartbeats. `isLast` ends the session. */
  async use<T>(
    occasion: RunExecution,
    work: (session: WorkerSession) => Promise<T>,
    { isLast = false } = {},
  ): Promise<T> {
    const key = occasion.execution;
    const cached = this.#keep(occasion);
    const context = Context.current();
    const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MILLISECONDS);
    context.cancelled.catch(() => {
      const { cancelRequested, workerShutdown } = cancellationDetails() ?? {};
      if (cancelRequested || workerShutdown || isAbandoned(cached)) cached.stop.abort();
    });
    clearTimeout(cached.timer);
    cached.users.add(context.cancellationSignal);
    try {
      return await work(await cached.session);
    } finally {
      clearInterval(heartbeat);
      cached.isOver ||= isLast || cached.stop.signal.aborted;
      await this.#leave(key, cached, context.cancellationSignal);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const [key, cached] of this.#cached) await this.#end(key, cached);
  }

  /** A session that was stopped can do no more work, though its last activities may still be ending. */
  #keep(occasion: RunExecution): CachedSession {
    const known = this.#cached.get(occasion.execution);
    if (known && !known.stop.signal.aborted) return known;
    const stop = new AbortController();
    const session = WorkerSession.open(occasion, this.#config, stop.signal);
    const cached = { session, stop, users: new Set<AbortSignal>(), isOver: false };
    this.#cached.set(occasion.execution, cached);
    return cached;
  }

  async #leave(key: string, cached: CachedSession, user: AbortSignal): Promise<void> {
    const session = await cached.session.catch(() => undefined);
    cached.users.delete(user);
    if (isAbandoned(cached)) cached.stop.abort();
    if (cached.users.size > 0) return;
    if (!session || cached.isOver) return await this.#end(key, cached);
    const seconds = session.keepsState ? IDLE_SECONDS_WITH_STATE : IDLE_SECONDS;
    cached.timer = setTimeout(() => this.#end(key, cached), seconds * 1000);
  }

  /** A session that fails to close must not fail work that is done. */
  async #end(key: string, cached: CachedSession): Promise<void> {
    clearTimeout(cached.timer);
    if (this.#cached.get(key) === cached) this.#cached.delete(key);
    await cached.session.then((session) => session[Symbol.asyncDispose]()).catch(() => {});
  }
}

/** Whether Temporal has given up every activity, as when the workflow is terminated. One may merely time out. */
function isAbandoned({ users }: CachedSession): boolean {
  return users.size > 0 && [...users].every(({ aborted }) => aborted);
}
