/** Records a body's requests and their replies, so that it can be run again with no effects. */
import { type Json, stringifyJson } from "../../base/json.ts";
import { hasMark } from "../../query/sealed_marks.ts";
import type { SandboxListener } from "../../sandbox/deno_sandbox.ts";

/** Past this many characters the record goes to a file, since it may not fit in memory. */
const MAX_IN_MEMORY = 2 ** 24;

export class Exchanges implements SandboxListener, Disposable {
  /** Whether any request or reply so far held the mark of a credential. */
  haveMarks = false;
  readonly #listener: SandboxListener;
  #unwritten = "";
  #file: Deno.FsFile | undefined;
  readonly #sizes: number[] = [];

  constructor(listener: SandboxListener) {
    this.#listener = listener;
  }

  onText(text: string): void {
    this.#listener.onText(text);
  }

  onFrame(frame: Json | undefined, reply: (message: object) => Promise<void>): string | undefined {
    return this.#listener.onFrame(frame, (message) => {
      this.#add(stringifyJson([frame, message]));
      return reply(message);
    });
  }

  /** Each request with its reply, as JSON text. */
  all(): string[] {
    this.#file?.seekSync(0, Deno.SeekMode.Start);
    const written = this.#sizes.map((size) => {
      const bytes = new Uint8Array(size);
      for (let at = 0; at < size;) at += this.#file!.readSync(bytes.subarray(at))!;
      return new TextDecoder().decode(bytes);
    });
    return [...written, this.#unwritten].flatMap((lines) => lines.split("\n").slice(0, -1));
  }

  [Symbol.dispose](): void {
    this.#file?.close();
  }

  #add(line: string): void {
    this.haveMarks ||= hasMark(line);
    this.#unwritten += `${line}\n`;
    if (this.#unwritten.length < MAX_IN_MEMORY) return;
    const bytes = new TextEncoder().encode(this.#unwritten);
    const file = this.#file ??= namelessFile();
    for (let at = 0; at < bytes.length;) at += file.writeSync(bytes.subarray(at));
    this.#sizes.push(bytes.length);
    this.#unwritten = "";
  }
}

function namelessFile(): Deno.FsFile {
  const path = Deno.makeTempFileSync({ prefix: "rote-" });
  const file = Deno.openSync(path, { read: true, write: true });
  Deno.removeSync(path);
  return file;
}
