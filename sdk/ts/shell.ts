/** Processes, as a script asks for them. They run confined, in the run's scratch folder. */
import { guardBinaryOutput } from "./traps.ts";
import { ask } from "./host.ts";
import type { ExecRequest } from "./messages.ts";
import type { Dependency, Exit, ProcessBody, ProcessFile } from "./process.ts";
import { writeAll } from "./write_all.ts";

export interface ExecOptions extends Omit<ExecRequest, "stdin"> {
  stdin?: string | ExecRequest["stdin"];
  /** Has no effect: the deps.toml of the package is checked before the script starts. */
  deps?: unknown;
}

export interface BackgroundOptions extends ExecOptions {
  /** Waits until the process has printed this. */
  readyLog?: string;
  readyTimeoutMs?: number;
  /** Says on standard error that it has started. */
  announce?: boolean;
}

export interface WaitOptions {
  timeoutMs?: number;
}

export interface JoinOptions extends WaitOptions {
  /** Whether to end the process if the work throws. It does by default. */
  stopOnWorkError?: boolean;
}

/** A process that has ended, or what a background one has done so far. */
export class ProcessResult {
  readonly body: ProcessBody;
  readonly stdout = { text: (): Promise<string> => Promise.try(() => this.body.stdout.text) };
  readonly stderr = { text: (): Promise<string> => Promise.try(() => this.body.stderr.text) };

  constructor(body: ProcessBody) {
    this.body = guardBinaryOutput(body);
  }

  get running(): boolean {
    return this.body.status.exit === null;
  }

  get success(): boolean {
    return this.body.status.exit?.code === 0;
  }

  /** Null while it runs. */
  exit(): Promise<Exit | null> {
    return Promise.resolve(this.body.status.exit);
  }

  files(): Promise<ProcessFile[]> {
    return Promise.resolve(this.body.files);
  }
}

/** A process in the background. It ends with the script at the latest. */
export class Job {
  constructor(readonly id: string) {}

  status(): Promise<ProcessResult> {
    return this.#ask("status");
  }

  /** Throws if it still runs when the time is up. */
  wait({ timeoutMs }: WaitOptions = {}): Promise<ProcessResult> {
    return this.#ask("wait", timeoutMs);
  }

  stop(): Promise<ProcessResult> {
    return this.#ask("stop");
  }

  /** Does other work, and then waits for the process. */
  async join<Value>(
    work: (job: Job) => Value | Promise<Value>,
    options: JoinOptions = {},
  ): Promise<{ value: Value; process: ProcessResult }> {
    let value: Value;
    try {
      value = await work(this);
    } catch (error) {
      if (options.stopOnWorkError ?? true) await this.stop();
      throw error;
    }
    return { value, process: await this.wait(options) };
  }

  follow(): never {
    throw lacking("follow a stream");
  }

  async #ask(verb: "status" | "wait" | "stop", timeoutMs?: number): Promise<ProcessResult> {
    return new ProcessResult(await ask({ type: "job", job: this.id, verb, timeoutMs }));
  }
}

export class Shell {
  /** Throws if the process cannot start or is cut short. An exit status is part of the result. */
  async exec(options: ExecOptions): Promise<ProcessResult> {
    return new ProcessResult(await ask({ type: "exec", process: requestOf(options) }));
  }

  /** Runs them one after another. */
  async execMany(list: ExecOptions[], { stopOnError = false } = {}): Promise<ProcessResult[]> {
    const results: ProcessResult[] = [];
    for (const options of list) {
      results.push(await this.exec(options));
      if (stopOnError && !results.at(-1)!.success) break;
    }
    return results;
  }

  async execBackground(options: BackgroundOptions): Promise<Job> {
    const { readyLog, readyTimeoutMs, announce, argv } = options;
    const process = requestOf(options);
    const job = new Job(await ask({ type: "spawn", process, readyLog, readyTimeoutMs }));
    if (announce) writeAll(Deno.stderr, `  ${job.id} started: ${argv.join(" ")}\n`);
    return job;
  }

  async execBackgroundAndJoin<Value>(
    options: BackgroundOptions,
    work: (job: Job) => Value | Promise<Value>,
    joinOptions?: JoinOptions,
  ): Promise<{ value: Value; process: ProcessResult }> {
    return (await this.execBackground(options)).join(work, joinOptions);
  }

  execStatus(job: Job | string): Promise<ProcessResult> {
    return jobOf(job).status();
  }

  execWait(job: Job | string, options?: WaitOptions): Promise<ProcessResult> {
    return jobOf(job).wait(options);
  }

  execStop(job: Job | string): Promise<ProcessResult> {
    return jobOf(job).stop();
  }

  /** Checks the deps.toml of the script's own package, which is the only manifest that it can name. */
  async depsCheck(
    { manifest = "deps.toml" } = {},
  ): Promise<{ ok: boolean; dependencies: Dependency[] }> {
    if (String(manifest).endsWith("deps.toml")) return await ask({ type: "deps" });
    throw new Error(`a script Play can check only its own deps.toml, and not ${manifest}`);
  }

  followFile(): never {
    throw lacking("follow a file");
  }

  followProcess(): never {
    throw lacking("follow a stream");
  }

  ptyRun(): never {
    throw lacking("give a process a terminal");
  }
}

function requestOf(options: ExecOptions): ExecRequest {
  const { argv, cwd, env, stdin, capture, plainOutput, timeoutMs } = options;
  const input = typeof stdin === "string" ? { text: stdin } : stdin;
  return { argv: argv?.map(String), cwd, env, stdin: input, capture, plainOutput, timeoutMs };
}

function jobOf(job: Job | string): Job {
  return typeof job === "string" ? new Job(job) : job;
}

function lacking(action: string): Error {
  return new Error(`rote cannot ${action}; use exec, or execBackground with readyLog`);
}
