/** Keeps the requests of this process at a pace that each host accepts, and repeats those that may be. */
import { delay } from "../../base/time/delay.ts";
import { RoteError } from "../../base/errors.ts";
import type { Outgoing, Reply } from "../protocol.ts";

const MAX_ATTEMPTS = 4;
/** For a request that loses its turn to others under a rate limit. */
const MAX_REFUSALS = 40;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 8000;
/** The gap between requests halves in this time, so a limit is tried again and a lifted one is noticed. */
const GAP_HALF_LIFE_MS = 5000;

interface PacingTerms {
  readOnly: boolean;
  /** The longest that it waits for a host that accepts nothing. */
  seconds: number;
  signal?: AbortSignal;
  onLongWait(seconds: number): void;
}

/**
 * When the next request to one host may leave. Until the host turns one away, that is at once.
 * Then all requests wait as long as it asks, and go on at half the rate that it refused.
 */
class HostPace {
  /** How many requests the host has accepted. */
  accepted = 0;
  #nextAt = 0;
  #pause = { from: 0, until: 0, gap: 0, accepted: 0 };
  #lastSentAt = 0;
  /** The moving average of the time between requests. */
  #usualGap = 0;

  async turn(signal?: AbortSignal): Promise<number> {
    let now: number;
    while ((now = performance.now()) < this.#nextAt) await delay(this.#nextAt - now, signal);
    this.#nextAt = now + this.#gapAt(now);
    const since = Math.max(this.#lastSentAt, this.#pause.until);
    this.#usualGap += (Math.min(now - since, FIRST_PAUSE_MS) - this.#usualGap) / 16;
    return this.#lastSentAt = now;
  }

  /** Requests that were in flight together are refused together, and slow the pace only once. */
  slowDown(sentAt: number, milliseconds: number): void {
    const now = performance.now();
    const until = this.#nextAt = Math.max(this.#nextAt, now + milliseconds);
    const isFirstRefusal = sentAt > this.#pause.from && this.accepted > this.#pause.accepted;
    const gap = isFirstRefusal ? Math.min(2 * this.#usualGap, milliseconds) : this.#gapAt(now);
    this.#pause = { from: now, until, gap, accepted: this.accepted };
  }

  #gapAt(now: number): number {
    const { gap, until } = this.#pause;
    // A timer cannot keep a gap of less than a millisecond.
    const current = gap / 2 ** (Math.max(0, now - until) / GAP_HALF_LIFE_MS);
    return current < 1 ? 0 : current;
  }
}

const paces = new Map<string, HostPace>();

/**
 * Wraps a request so that it waits for its turn. A read is repeated while the server is busy, and a
 * write only if it was turned away.
 */
export function paced(outgoing: Outgoing, terms: PacingTerms): Outgoing {
  if (outgoing.origin === null) return outgoing;
  const pace = paces.getOrInsertComputed(outgoing.origin, () => new HostPace());
  return { ...outgoing, send: (given) => repeat(() => outgoing.send(given), pace, terms) };
}

async function repeat(send: () => Promise<Reply>, pace: HostPace, terms: PacingTerms) {
  const { readOnly, seconds, signal, onLongWait } = terms;
  // Attempts and waits count against it only for as long as the host accepts no other request.
  let stall = { attempts: 0, waited: 0, accepted: pace.accepted };
  for (let count = 1;; count++) {
    const sentAt = await pace.turn(signal).catch(cancelled);
    const reply = await send();
    const { afterMs = 0, turnedAway = false } = reply.retry ?? {};
    if (!reply.retry) pace.accepted++;
    if (!reply.retry || !(readOnly || turnedAway)) return reply;
    if (afterMs > seconds * 1000) {
      const problem = `${reply.problem}, to be retried in ${Math.ceil(afterMs / 1000)} s`;
      return { ...reply, problem };
    }
    if (turnedAway && pace.accepted > stall.accepted) {
      stall = { attempts: 0, waited: 0, accepted: pace.accepted };
    }
    const backoff = Math.min(FIRST_PAUSE_MS * 2 ** stall.attempts++, LONGEST_PAUSE_MS);
    const pause = Math.max(afterMs, backoff * (1 + Math.random() / 2));
    // A host that has accepted others has a rate limit, whose window can be longer than four pauses.
    const keepsWaiting = turnedAway && pace.accepted > 0 &&
      (stall.waited += pause) <= seconds * 1000;
    if ((stall.attempts >= MAX_ATTEMPTS && !keepsWaiting) || count === MAX_REFUSALS) return reply;
    if (pause > 2000) onLongWait(Math.ceil(pause / 1000));
    if (turnedAway || afterMs > 0) pace.slowDown(sentAt, pause);
    else await delay(pause, signal).catch(cancelled);
  }
}

export function cancelled(): never {
  throw new RoteError("call_failed", "it was cancelled before it was sent");
}

/** Whether a response asks for another try, and when. */
export function retryOf(status: number, headers: Headers): Reply["retry"] {
  const isSpent = headers.get("x-ratelimit-remaining") === "0";
  const when = headers.get("retry-after") ?? (isSpent ? headers.get("x-ratelimit-reset") : null);
  const turnedAway = status === 429 || (status === 403 && when !== null);
  if (!turnedAway && ![502, 503, 504].includes(status)) return undefined;
  const afterMs = millisecondsUntil(when ?? "");
  return { turnedAway, afterMs: afterMs > 0 ? afterMs : undefined };
}

/** From a number of seconds, a date, or a Unix time in seconds or milliseconds. */
function millisecondsUntil(when: string): number {
  if (!/^[\d.]+$/.test(when)) return Date.parse(when) - Date.now();
  const number = Number(when);
  return number < 1e9 ? number * 1000 : (number < 1e12 ? number * 1000 : number) - Date.now();
}
