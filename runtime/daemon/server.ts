/** The daemon: one process per home and version, which keeps sessions alive between commands. */
import { openLockFile } from "../base/store/file_lock.ts";
import { delay } from "../base/time/delay.ts";
import { reasonOf, RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { VERSION } from "../base/version.ts";
import { connectToDaemon } from "./client.ts";
import { DaemonSessions, type Services } from "./sessions.ts";
import { daemonFolder, findSocket, listen, removeOutside, removeSocket } from "./socket.ts";
import { Channel, type DaemonRequest, WANTED_VERSION } from "./protocol.ts";

const DEFAULTS = {
  version: VERSION,
  /** How long a session is kept after its last use. */
  sessionSeconds: 1800,
  /** How long the daemon stays with no session. */
  emptySeconds: 30,
  sweepSeconds: 2,
};
const REQUEST_SECONDS = 30;
const HANDOVER_SECONDS = 15;

type DaemonOptions = typeof DEFAULTS;

export class Daemon {
  /** Settles when it has stopped, and every session has ended. */
  readonly finished: Promise<void>;
  readonly #home: Home;
  readonly #folder: string;
  readonly #options: DaemonOptions;
  readonly #sessions: DaemonSessions;
  readonly #lock: Deno.FsFile;
  readonly #listener: Deno.Listener;
  readonly #address: string | undefined;
  readonly #sweeper: ReturnType<typeof setInterval>;
  readonly #callers = new Set<Promise<void>>();
  #busyAt = Date.now();
  #stopped: Promise<void> | undefined;

  private constructor(home: Home, services: Services, lock: Deno.FsFile, options: DaemonOptions) {
    this.#home = home;
    this.#folder = daemonFolder(options.version);
    this.#options = options;
    this.#sessions = new DaemonSessions(services);
    this.#lock = lock;
    this.#listener = listen(home, this.#folder);
    this.#address = findSocket(home, this.#folder);
    this.#sweeper = setInterval(() => this.#sweep(), options.sweepSeconds * 1000);
    this.finished = this.#accept();
  }

  static async start(
    home: Home,
    services: Services,
    options: Partial<DaemonOptions> = {},
  ): Promise<Daemon> {
    const all = { ...DEFAULTS, ...options };
    const wanted = Deno.env.get(WANTED_VERSION) ?? all.version;
    if (wanted !== all.version) {
      const message =
        `rote ${all.version} was installed while this program ran with ${wanted}: start it again`;
      throw new RoteError("usage", message);
    }
    return new Daemon(home, services, await takeLock(home, daemonFolder(all.version)), all);
  }

  stop(): Promise<void> {
    return this.#stopped ??= this.#shutDown();
  }

  async #shutDown(): Promise<void> {
    clearInterval(this.#sweeper);
    this.#listener.close();
    // If the home was removed and made again, its socket is another daemon's.
    if (this.#hasLostHome()) removeOutside(this.#address);
    else removeSocket(this.#home, this.#folder);
    await this.#sessions.endAll();
    this.#lock.close();
  }

  #hasLostHome(): boolean {
    return this.#lock.statSync().nlink === 0;
  }

  async #accept(): Promise<void> {
    try {
      for await (const connection of this.#listener) {
        const served = this.#serve(connection).finally(() => this.#callers.delete(served));
        this.#callers.add(served);
      }
    } finally {
      await this.stop();
      await Promise.all(this.#callers);
    }
  }

  async #serve(connection: Deno.Conn): Promise<void> {
    using channel = new Channel(connection);
    if (this.#stopped) return;
    try {
      await channel.write({ version: this.#options.version, pid: Deno.pid });
      const request = await channel.read<DaemonRequest>(REQUEST_SECONDS);
      if (!request) return;
      const reply = await this.#answer(request).then(
        (value) => ({ value: value ?? null }),
        (error) => ({ error: reasonOf(error) }),
      );
      await channel.write(reply);
    } catch {
      // A caller that has gone, or that sent no JSON, is no reason to fail the others.
    }
  }

  async #answer(request: DaemonRequest): Promise<unknown> {
    if (request.verb === "stop") return await this.stop();
    if (request.verb === "list") return this.#sessions.list();
    if (request.verb === "end") return await this.#sessions.end(request);
    if (request.verb !== "use") throw new Error(`there is no request ${request.verb}`);
    if (this.#stopped) throw new Error("it is stopping");
    this.#busyAt = Date.now();
    return await this.#sessions.use(request);
  }

  #sweep(): void {
    this.#sessions.endIdle(this.#options.sessionSeconds * 1000);
    if (!this.#sessions.isEmpty) this.#busyAt = Date.now();
    const isIdle = this.#callers.size === 0 &&
      Date.now() - this.#busyAt >= this.#options.emptySeconds * 1000;
    const isUnreachable = this.#hasLostHome() || !this.#home.has(`${this.#folder}/socket`);
    if (isIdle || isUnreachable) this.stop();
  }
}

/** Takes the daemon's lock. A holder that does not answer is starting or stopping, so it waits. */
async function takeLock(home: Home, folder: string): Promise<Deno.FsFile> {
  const lock = openLockFile(home, `${folder}/serve.lock`);
  const deadline = Date.now() + HANDOVER_SECONDS * 1000;
  while (!lock.tryLockSync(true)) {
    const other = await connectToDaemon(home, folder);
    other?.channel[Symbol.dispose]();
    if (other || Date.now() > deadline) {
      lock.close();
      throw new RoteError("already_exists", "this home has a daemon already", {
        hint: "rote daemon stop ends it",
      });
    }
    await delay(25);
  }
  return lock;
}
