/** The sessions that the daemon keeps. What one is, only its service knows. */
import { own } from "../base/json.ts";
import type { SessionInfo, SessionName, SessionUse } from "./protocol.ts";

export interface DaemonSession {
  handle(message: unknown): Promise<unknown>;
  /** Nothing while it is not connected. `pid` is that of its process, if it has one. */
  status(): { pid: number | null } | undefined;
  /** Also cuts short the messages that it is handling. It never rejects. */
  close(): Promise<void>;
}

/** For each service's name, the function that creates a session of it. */
export type Services = Record<string, () => DaemonSession>;

interface LiveSession {
  name: SessionName;
  identity: string;
  session: DaemonSession;
  /** Settles when the session that this one replaces has let go of its files and ports. */
  ready: Promise<unknown>;
  pending: Set<Promise<unknown>>;
  usedAt: number;
}

export class DaemonSessions {
  readonly #services: Services;
  readonly #kept = new Map<string, LiveSession>();
  readonly #leaving = new Map<LiveSession, Promise<void>>();

  constructor(services: Services) {
    this.#services = services;
  }

  get isEmpty(): boolean {
    return this.#kept.size + this.#leaving.size === 0;
  }

  async use({ service, subject, session, identity, message }: SessionUse): Promise<unknown> {
    const kept = this.#find({ service, subject, session }, identity);
    const answer = kept.ready.then(() => kept.session.handle(message));
    kept.pending.add(answer);
    try {
      return await answer;
    } finally {
      kept.pending.delete(answer);
      kept.usedAt = Date.now();
    }
  }

  async end(name: SessionName): Promise<void> {
    const kept = this.#kept.get(keyOf(name));
    if (kept) await this.#retire(kept);
  }

  /** Ends the sessions that have gone unused for so long, and forgets those that have broken off. */
  endIdle(milliseconds: number): void {
    for (const kept of this.#kept.values()) {
      const isOver = Date.now() - kept.usedAt >= milliseconds || !kept.session.status();
      if (kept.pending.size === 0 && isOver) this.#retire(kept);
    }
  }

  /** Does not wait for work in progress. */
  async endAll(): Promise<void> {
    const all = [...this.#kept.values(), ...this.#leaving.keys()];
    this.#kept.clear();
    await Promise.all(all.map(({ session }) => session.close()));
  }

  list(): SessionInfo[] {
    return [...this.#kept.values()].flatMap(({ name, session, pending, usedAt }) => {
      const status = session.status();
      const idle = pending.size > 0 ? 0 : Math.floor((Date.now() - usedAt) / 1000);
      return status ? [{ ...name, pid: status.pid, idle_seconds: idle }] : [];
    });
  }

  #find(name: SessionName, identity: string): LiveSession {
    const known = this.#kept.get(keyOf(name));
    if (known?.identity === identity) return known;
    const open = own(this.#services, name.service);
    if (!open) throw new Error(`there is no service ${name.service}`);
    const kept: LiveSession = {
      name,
      identity,
      session: open(),
      ready: known ? this.#retire(known) : Promise.resolve(),
      pending: new Set(),
      usedAt: Date.now(),
    };
    this.#kept.set(keyOf(name), kept);
    return kept;
  }

  /** Work in progress finishes first: a write that is cut short has no known outcome. */
  #retire(kept: LiveSession): Promise<void> {
    this.#kept.delete(keyOf(kept.name));
    const left = Promise.allSettled(kept.pending)
      .then(() => kept.session.close())
      .finally(() => this.#leaving.delete(kept));
    this.#leaving.set(kept, left);
    return left;
  }
}

function keyOf({ service, subject, session }: SessionName): string {
  return JSON.stringify([service, subject, session]);
}
