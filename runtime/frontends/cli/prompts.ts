/** Asks the user at a terminal. */
import { RoteError } from "../../base/errors.ts";
import { io } from "../../base/io.ts";
import type { Json } from "../../base/json.ts";
import { serialQueue } from "../../base/queue.ts";
import { decodeUtf8, readLimited } from "../../base/streams.ts";
import { byteLength } from "../../base/text.ts";
import { questionText } from "../../engine/runs/halts.ts";
import type { RunQuestion } from "../../engine/step_kind.ts";
import { usageError } from "./command.ts";
import { log, noteAnswer } from "./terminal.ts";

/** A terminal holds no longer line than this. */
const LONGEST_LINE = 4096;
/** Steps that run side by side share one terminal. */
const inTurn = serialQueue();
const INTERRUPT = "\x03";
// deno-lint-ignore no-control-regex -- Ctrl-D ends input as a line break does.
const ENDS_INPUT = /[\r\n\x04]/;

/** A secret from standard input, or typed unseen at a terminal. */
export async function readSecret(prompt: string): Promise<string> {
  if (io.stdin.isTerminal()) return readUnseen(prompt);
  const bytes = await readLimited(io.stdin.readable, 1).catch(() => undefined);
  const secret = bytes && decodeUtf8(bytes);
  if (secret !== undefined) return secret;
  throw usageError("cannot read the secret: it must be UTF-8 text of at most 16384 characters");
}

/** False wherever there is no one to ask. */
export async function askYesOrNo(question: string): Promise<boolean> {
  if (!io.stdin.isTerminal() || !io.stderr.isTerminal()) return false;
  log(`${question} [y/N] `);
  return /^y(es)?$/i.test((await readLine()).trim());
}

/** Asks until `read` accepts the answer. An empty line gives nothing, and so pauses the run. */
export function askQuestion(question: RunQuestion, read: (text: string) => Json) {
  return inTurn(async (): Promise<Json | undefined> => {
    log(`${questionText(question)}\n`);
    while (true) {
      log("Your answer, on one line (nothing pauses the run): ");
      const typed = await readLine();
      const line = typed.trim();
      try {
        if (byteLength(typed) >= LONGEST_LINE) {
          throw usageError("the terminal may have cut that short: pause the run, and use --answer");
        }
        return line === "" ? undefined : read(line);
      } catch (error) {
        if (!(error instanceof RoteError)) throw error;
        log(`${error.message}\n`);
      }
    }
  });
}

async function readLine(): Promise<string> {
  const buffer = new Uint8Array(LONGEST_LINE);
  // Not readSync, during which the handler of Ctrl-C could not run.
  const size = await io.stdin.read(buffer);
  noteAnswer();
  return new TextDecoder().decode(buffer.subarray(0, size ?? 0));
}

/** Opens a page if someone is at the terminal. Its address is printed too, so failing is harmless. */
export function openInBrowser(url: string): void {
  if (!io.stderr.isTerminal()) return;
  const opener = Deno.build.os === "darwin" ? "open" : "xdg-open";
  try {
    const options = { stdin: "null", stdout: "null", stderr: "null" } as const;
    new Deno.Command(opener, { ...options, args: [url] }).spawn().unref();
  } catch {
    log(`There is no ${opener} here, so open the page yourself.\n`);
  }
}

function readUnseen(prompt: string): string {
  const decoder = new TextDecoder();
  const buffer = new Uint8Array(4096);
  let typed = "";
  io.stdin.setRaw(true);
  try {
    log(prompt);
    while (!ENDS_INPUT.test(typed) && !typed.includes(INTERRUPT)) {
      const size = io.stdin.readSync(buffer);
      typed += size === null ? "\n" : decoder.decode(buffer.subarray(0, size), { stream: true });
    }
  } finally {
    io.stdin.setRaw(false);
    log("\n");
  }
  if (typed.includes(INTERRUPT)) Deno.exit(130);
  if (typed.includes("\ufffd")) {
    throw usageError("cannot read the secret: the terminal does not send UTF-8 text");
  }
  const kept: string[] = [];
  for (const key of typed.split(ENDS_INPUT)[0]!) {
    if (key === "\x7f" || key === "\b") kept.pop();
    else if (key === "\x15") kept.length = 0;
    else kept.push(key);
  }
  return kept.join("");
}
