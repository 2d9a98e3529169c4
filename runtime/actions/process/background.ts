/**
 * Recorded processes that outlive their command. Each has a supervisor, a rote of its own, which
 * keeps its `@N` up to date and holds the lock of its lease for as long as it runs.
 */
import type { ProcessBody } from "../../../sdk/ts/process.ts";
import type { Journal } from "../journal.ts";
import { delay } from "../../base/time/delay.ts";
import { RoteError, unlessMissing } from "../../base/errors.ts";
import { isLocked, tryLock } from "../../base/store/file_lock.ts";
import { type Home, pathOf } from "../../base/home.ts";
import { installed } from "../../base/installation.ts";
import { stringifyJson } from "../../base/json.ts";
import { spawnGroup } from "../../base/process_group.ts";
import { LineSplitter } from "../../daemon/lines.ts";
import { Gateway } from "../call/gateway.ts";
import type { ProcessRecord } from "../../workspace/trace.ts";
import { type Lease, Workspace } from "../../workspace/workspace.ts";
import { ProcessSandbox } from "./process_sandbox.ts";
import { BackgroundJob } from "./job.ts";
import { type PreparedProcess, processJournal } from "./recording.ts";

const SNAPSHOT_MILLISECONDS = 250;
/** Without a text to wait for, a program that cannot start at all shows within this time. */
const SETTLE_MILLISECONDS = 150;

export interface SupervisorRequest extends PreparedProcess {
  workspace: string;
  lentSecrets: [string, string][];
  readyLog?: string;
  readyTimeoutMs?: number;
}

/** What a supervisor tells the command that started it. */
interface BackgroundStart {
  lease: Lease;

  hint?: string;
  warnings: string[];
}

export interface LeaseState {
  lease: string;
  id: number;
  /** `lost` is a process whose supervisor was killed, and which ended with it. */
  state: "running" | "exited" | "lost";
  record: ProcessRecord;
  body: ProcessBody;
}

function leaseName({ id }: Pick<Lease, "id">): string {
  return `proc-${id}`;
}

export async function startInBackground(
  home: Home,
  assignment: SupervisorRequest,
): Promise<BackgroundStart> {
  const supervisor = spawnGroup(pathOf(installed("bin/rote")), {
    args: ["proc", "supervise"],
    cwd: "/",
    env: { ROTE_HOME: home.root },
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
  });
  await new Blob([JSON.stringify(assignment)]).stream().pipeTo(supervisor.stdin);
  const splitter = new LineSplitter();
  for await (const bytes of supervisor.stdout) {
    const [line] = splitter.push(bytes);
    if (!line?.startsWith('{"lease"')) continue;
    // Not earlier, or a program with nothing else to wait for would end before this answer.
    supervisor.unref();
    return JSON.parse(line);
  }
  throw new RoteError("internal", "the supervisor of the process ended before it started it");
}

/** The supervisor's whole life. SIGTERM asks it to stop the process. */
export async function supervise(
  home: Home,
  { invocation, plan, readyLog, readyTimeoutMs, ...assignment }: SupervisorRequest,
  announce: (started: BackgroundStart) => void,
): Promise<void> {
  for (const pair of assignment.lentSecrets) home.lentSecrets.set(...pair);
  const workspace = new Workspace(home, assignment.workspace);
  const gateway = await Gateway.open(home);
  const warnings: string[] = [];
  const sandbox = new ProcessSandbox(home, plan, (message) => warnings.push(message));
  using locks = new DisposableStack();
  const leased = Promise.withResolvers<Lease>();
  let lease: Lease;
  let storedSize = 0;
  let hasEnded = false;
  let journal: Journal;
  const store = (body: ProcessBody, id?: number) => {
    const entry = { kind: "process", write, problem: "no end yet", outcomeUnknown: false } as const;
    return journal.record({ ...entry, payload: stringifyJson(body) }, id);
  };
  const storeProgress = async () => {
    const size = job.outputSize;
    const body = size > storedSize && await job.snapshot();
    // Its end, or later output, may have been stored while this was being sealed.
    if (!body || hasEnded || size <= storedSize) return;
    storedSize = size;
    store(body, lease.response);
  };
  /** The first entry takes the lease. Until the process ends, it shows the output so far. */
  const record: Journal["record"] = (entry, id) => {
    if (id !== undefined) {
      hasEnded = true;
      clearInterval(timer);
      return journal.record(entry, id);
    }
    lease = workspace.addLease((id) => {
      locks.use(tryLock(home, lockOf(workspace, id)));
      journal = processJournal(workspace, { ...assignment.record, lease: leaseName({ id }) });
      return store(job.withoutOutput());
    });
    leased.resolve(lease);
    return lease.response;
  };
  const { write } = assignment.record;
  const options = { sandbox, gateway, readyLog, write, journal: { record }, reserve: true };
  const job: BackgroundJob = new BackgroundJob(invocation, options);
  Deno.addSignalListener("SIGTERM", () => job.stop());
  const ended = job.finished.finally(() => locks.dispose());
  await Promise.race([leased.promise, ended]);
  const timer = setInterval(storeProgress, SNAPSHOT_MILLISECONDS);
  const isReady = await job.whenReady(readyTimeoutMs);
  const patience = delay(readyLog === undefined ? SETTLE_MILLISECONDS : 0);
  const early = await (isReady ? Promise.race([ended, patience]) : ended);
  if (!early) await storeProgress();
  announce({ lease: lease!, hint: early?.hint, warnings });
  await ended;
}

/** By its name, such as `proc-1`, or by its `@N`. */
export function findLease(workspace: Workspace, name: string): Lease {
  const lease = workspace.leases()
    .find((one) => [leaseName(one), `@${one.response}`].includes(name.toLowerCase()));
  if (lease) return lease;
  const message = `workspace ${workspace.name} has no background process ${name}`;
  throw new RoteError("not_found", message, { hint: "rote proc status lists them" });
}

export function leaseState(workspace: Workspace, lease: Lease): LeaseState {
  // The lock is checked before the record is read: once it is free, the record is final.
  const isRunning = isSupervised(workspace, lease);
  const response = workspace.response(lease.response);
  const body: ProcessBody = JSON.parse(workspace.payload(response));
  const hasEnded = body.status.exit !== null || !body.status.spawned;
  const state = hasEnded ? "exited" : isRunning ? "running" : "lost";
  const record = response as ProcessRecord;
  return { lease: leaseName(lease), id: lease.response, state, record, body };
}

/** Gives the state once it has ended, or when the time is up. */
export async function waitFor(
  workspace: Workspace,
  lease: Lease,
  { timeoutMs = Infinity, pollMs = 50 }: { timeoutMs?: number; pollMs?: number } = {},
): Promise<LeaseState> {
  const deadline = Date.now() + timeoutMs;
  while (isSupervised(workspace, lease) && Date.now() < deadline) {
    await delay(Math.min(pollMs, deadline - Date.now()));
  }
  return leaseState(workspace, lease);
}

export function stopLease(workspace: Workspace, lease: Lease): Promise<LeaseState> {
  // The supervisor's pid may have been reused once its lock is free.
  if (isSupervised(workspace, lease)) unlessMissing(() => Deno.kill(lease.supervisor, "SIGTERM"));
  return waitFor(workspace, lease);
}

function isSupervised(workspace: Workspace, { id }: Lease): boolean {
  return isLocked(workspace.home, lockOf(workspace, id));
}

function lockOf({ name }: Workspace, lease: number): string {
  return `rote/locks/${name}.${leaseName({ id: lease })}`;
}
