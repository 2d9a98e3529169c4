/** Does the work of an attempt: in a run of its own, in checkouts, within the sandbox. */
import { basename } from "node:path";
import type { JsonObject } from "../../base/json.ts";
import { RunRecord } from "../../engine/runs/record.ts";
import type { RunNote } from "../../engine/runs/store.ts";
import type { SchedulerEvent } from "../../engine/scheduler.ts";
import type { Gateway } from "../../actions/call/gateway.ts";
import { planSandbox, ProcessSandbox } from "../../actions/process/process_sandbox.ts";
import { execute } from "../../actions/process/execute.ts";
import { type Grant, toGrant } from "../../sandbox/grant.ts";
import { findProgram } from "../../sandbox/tools.ts";
import { headAndTail } from "../endings.ts";
import { removeTree } from "../../sandbox/folders.ts";
import { paragraphs } from "../stage/prompt.ts";
import {
  type AttemptRunner,
  Unavailable,
  type VerifierInput,
  type WorkerInput,
  type WorkerResult,
} from "./agent_provider.ts";
import type { Checkout, CommandRun, Judgment } from "./state.ts";
import { INTEGRATED, type TaskContract } from "./format/plan.ts";
import type { Repository } from "./git/repository.ts";
import type { FileChange, FileTree } from "./git/trees.ts";

const OUTPUT_BYTES = 6000;
/** Stands for the exit status of a command that a signal ended. */
const KILLED = 128;

const REMEDIES: Record<keyof Grant, string> = {
  read: "if the sandbox hid a file, --allow-read=PATH shows it",
  write: "the sandbox allows a write outside the checkout with --allow-write=PATH",
  net: "the sandbox allows no network",
  env: "the sandbox passes a variable with --allow-env=NAME",
};

export interface AttemptContext {
  gateway: Gateway;
  repository: Repository;
  /** The record of the plan's own run. */
  record: RunRecord;
  name: string;
  /** Where checkouts go. Their names start with its own. */
  scratch: string;
  /** The folder of the record, which holds what workers have said. */
  records: string;
  allowed: Partial<Grant>;
  unconfined: boolean;
  /** For each command and each agent. */
  seconds: number;
  signal: AbortSignal;
  warn(message: string): void;
}

type CheckoutRequest = { tree: FileTree; carried?: FileChange[]; id: string; isWritable: boolean };

/** A runner with no agents, which can only run verification commands. */
export class HostAttemptRunner implements AttemptRunner {
  readonly hasVerifier: boolean = false;
  protected readonly record: RunRecord;
  #isFinished = false;

  constructor(protected readonly context: AttemptContext, { id }: TaskContract) {
    const subject = { name: `${context.name} ${id}`, entry: context.records, digest: "" };
    const given = { labels: { parent: context.record.id } };
    this.record = RunRecord.create(context.gateway.home, subject, { kind: "attempt", given });
  }

  get id(): string {
    return this.record.id;
  }

  journal(event: SchedulerEvent): void {
    this.record.append(event);
  }

  note(note: RunNote): void {
    const redacted = this.context.gateway.vault.redactor.value(note as JsonObject) as RunNote;
    this.record.note({ stage: "host", ...redacted });
  }

  work(_assignment: WorkerInput): Promise<WorkerResult> {
    return Promise.reject(new Unavailable("no intelligence is there to work"));
  }

  verify(_input: VerifierInput): Promise<Pick<Judgment, "criteria" | "verifier">> {
    return Promise.reject(new Unavailable("no intelligence is there to verify"));
  }

  /** Runs the verification commands in a fresh checkout, which has only what would be delivered. */
  run({ id, commands }: TaskContract, tree: FileTree): Promise<CommandRun[]> {
    const { gateway, signal, seconds } = this.context;
    return this.inCheckout({ tree, id, isWritable: true }, async (sandbox) => {
      const ran: CommandRun[] = [];
      for (const command of commands) {
        const argv = [findProgram("bash", "/") ? "bash" : "sh", "-ec", command];
        const invocation = { argv, timeoutMs: seconds * 1000 };
        const { body, problem, hint } = await execute(invocation, { sandbox, gateway, signal });
        const { status, stdout, stderr } = body;
        signal.throwIfAborted();
        if (!status.spawned) throw new Unavailable(problem);
        const output = headAndTail(paragraphs([stdout.text, stderr.text, hint]), OUTPUT_BYTES);
        const code = status.exit?.kind === "code" ? status.exit.code : KILLED;
        ran.push({ command, exit: status.timed_out ? null : code, output });
      }
      return ran;
    });
  }

  finish(succeeded: boolean): void {
    this.#isFinished = true;
    this.record.finish(succeeded ? "succeeded" : "failed");
  }

  [Symbol.dispose](): void {
    if (!this.#isFinished) this.record.finish("interrupted");
    this.record[Symbol.dispose]();
  }

  protected async inCheckout<T>(
    { tree, carried, id, isWritable }: CheckoutRequest,
    work: (sandbox: ProcessSandbox, checkout: Checkout) => Promise<T>,
  ): Promise<T> {
    const { gateway: { home }, repository, scratch, records, allowed, unconfined, warn } =
      this.context;
    const { folders } = repository.store;
    const root = `${scratch}/${basename(scratch)}-${crypto.randomUUID().slice(0, 8)}`;
    const tmp = Deno.makeTempDirSync({ dir: scratch });
    try {
      const checkout = await repository.checkouts.add(root, tree, carried);
      const plan = planSandbox(home, {
        folder: checkout.folder,
        grant: { ...toGrant(undefined), read: [root], write: isWritable ? [root] : [] },
        implied: { read: [folders.root] },
        allowed: isWritable ? allowed : { ...allowed, write: [] },
        mentioned: [],
        provided: { read: [folders.commonDir, `${root}/.git`], hidden: [records], tmp },
        env: { ROTE_RUN_ID: this.context.record.id, ...id !== INTEGRATED && { ROTE_TASK_ID: id } },
        unconfined,
        remedies: REMEDIES,
      });
      return await work(new ProcessSandbox(home, plan, warn), checkout);
    } finally {
      repository.checkouts.remove(root);
      removeTree(tmp);
    }
  }
}
