/** The client of the daemon. Every MCP call loads this file, so it must import little. */
import { RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { daemonFolder, daemonFolders, findSocket } from "./socket.ts";
import { Channel, type DaemonReply, type DaemonRequest, type Greeting } from "./protocol.ts";
import type { SessionInfo, SessionName, SessionUse } from "./protocol.ts";

const PROMPT_SECONDS = 30;

/** The daemon accepted a request and never answered, so the request's outcome is unknown. */
export class AnswerLost extends Error {}

export interface DaemonConnection extends Greeting {
  channel: Channel;
}

export interface DaemonStatus extends Greeting {
  sessions: SessionInfo[];
}

/** Hands a message to a session. The daemon and the session are started if need be. */
export async function useSession(home: Home, use: SessionUse, seconds: number): Promise<unknown> {
  const daemon = await connectToDaemon(home) ??
    await (await import("./start.ts")).startDaemon(home);
  return askDaemon(daemon, { verb: "use", ...use }, seconds);
}

export async function endSession(home: Home, name: SessionName, folder?: string): Promise<void> {
  const daemon = await connectToDaemon(home, folder);
  if (daemon) await askDaemon(daemon, { verb: "end", ...name });
}

/** Ends every session of a subject, such as an adapter, in the daemons of all versions. */
export async function endSessionsOf(home: Home, subject: string): Promise<void> {
  for (const folder of daemonFolders(home)) {
    for (const one of (await daemonStatus(home, folder))?.sessions ?? []) {
      if (one.subject === subject) await endSession(home, one, folder);
    }
  }
}

/** The daemon and its live sessions, if one runs. By default it is that of this version. */
export async function daemonStatus(home: Home, folder?: string): Promise<DaemonStatus | undefined> {
  const daemon = await connectToDaemon(home, folder);
  if (!daemon) return undefined;
  const sessions = await askDaemon(daemon, { verb: "list" }) as SessionInfo[];
  return { pid: daemon.pid, version: daemon.version, sessions };
}

export async function otherDaemons(home: Home): Promise<DaemonStatus[]> {
  const folders = daemonFolders(home).filter((folder) => folder !== daemonFolder());
  const found = await Promise.all(folders.map((folder) => daemonStatus(home, folder)));
  return found.filter((status) => status !== undefined);
}

/** Returns once every session of every version has ended, and says whether a daemon ran. */
export async function stopDaemon(home: Home): Promise<boolean> {
  const stopped = await Promise.all(
    daemonFolders(home).map(async (folder) => {
      const daemon = await connectToDaemon(home, folder);
      if (daemon) await askDaemon(daemon, { verb: "stop" });
      return daemon !== undefined;
    }),
  );
  return stopped.includes(true);
}

/** Gives undefined if no daemon listens, or if it is shutting down. */
export async function connectToDaemon(
  home: Home,
  folder?: string,
): Promise<DaemonConnection | undefined> {
  const path = findSocket(home, folder);
  const connection = path && await Deno.connect({ transport: "unix", path }).catch(() => undefined);
  if (!connection) return undefined;
  const channel = new Channel(connection);
  const greeting = await channel.read<Greeting>(PROMPT_SECONDS);
  if (greeting) return { ...greeting, channel };
  channel[Symbol.dispose]();
}

async function askDaemon(
  daemon: DaemonConnection,
  request: DaemonRequest,
  seconds = PROMPT_SECONDS,
): Promise<unknown> {
  using channel = daemon.channel;
  await channel.write(request);
  const answer = await channel.read<DaemonReply>(seconds);
  if (!answer) throw new AnswerLost(`no answer from rote's daemon (process ${daemon.pid})`);
  if ("value" in answer) return answer.value;
  throw new RoteError("internal", `rote's daemon refused a request: ${answer.error}`, {
    hint: "rote daemon stop, then try again",
  });
}
