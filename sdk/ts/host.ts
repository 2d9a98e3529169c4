/** The body's end of the pipes to rote. */
import { parseJson, refuseNonJson, stringifyJson } from "./json.ts";
import type * as MarkGuard from "./mark_guard.ts";
import {
  type BodyFrame,
  type BodyRequest,
  type BodyStart,
  FRAME_MARK,
  type HostReply,
  MAX_OPEN_REQUESTS,
} from "./messages.ts";
import { ignoreWidths } from "./readable.ts";
import type * as SteadyWorld from "./steady_world.ts";
import { setTrap } from "./traps.ts";
import { writeAll } from "./write_all.ts";

/** A request that rote refused, or that failed. */
export class RoteError extends Error {
  /** One of the error codes of the command line. */
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

const decoder = new TextDecoder();
const buffer = new Uint8Array(65_536);
const waiting = new Map<number, PromiseWithResolvers<unknown>>();
const queued: (() => void)[] = [];
let unread = "";
let lastId = 0;
let entry: string | undefined;

export const started: Promise<BodyStart> = receive();

addEventListener("unload", () => {
  if (waiting.size === 0 || Deno.exitCode !== 0) return;
  if (queued.length === 0) send({ type: "unread", ids: [...waiting.keys()] });
  else send({ type: "error", text: `it exited with ${queued.length} requests not yet made` });
});

export function send(frame: BodyFrame): void {
  writeAll(Deno.stdout, `${FRAME_MARK}${stringifyJson(frame)}\n`);
}

/** It does not throw, since code that caught the error would go on to a wrong result. */
export function stopForMismatch(text: string): never {
  send({ type: "mismatch", text });
  Deno.exit(1);
}

function stop(text: string): never {
  send({ type: "error", text });
  Deno.exit(1);
}

/** Asks the host for what the sandbox has no right to do. */
export function ask<Value>(request: BodyRequest): Promise<Value> {
  refuseNonJson(request);
  const pending = Promise.withResolvers<unknown>();
  const id = ++lastId;
  const frame = `${FRAME_MARK}${stringifyJson({ ...request, id })}\n`;
  const write = () => writeAll(Deno.stdout, frame);
  waiting.set(id, pending);
  if (waiting.size > MAX_OPEN_REQUESTS) queued.push(write);
  else write();
  if (waiting.size === 1) listen();
  return pending.promise as Promise<Value>;
}

/** Reads only while a reply is due, so that the process ends when the body has no more to do. */
async function listen(): Promise<void> {
  while (waiting.size > 0) {
    const reply = await receive<HostReply>();
    const { resolve, reject } = waiting.get(reply.id)!;
    waiting.delete(reply.id);
    queued.shift()?.();
    if ("error" in reply) reject(new RoteError(reply.code, reply.error));
    else {
      for (const trap of reply.traps ?? []) setTrap(reply.value as object, trap, stopForMismatch);
      resolve(reply.value);
    }
  }
}

async function receive<Message>(): Promise<Message> {
  let line = "";
  while (!unread.includes("\n")) {
    line += unread;
    const size = await Deno.stdin.read(buffer);
    if (size === null) Deno.exit(1);
    unread = decoder.decode(buffer.subarray(0, size), { stream: true });
  }
  const end = unread.indexOf("\n");
  line += unread.slice(0, end);
  unread = unread.slice(end + 1);
  const message = parseJson(line) as Partial<BodyStart>;
  entry ??= message.entry!;
  if (message.rerunAt !== undefined) {
    const world: typeof SteadyWorld = await import(import.meta.resolve("./steady_world.ts"));
    world.steadyWorld(message.rerunAt, () => waiting.size > 0);
    ignoreWidths();
  }
  if (line.includes("[sealed:") || line.includes("[redacted:")) {
    // The name is computed, since Deno would load a module with a literal name at every start.
    const { guardMarks }: typeof MarkGuard = await import(import.meta.resolve("./mark_guard.ts"));
    guardMarks(message, { line, entry, stop });
  }
  return message as Message;
}
