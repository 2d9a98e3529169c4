/** A child process together with all that it starts, such as the server behind `npx`. */
import { delay } from "./time/delay.ts";

const POLL_MILLISECONDS = 20;

/** Starts a program as the leader of a new process group, with no terminal. */
export function spawnGroup(program: string, options: Deno.CommandOptions): Deno.ChildProcess {
  return new Deno.Command(program, { ...options, detached: true }).spawn();
}

/** Asks the whole group to end, and kills what is left of it after the grace. */
export async function endGroup(leader: Deno.ChildProcess, graceMilliseconds = 1000): Promise<void> {
  const deadline = Date.now() + graceMilliseconds;
  let remains = signalGroup(leader.pid, "SIGTERM");
  while (remains && Date.now() < deadline) {
    await delay(POLL_MILLISECONDS);
    remains = signalGroup(leader.pid, "SIGCONT");
  }
  if (remains) signalGroup(leader.pid, "SIGKILL");
  await leader.status;
}

/** Says whether the group had a member to signal. */
export function signalGroup(leader: number, signal: Deno.Signal): boolean {
  try {
    Deno.kill(-leader, signal);
    return true;
  } catch {
    return false;
  }
}

/** Each line of its input lists the live groups. When that closes, it kills the last list. */
const WATCH =
  'while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups';

/** All live groups share one watcher, since starting one costs as much as a short process. */
let watcher: { process: Deno.ChildProcess; input: WritableStreamDefaultWriter } | undefined;
const watched = new Set<number>();

/**
 * Gives the function that kills a process group. A watcher does it if rote itself is killed, from
 * the time that `ready` settles.
 */
export function watchGroup(leader: number): { (): Promise<unknown>; ready: Promise<void> } {
  watched.add(leader);
  const { process, input } = watcher ??= startWatcher();
  // If someone has killed the watcher, rote still ends the groups itself.
  const tell = () =>
    input.write(new TextEncoder().encode(`${[...watched].map((one) => -one).join(" ")}\n`))
      .catch(() => {});
  async function end(): Promise<void> {
    signalGroup(leader, "SIGKILL");
    watched.delete(leader);
    const told = tell();
    if (watched.size > 0) return await told;
    watcher = undefined;
    await Promise.all([input.close().catch(() => {}), process.status]);
  }
  let ending: Promise<void> | undefined;
  return Object.assign(() => ending ??= end(), { ready: tell() });
}

function startWatcher(): NonNullable<typeof watcher> {
  const process = new Deno.Command("/bin/sh", {
    args: ["-c", WATCH],
    clearEnv: true,
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }).spawn();
  return { process, input: process.stdin.getWriter() };
}
