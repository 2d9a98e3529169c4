/** Runs a process to its end, and leaves none of its descendants behind. */
import { signalGroup, watchGroup } from "../base/process_group.ts";
import { joinBytes, readLimited } from "../base/streams.ts";
import { LONGEST_TIMER_MS } from "../base/time/delay.ts";
import { shownText } from "../base/utf8.ts";
import { confinedChildOf } from "./bubblewrap.ts";
import type { Confinement } from "./confine.ts";
import { ConnectionCounter, type Connections } from "./connections.ts";

export const OUTPUT_LIMIT_MIB = 256;
const GRACE_MILLISECONDS = 3000;
/** Waits for a line of input before it runs the command, so that nothing runs unwatched. */
const STARTER = ["/bin/sh", "-c", 'read -r line && exec "$@"', "rote"];

export type StreamName = "stdout" | "stderr";

export interface RunProcessOptions {
  stdin?: string | Uint8Array<ArrayBuffer>;
  seconds: number;
  /** It may write, so if it fails it matters whether it had connected to anything. */
  write?: boolean;
  /** How much of the end of its standard error is kept. */
  stderrBytes?: number;
  /** Kills it at once. */
  signal?: AbortSignal;
  /** Asks it to end, and kills it if it has not after three seconds. */
  stopSignal?: AbortSignal;
  onOutput?(stream: StreamName, bytes: Uint8Array): void;
}

export interface FinishedProcess {
  /** The exit status, which is 128+n after a signal. Null if rote killed the process. */
  exit: number | null;
  /** Why rote killed it. */
  stopped?: "timeout" | "output_limit" | "request";
  /** The connections that it made, if it may write and the system can tell. */
  connections?: Connections;
  /** All that it printed, or nothing if that was over the limit. */
  stdout: Uint8Array<ArrayBuffer>;
  /** The end of its standard error, for messages and as it was written. */
  stderr: string;
  stderrTail: Uint8Array;
  stderrSize: number;
  stderrIsCut: boolean;
}

export async function runProcess(
  ready: Confinement,
  options: RunProcessOptions,
): Promise<FinishedProcess> {
  const { stdin = "", seconds, stderrBytes = 8192, signal, stopSignal, onOutput } = options;
  signal?.throwIfAborted();
  const counter = options.write && ready.hasNetwork ? new ConnectionCounter(ready) : undefined;
  const [program, ...args] = [...counter?.starter ?? STARTER, ...ready.command];
  const child = new Deno.Command(program!, {
    args,
    cwd: ready.folder,
    clearEnv: true,
    env: ready.env,
    detached: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const watch = counter?.starter ? undefined : watchGroup(child.pid);
  const endGroup = watch ?? (() => signalGroup(child.pid, "SIGKILL"));
  const input = new Blob([watch ? "\n" : "", stdin]).stream();
  // A program need not read its input.
  Promise.resolve(watch?.ready).then(() => input.pipeTo(child.stdin)).catch(() => {});
  const reading = new AbortController();
  let stopped: FinishedProcess["stopped"];
  const kill = (reason: FinishedProcess["stopped"]) => {
    stopped ??= reason;
    reading.abort();
    signalGroup(child.pid, "SIGKILL");
  };
  const timers = [setTimeout(() => kill("timeout"), Math.min(seconds * 1000, LONGEST_TIMER_MS))];
  const askToEnd = () => {
    const started = (counter?.starter && confinedChildOf(child.pid)) || child.pid;
    // A signal to bubblewrap itself kills everything at once, so its one child's group is asked.
    signalGroup((ready.confined && confinedChildOf(started)) || child.pid, "SIGTERM");
    timers.push(setTimeout(() => kill("request"), GRACE_MILLISECONDS));
  };
  const over = new AbortController();
  signal?.addEventListener("abort", () => kill("request"), { signal: over.signal });
  stopSignal?.addEventListener("abort", askToEnd, { signal: over.signal });
  if (stopSignal?.aborted) kill("request");
  const output = (name: StreamName) =>
    until(reading.signal, child[name], (bytes) => onOutput?.(name, bytes));
  const [{ code }, stdout, stderr] = await Promise.all([
    child.status.finally(endGroup),
    readLimited(output("stdout"), OUTPUT_LIMIT_MIB).catch(() => {
      kill("output_limit");
      return new Uint8Array();
    }),
    readTail(output("stderr"), stderrBytes),
  ]).finally(() => {
    timers.forEach(clearTimeout);
    over.abort();
  });
  return {
    exit: stopped ? null : code,
    stopped,
    connections: counter?.finish(),
    stdout,
    ...stderr,
  };
}

/** Ends early on the signal: an unconfined daemon can leave the group and hold the pipe open. */
function until(
  signal: AbortSignal,
  stream: ReadableStream<Uint8Array>,
  observe: (bytes: Uint8Array) => void,
) {
  return stream.pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      start: (controller) => signal.addEventListener("abort", () => controller.terminate()),
      transform(bytes, controller) {
        observe(bytes);
        controller.enqueue(bytes);
      },
    }),
  );
}

async function readTail(stream: ReadableStream<Uint8Array>, limit: number) {
  let chunks: Uint8Array[] = [];
  let [size, held] = [0, 0];
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    held += chunk.length;
    if (held > 2 * limit) [chunks, held] = [[joinBytes(chunks).slice(-limit)], limit];
  }
  const stderrTail = joinBytes(chunks).subarray(-limit);
  return { stderr: shownText(stderrTail), stderrTail, stderrSize: size, stderrIsCut: size > limit };
}
