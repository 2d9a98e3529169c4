/** Runs every process, from a step, a script Play or `proc run`: confine, run, redact, judge. */
import { resolve } from "node:path";
import type { ExecRequest } from "../../../sdk/ts/messages.ts";
import type { ProcessBody } from "../../../sdk/ts/process.ts";
import { RoteError } from "../../base/errors.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Gateway } from "../call/gateway.ts";
import { isStartFailure } from "../../sandbox/confine.ts";
import { OUTPUT_LIMIT_MIB } from "../../sandbox/run_process.ts";
import type { FinishedProcess, RunProcessOptions } from "../../sandbox/run_process.ts";
import type { Redactor } from "../../vault/redaction.ts";
import { beginCaptures } from "./captures.ts";
import type { ProcessSandbox, SandboxedExit } from "./process_sandbox.ts";
import {
  partOfStream,
  streamBytes,
  toExit,
  toStreamBody,
  unstartedBody,
  wholeStream,
} from "./process_body.ts";
import { sealOutput } from "./sealed_output.ts";

const STDERR_LIMIT_MIB = 16;
const LINES_QUOTED = 3;

/** A process with all its references resolved. It is plain data. */
export interface Invocation extends Omit<ExecRequest, "stdin"> {
  /** The name in the vault of each variable that is a secret. */
  secrets?: Record<string, string>;
  stdin?: { file: string } | { text: string; base64?: string };
  okExit?: number[];
  timeoutMs: number;
}

export interface ExecuteOptions
  extends Pick<RunProcessOptions, "write" | "signal" | "stopSignal" | "onOutput"> {
  sandbox: ProcessSandbox;
  gateway: Gateway;
}

/** Everything in it is redacted. */
export interface ExecutedProcess extends Pick<FinishedProcess, "connections"> {
  body: ProcessBody;
  /** Why it failed, such as "exit status 2". */
  problem?: string;
  hint?: string;
  /** It was cut short, so nothing says how much of its work it did. */
  wasCutShort: boolean;
  /** It ran in the background, and ended because it was asked to. */
  wasStopped?: boolean;
}

/** Throws only if a secret is missing. Any other failure is part of what it gives. */
export async function execute(
  invocation: Invocation,
  options: ExecuteOptions,
): Promise<ExecutedProcess> {
  const { sandbox, gateway: { credentials, vault } } = options;
  const { argv, cwd, stdin, capture, timeoutMs } = invocation;
  const env = { ...invocation.env };
  for (const [variable, name] of Object.entries(invocation.secrets ?? {})) {
    env[variable] = await credentials.forProcess(name);
  }
  const body = bodyBeforeStart(invocation, options);
  const stdinFile = stdin && "file" in stdin ? stdin.file : undefined;
  try {
    const finishCaptures = await beginCaptures(sandbox, { capture, stdinFile, cwd });
    const startedAt = Date.now();
    const finished = await sandbox.run({ argv, env, within: { cwd, stdinFile } }, {
      ...options,
      stdin: stdin && "text" in stdin ? streamBytes(stdin) : undefined,
      seconds: timeoutMs / 1000,
      stderrBytes: STDERR_LIMIT_MIB * 2 ** 20,
    });
    fillIn(body, finished, vault.namedRedactor);
    body.status.duration_ms = Date.now() - startedAt;
    const { stderr } = body;
    await sealOutput(body, { vault, sandbox, isPlain: invocation.plainOutput });
    if (capture?.stdout && vault.namedRedactor.bytes(finished.stdout) !== finished.stdout) {
      throw new RoteError("step_failed", `${capture.stdout.file} would hold a secret`);
    }
    body.files = !body.status.spawned ? [] : await finishCaptures({
      stdout: () => finished.stdout,
      stderr: () => streamBytes(stderr),
    });
    const problem = problemOf(body, finished, invocation);
    // A process that exited well despite a hidden file has made its writes, and must not be
    // repeated.
    const wentOn = finished.missed !== undefined && isOk(finished.exit, invocation);
    const wasCutShort = problem !== undefined && (wentOn || body.status.exit?.kind === "signal");
    const { remedy, connections } = finished;
    return { body, problem, hint: problem && remedy, wasCutShort, connections };
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    const problem = vault.redactor.text(error.message);
    const wasCutShort = body.status.spawned;
    const reason = wasCutShort ? `output that was not saved (${problem})` : problem;
    return { body, problem: reason, hint: error.hint, wasCutShort };
  }
}

/** Adds the body as JSON text, which may be too long: a control character takes six bytes. */
export function storable(executed: ExecutedProcess): ExecutedProcess & { payload: string } {
  try {
    return { ...executed, payload: JSON.stringify(executed.body) };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const { bytes } = executed.body.stdout;
    const stdout = { ...toStreamBody("", bytes), preview_bytes: 0, truncated: true };
    const problem = "more binary output than JSON can hold; have it write to a file";
    return storable({ body: { ...executed.body, stdout }, problem, wasCutShort: true });
  }
}

export function bodyBeforeStart(
  { argv, cwd = ".", timeoutMs }: Invocation,
  { sandbox, gateway }: ExecuteOptions,
): ProcessBody {
  const folder = resolve(sandbox.plan.folder, cwd);
  return unstartedBody({ argv, cwd: folder, timeoutMs }, gateway.vault.redactor);
}

/** What went wrong in a sentence, with the last that the process said about it. */
export function describeFailure(
  { body, problem }: Pick<ExecutedProcess, "body" | "problem">,
): string {
  if (!body.status.spawned) return problem!;
  const lines = body.stderr.text.slice(-2000).trim().split("\n").slice(-LINES_QUOTED);
  const said = clip(oneLine(lines.join("\n")), 400);
  const verb = body.status.timed_out ? "timed out, with" : "failed with";
  return `${body.invocation.argv[0]} ${verb} ${problem}${said && `: ${said}`}`;
}

function fillIn(body: ProcessBody, finished: FinishedProcess, redactor: Redactor): void {
  const { exit, stopped, stdout, stderr, stderrSize, stderrIsCut } = finished;
  body.status.spawned = exit === 0 || stdout.length > 0 || !isStartFailure(stderr);
  body.status.exit = toExit(exit);
  body.status.timed_out = stopped === "timeout";
  body.stdout = wholeStream(stdout, redactor);
  body.stdout.truncated = stopped === "output_limit";
  body.stderr = stderrIsCut
    ? partOfStream(stderr.replace(/^[^\n]*\n?/, ""), stderrSize, redactor)
    : wholeStream(finished.stderrTail, redactor);
}

function isOk(exit: number | null, { okExit = [0] }: Pick<Invocation, "okExit">): boolean {
  return exit !== null && okExit.includes(exit);
}

function problemOf(
  { status, stderr, invocation }: ProcessBody,
  { exit, stopped, missed }: SandboxedExit,
  { okExit, timeoutMs }: Invocation,
): string | undefined {
  if (!status.spawned) {
    const reason = oneLine(stderr.text).replace(/^\S+: (\d+: |line \d+: )?(exec: )?/, "");
    return `cannot run ${invocation.argv[0]}: ${clip(reason, 400)}`;
  }
  if (stopped === "timeout") return `no end within ${timeoutMs} ms`;
  if (stopped === "output_limit") return `more than ${OUTPUT_LIMIT_MIB} MiB of output`;
  if (isOk(exit, { okExit })) return missed && "a file that the sandbox hides";
  return status.exit?.kind === "signal" ? `signal ${status.exit.signal}` : `exit status ${exit}`;
}
