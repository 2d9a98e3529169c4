/** Answers code in a sandbox: a Play's body, or the `rote` within a stage. Every frame is untrusted. */
import { type BodyFrame, type BodyRequest, MAX_OPEN_REQUESTS } from "../../../sdk/ts/messages.ts";
import type { Trap } from "../../../sdk/ts/traps.ts";
import { RoteError } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import type { SandboxListener } from "../../sandbox/deno_sandbox.ts";
import { CODE_HINT } from "../answers/messages.ts";
import { isBodyFrame } from "./message_shapes.ts";

/** What a body printed, for each of the output modes. */
export interface BodyOutput {
  human: string;
  summary: string;
  result?: Json;
  /** What the body wrote with `console.log`. That is in `human` too, in order. */
  console: string;
  /** The status that the body gave the run, unless that is a success. */
  status?: "partial" | "failed";
}

/** An answer with the places in it that the body must not touch. */
export class WithTraps {
  constructor(readonly value: Json, readonly traps: Trap[] = []) {}
}

export class Broker implements SandboxListener {
  readonly output: BodyOutput = { human: "", summary: "", console: "" };
  readonly #answer: (request: BodyRequest) => Promise<unknown>;
  readonly #open = new Set<Promise<unknown>>();
  #thrown: string | undefined;
  /**
   * The last error of drift, credentials or policy that a request met. If the body then fails, the
   * run takes this error's code, and so its exit status.
   */
  #refusal: RoteError | undefined;
  /** The message of each call that failed, by the id of its request. */
  readonly #failedCalls = new Map<number, string>();
  /** The message of a failed call whose reply the body exited without reading. It fails the run. */
  #unheard: string | undefined;
  #hasEnded = false;
  /** An unexpected error in rote itself, which `settle` throws. */
  #fault: unknown;

  constructor(answer: (request: BodyRequest) => Promise<unknown>) {
    this.#answer = answer;
  }

  /** The message that the body failed with. */
  get thrown(): string | undefined {
    return this.#thrown;
  }

  onText(text: string): void {
    this.output.human += text;
    this.output.console += text;
  }

  onFrame(frame: Json | undefined, reply: (message: object) => Promise<void>): string | undefined {
    if (!isBodyFrame(frame)) return this.#thrown ??= "it sent a message that the SDK does not have";
    if (!("id" in frame)) return void this.#take(frame);
    // Twice the SDK's limit, since a request stays in the set briefly after its reply was read.
    if (this.#open.size > 2 * MAX_OPEN_REQUESTS) {
      return this.#thrown ??= "it asked for too much at once";
    }
    const served = this.#serve(frame).then(reply).finally(() => this.#open.delete(served));
    this.#open.add(served);
  }

  /** Waits for the requests that are under way. */
  async idle(): Promise<void> {
    await Promise.all(this.#open);
  }

  /** Waits for open requests, and gives the error if the body failed. `problem` is its process's. */
  async settle(name: string, problem?: string, hint?: string): Promise<RoteError | undefined> {
    this.#hasEnded = true;
    await this.idle();
    if (this.#fault) throw this.#fault;
    const reason = this.#thrown ?? problem ?? this.#unheard;
    if (reason === undefined) return undefined;
    const { code = "body_failed", hint: remedy = hint, details } = this.#refusal ?? {};
    return new RoteError(code, `the body of ${name} failed: ${reason}`, { hint: remedy, details });
  }

  #take(frame: Exclude<BodyFrame, { id: number }>): void {
    if (frame.type === "result") this.output.result = frame.value;
    else if (frame.type === "error") this.#thrown ??= frame.text;
    else if (frame.type === "mismatch") this.#stopFor(frame.text);
    else if (frame.type === "unread") this.#endWithout(frame.ids);
    else if (frame.type !== "status") this.output[frame.type] += `${frame.text}\n`;
    else if (frame.text === "failed") this.output.status = "failed";
    else if (frame.text === "partial" || frame.text === "degraded") {
      this.output.status ??= "partial";
    }
  }

  #endWithout(replies: number[]): void {
    this.#hasEnded = true;
    for (const id of replies) this.#unheard ??= this.#failedCalls.get(id);
  }

  #stopFor(mismatch: string): void {
    this.#thrown ??= mismatch;
    this.#refusal = new RoteError("drift", mismatch, { hint: CODE_HINT });
  }

  async #serve(request: BodyRequest & { id: number }): Promise<object> {
    const { id } = request;
    try {
      const value = await this.#answer(request) ?? null;
      return value instanceof WithTraps ? { id, ...value } : { id, value };
    } catch (error) {
      if (!(error instanceof RoteError)) {
        this.#fault ??= error;
        return { id, code: "internal", error: "rote could not go on" };
      }
      if (error.exitStatus > 2) this.#refusal = error;
      // Code that caught an answer of the wrong shape would go on to a wrong result.
      if (error.code === "drift" && !error.details.changes) this.#thrown ??= error.message;
      if (request.type === "call") this.#failedCalls.set(id, error.message);
      if (this.#hasEnded && request.type === "call") this.#unheard ??= error.message;
      return { id, ...sentError(error) };
    }
  }
}

/** An error as it goes into the sandbox. Its other details are for the user. */
export function sentError({ code, message, hint, details: { outage } }: RoteError) {
  return { code, error: message, hint, details: { outage } };
}
