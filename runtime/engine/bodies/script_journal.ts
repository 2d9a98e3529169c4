/**
 * A script has no graph, so each request is known by its content and by how often it has come before.
 * A resumed script runs again from its start, and gets the recorded answer to each request it repeats.
 */
import { delay } from "../../base/time/delay.ts";
import { RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { PlayScope } from "../play_scope.ts";

/** How long the other requests of a `Promise.all` may take to arrive. */
const TOGETHER_MILLISECONDS = 250;

interface Request {
  write: boolean;
  /** The script can go on after this fails, as after an exit status, so a resume may restore that. */
  mayFail?: boolean;
  describe(): string | Promise<string>;
  /** Does the request, and gives the number of its response. */
  work(): Promise<number>;
}

export class ScriptJournal {
  wasWithheld = false;
  readonly #frame: PlayScope;
  readonly #beforeWrite: () => Promise<void>;
  readonly #prefix: string;
  readonly #counts = new Map<string, number>();
  /** The earlier run's writes that the resumed script has not yet requested again. */
  readonly #awaited: Set<string>;
  /** The number of the response to the earlier run's last write. */
  readonly #lastWrite: number;

  constructor(frame: PlayScope, beforeWrite: () => Promise<void>) {
    this.#beforeWrite = beforeWrite;
    this.#frame = frame;
    this.#prefix = frame.pathOf("@flow/");
    const writes = [...frame.run.past.saved]
      .filter(([path, { write }]) => write && path.startsWith(this.#prefix));
    this.#awaited = new Set(writes.map(([path]) => path));
    this.#lastWrite = writes.reduce((last, [, { response }]) => Math.max(last, response), 0);
  }

  async pathOf(request: object): Promise<string> {
    const text = canonicalJson(request);
    const count = this.#counts.get(text) ?? 0;
    this.#counts.set(text, count + 1);
    const path = `${this.#prefix}${(await sha256(text)).slice(0, 16)}-${count}`;
    this.#awaited.delete(path);
    return path;
  }

  /** Gives the number of the response, or nothing for a write that a rehearsal withholds. */
  async perform(path: string, request: Request): Promise<number | undefined> {
    const { write, mayFail, describe, work } = request;
    const { run: { past, withheld }, setting, play } = this.#frame;
    const saved = past.saved.get(path);
    if (saved) return saved.response;
    const failed = past.failed.get(path);
    if (mayFail && failed !== undefined && failed < this.#lastWrite) return failed;
    if (write && setting.rehearse) {
      withheld.push({ step: play.name, request: await describe() });
      this.wasWithheld = true;
      return undefined;
    }
    if (write) await this.#beforeWrite();
    if (!write || failed !== undefined || past.forced || await this.#hasCaughtUp()) return work();
    const shown = clip(await describe(), 200);
    const message =
      `${play.name} writes differently than before, and may be repeating itself: ${shown}`;
    const hint = "rote run show latest lists what it wrote; --force-resume sends this too";
    throw new RoteError("outcome_unknown", message, { hint });
  }

  /** Whether the script has requested all its earlier writes again. It waits while more arrive. */
  async #hasCaughtUp(): Promise<boolean> {
    let left = Infinity;
    while (this.#awaited.size > 0 && this.#awaited.size < left) {
      left = this.#awaited.size;
      await delay(TOGETHER_MILLISECONDS);
    }
    return this.#awaited.size === 0;
  }
}
