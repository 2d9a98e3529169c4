/** Work that a script has started, with a line of progress for each piece on standard error. */
import { send, started } from "./host.ts";
import { writeAll } from "./write_all.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const TICK_MILLISECONDS = 100;
/** Without a terminal, only work that lasts this long says that it is running. */
const QUIET_MILLISECONDS = 1000;
const ERASE_LINE = "\r\x1b[K";

const { animate } = await started;

export interface TaskOptions {
  queue?: TaskQueue;
  label?: string;
  /** Returns at once, with a handle to wait on. */
  background?: boolean;
}

export interface Task<Result = unknown> {
  label: string;
  status: "running" | "completed" | "failed";
  result?: Result;
  error?: unknown;
}

export interface TaskHandle<Result = unknown> extends Task<Result> {
  /** Gives the result, or throws what the work threw. */
  wait(): Promise<Result>;
}

const unheard = new Set<Task>();
// Work that failed, or was cut off, while no one waited must not pass for a success.
addEventListener("unload", () => {
  const task = [...unheard].find(({ status }) => status !== "completed");
  if (!task || Deno.exitCode !== 0) return;
  const failure = task.error instanceof Error ? task.error.message : String(task.error);
  const text = task.status === "failed" ? failure : `it exited before ${task.label} had ended`;
  send({ type: "error", text });
});

export class TaskQueue {
  readonly all: TaskHandle[] = [];

  start<Result>(label: string, work: () => Promise<Result>): TaskHandle<Result> {
    const progress = new Progress(label);
    const done = work().then((result) => {
      Object.assign(task, { status: "completed", result });
      progress.end("✔", "completed");
      return result;
    }, (error) => {
      Object.assign(task, { status: "failed", error });
      progress.end("✘", `failed: ${String(error).split("\n")[0]}`);
      throw error;
    });
    done.catch(() => {});
    const task: TaskHandle<Result> = {
      label,
      status: "running",
      wait() {
        unheard.delete(task);
        return done;
      },
    };
    unheard.add(task);
    this.all.push(task);
    return task;
  }

  /** The results of all its tasks, in the order that they were started. */
  waitAll(): Promise<unknown[]> {
    return Promise.all(this.all.map((task) => task.wait()));
  }
}

class Progress {
  readonly #label: string;
  readonly #startedAt = performance.now();
  readonly #timer: ReturnType<typeof setTimeout>;

  constructor(label: string) {
    this.#label = label;
    let ticks = 0;
    const running = () => this.#line(SPINNER[ticks++ % SPINNER.length]!, "[running]");
    this.#timer = animate
      ? setInterval(() => writeAll(Deno.stderr, ERASE_LINE + running()), TICK_MILLISECONDS)
      : setTimeout(() => writeAll(Deno.stderr, `${running()}\n`), QUIET_MILLISECONDS);
  }

  end(mark: string, state: string): void {
    clearTimeout(this.#timer);
    writeAll(Deno.stderr, `${animate ? ERASE_LINE : ""}${this.#line(mark, state)}\n`);
  }

  #line(mark: string, state: string): string {
    const seconds = (performance.now() - this.#startedAt) / 1000;
    return `  ${mark} ${this.#label}  ${seconds.toFixed(1)}s  ${state}`;
  }
}
