/** A process that goes on in the background while its starter does other work. */
import type { ProcessBody } from "../../../sdk/ts/process.ts";
import { joinBytes } from "../../base/streams.ts";
import { shownText } from "../../base/utf8.ts";
import type { StreamName } from "../../sandbox/run_process.ts";
import { type PerformedProcess, performProcess, type ProcessActionOptions } from "./action.ts";
import { bodyBeforeStart, type ExecutedProcess, type Invocation } from "./execute.ts";
import { partOfStream } from "./process_body.ts";
import { sealOutput } from "./sealed_output.ts";

const READY_MILLISECONDS = 30_000;
const TAIL_BYTES = 16_384;

export class BackgroundJob {
  /** A process that ends because it was asked to has not failed. */
  readonly finished: Promise<PerformedProcess>;
  readonly #options: ProcessActionOptions;
  readonly #body: ProcessBody;
  readonly #hasPlainOutput: boolean | undefined;
  readonly #startedAt = Date.now();
  readonly #stop = new AbortController();
  readonly #streams = { stdout: new Tail(), stderr: new Tail() };
  readonly #readyLog: string | undefined;
  readonly #ready = Promise.withResolvers<void>();
  #isReady = false;
  #lateness = "";

  constructor(invocation: Invocation, options: ProcessActionOptions & { readyLog?: string }) {
    this.#options = options;
    this.#readyLog = options.readyLog;
    this.#hasPlainOutput = invocation.plainOutput;
    this.#body = bodyBeforeStart(invocation, options);
    this.finished = performProcess(invocation, {
      ...options,
      stopSignal: this.#stop.signal,
      onOutput: (name, bytes) => this.#hear(name, bytes),
      judge: (executed) => this.#judge(executed),
    });
  }

  /** Waits for its ready text. If that does not come, the process has ended and failed. */
  async whenReady(milliseconds = READY_MILLISECONDS): Promise<boolean> {
    if (this.#readyLog === undefined) return true;
    const timer = setTimeout(() => {
      this.#lateness = ` within ${milliseconds} ms`;
      this.#stop.abort();
    }, milliseconds);
    await Promise.race([this.#ready.promise, this.finished]).finally(() => clearTimeout(timer));
    return this.#isReady;
  }

  stop(): Promise<ExecutedProcess> {
    this.#stop.abort();
    return this.finished;
  }

  /** Its body so far, with the last whole lines of each stream. */
  snapshot(): Promise<ProcessBody> {
    const { sandbox, gateway: { vault } } = this.#options;
    const part = (tail: Tail) => partOfStream(tail.lines(), tail.size, vault.namedRedactor);
    const { stdout, stderr } = this.#streams;
    const body = { ...this.withoutOutput(), stdout: part(stdout), stderr: part(stderr) };
    return sealOutput(body, { vault, sandbox, isPlain: this.#hasPlainOutput });
  }

  /** How many bytes it has printed. */
  get outputSize(): number {
    return this.#streams.stdout.size + this.#streams.stderr.size;
  }

  withoutOutput(): ProcessBody {
    const duration_ms = Date.now() - this.#startedAt;
    const status = { ...this.#body.status, spawned: true, duration_ms };
    const [stdout, stderr] = [this.#body.stdout, this.#body.stderr]
      .map((stream) => ({ ...stream, truncated: true }));
    return { ...this.#body, status, stdout: stdout!, stderr: stderr! };
  }

  #judge(executed: ExecutedProcess): ExecutedProcess {
    const { body, problem } = executed;
    const wasStopped = this.#stop.signal.aborted;
    const neverReady = this.#readyLog !== undefined && !this.#isReady;
    if (neverReady && (this.#lateness !== "" || (!wasStopped && problem === undefined))) {
      const lack = `no ${JSON.stringify(this.#readyLog)} in its output${this.#lateness}`;
      return { ...executed, problem: lack };
    }
    return wasStopped && body.status.exit ? { body, wasCutShort: false, wasStopped } : executed;
  }

  #hear(name: StreamName, bytes: Uint8Array): void {
    const heard = this.#streams[name].add(bytes);
    const isAwaited = this.#readyLog !== undefined && this.#lateness === "";
    if (!isAwaited || !heard.includes(this.#readyLog)) return;
    this.#isReady = true;
    this.#ready.resolve();
  }
}

class Tail {
  size = 0;
  #bytes = new Uint8Array();
  #isCut = false;

  /** Adds bytes, and gives them with the text before them: a phrase can arrive in two pieces. */
  add(bytes: Uint8Array): string {
    this.size += bytes.length;
    const joined = joinBytes([this.#bytes, bytes]);
    this.#isCut ||= joined.length > TAIL_BYTES;
    this.#bytes = joined.slice(-TAIL_BYTES);
    return shownText(joined);
  }

  lines(): string {
    const text = shownText(this.#bytes);
    return text.slice(this.#isCut ? text.indexOf("\n") + 1 : 0, text.lastIndexOf("\n") + 1);
  }
}
