/** The processes that a script asks for through the SDK. */
import type { BodyRequest, ExecRequest } from "../../../sdk/ts/messages.ts";
import type { ProcessBody } from "../../../sdk/ts/process.ts";
import { LONGEST_TIMER_MS, withTimeout } from "../../base/time/delay.ts";
import { RoteError } from "../../base/errors.ts";
import { commandLine } from "../../base/text.ts";
import { performProcess } from "../../actions/process/action.ts";
import { checkDependencies, isUnmet } from "../../actions/process/dependencies.ts";
import type { ProcessSandbox } from "../../actions/process/process_sandbox.ts";
import { describeFailure, type Invocation } from "../../actions/process/execute.ts";
import { BackgroundJob } from "../../actions/process/job.ts";
import { unstartedBody } from "../../actions/process/process_body.ts";
import type { ScriptJournal } from "./script_journal.ts";
import type { PlayScope } from "../play_scope.ts";
import { processFailure } from "../process_failure.ts";

const EXEC_MILLISECONDS = 30_000;

type ProcessRequest = Extract<BodyRequest, { type: "exec" | "spawn" | "job" | "deps" }>;

/**
 * Play code must not gain the disk and the network by asking for `cat` and `curl`. So without
 * `permissions`, only a program that deps.toml lists gets what a process step would.
 */
export async function scriptSandbox(frame: PlayScope, program?: string): Promise<ProcessSandbox> {
  const { play: { permissions, manifest, body }, setting: { allowed = {} } } = frame;
  const sandbox = await frame.sandbox();
  const isListed = manifest?.tools.some(({ command }) => command === program);
  if (permissions || isListed || body !== "typescript") return sandbox;
  return sandbox.with({ read: sandbox.plan.provisions.named, net: allowed.net ?? false });
}

export class ScriptProcesses {
  readonly #frame: PlayScope;
  readonly #journal: ScriptJournal;
  readonly #jobs = new Map<string, BackgroundJob>();
  readonly #restored = new Map<string, ProcessBody>();
  #started = 0;
  readonly #over = new AbortController();
  readonly #signal: AbortSignal;

  constructor(frame: PlayScope, journal: ScriptJournal) {
    this.#frame = frame;
    this.#journal = journal;
    this.#signal = AbortSignal.any([this.#over.signal, frame.setting.signal ?? []].flat());
  }

  answer(request: ProcessRequest): Promise<unknown> {
    const { name, endpoints, body } = this.#frame.play;
    if (endpoints === undefined || body !== "typescript") {
      throw new RoteError("not_granted", `${name} may not ask rote for a process`, {
        hint:
          "only a script Play in TypeScript with a frontmatter may; its permissions say what they can reach",
      });
    }
    if (request.type === "exec") return this.#exec(request.process);
    if (request.type === "spawn") return this.#spawn(request);
    return request.type === "job" ? this.#attend(request) : this.#checkDependencies();
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#jobs.values()].map((job) => job.stop()));
    this.#over.abort(new RoteError("body_failed", "the script Play has ended"));
  }

  async #exec(request: ExecRequest): Promise<unknown> {
    const { run: { record }, setting: { gateway } } = this.#frame;
    const invocation = { ...request, timeoutMs: request.timeoutMs ?? EXEC_MILLISECONDS };
    const path = await this.#journal.pathOf(request);
    const response = await this.#journal.perform(path, {
      write: true,
      mayFail: true,
      describe: () => commandLine(request.argv),
      work: async () => {
        const done = await performProcess(invocation, await this.#optionsFor(invocation, path));
        if (!done.body.status.spawned || done.wasCutShort) throw processFailure(done);
        if (done.hint) this.#frame.setting.warn(`${describeFailure(done)}; ${done.hint}`);
        return done.id;
      },
    });
    if (response === undefined) {
      return unstartedBody({ ...invocation, cwd: "" }, gateway.vault.redactor);
    }
    const body: ProcessBody = JSON.parse(record.payload(response));
    if (body.status.spawned) return body;
    const reason = "it did not start before the resume";
    throw new RoteError("step_failed", `cannot run ${request.argv[0]}: ${reason}`);
  }

  /** A job with a `readyLog`, or one that was stopped, is taken for a server, which a resume restarts. */
  async #spawn({ process, readyLog, readyTimeoutMs }: ProcessRequest & { type: "spawn" }) {
    if (this.#frame.setting.rehearse) {
      await this.#exec(process);
      throw new RoteError("step_failed", "a rehearsal starts no process");
    }
    const invocation = { ...process, timeoutMs: process.timeoutMs ?? LONGEST_TIMER_MS };
    const path = await this.#journal.pathOf({ background: process });
    const id = `proc-${++this.#started}`;
    const { past, record } = this.#frame.run;
    const saved = past.saved.get(path);
    if (saved?.write) {
      this.#restored.set(id, JSON.parse(record.payload(saved.response)));
      return id;
    }
    const options = await this.#optionsFor(invocation, path);
    const write = readyLog === undefined;
    const job = new BackgroundJob(invocation, { ...options, write, readyLog });
    job.finished.catch(() => {});
    this.#jobs.set(id, job);
    if (await job.whenReady(readyTimeoutMs)) return id;
    throw processFailure(await job.finished);
  }

  async #attend({ job: id, verb, timeoutMs }: ProcessRequest & { type: "job" }): Promise<unknown> {
    if (this.#restored.has(id)) return this.#restored.get(id);
    const job = this.#jobs.get(id);
    if (!job) throw new RoteError("not_found", `there is no process ${id}`);
    if (verb === "stop") await job.stop();
    const longest = Math.min(timeoutMs ?? Infinity, LONGEST_TIMER_MS);
    const done = await withTimeout(job.finished, verb === "status" ? 0 : longest, undefined);
    if (done && !done.body.status.spawned) throw processFailure(done);
    if (done || verb === "status") return done ? done.body : job.snapshot();
    throw new RoteError("step_failed", `${id} is still running after ${timeoutMs} ms`);
  }

  async #checkDependencies(): Promise<unknown> {
    const { play: { manifest, folder, name }, setting: { gateway } } = this.#frame;
    if (!manifest) throw new RoteError("not_found", `${name} has no deps.toml`);
    const dependencies = await checkDependencies(gateway.home, manifest, { folder });
    return { ok: !dependencies.some(isUnmet), dependencies };
  }

  async #optionsFor({ argv }: Invocation, path: string) {
    const sandbox = await scriptSandbox(this.#frame, argv[0]);
    const { journal } = this.#frame.stepContext(path);
    this.#signal.throwIfAborted();
    const { gateway } = this.#frame.setting;
    return { sandbox, gateway, signal: this.#signal, journal, write: true };
  }
}
