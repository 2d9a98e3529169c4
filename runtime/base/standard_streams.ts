/** Writes to standard output and standard error, which may be a terminal, or may take no more. */
import { writeAll } from "../../sdk/ts/write_all.ts";
import { reasonOf } from "./errors.ts";
import { io } from "./io.ts";

type StandardStream = "stdout" | "stderr";

/** Every control character but a tab, a line break, and the carriage return of a CRLF. */
// deno-lint-ignore no-control-regex -- spelled out, since \p{Cc} costs a short command 0.4 ms
const CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)/g;
const STREAM_NAMES = { stdout: "standard output", stderr: "standard error" };

const failures = new Map<StandardStream, unknown>();

/** Spells control characters as JSON does, so a terminal shows them and JSON keeps its value. */
export function escapeControls(text: string): string {
  return text.replace(CONTROLS, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A pipe or a file gets the text exactly. Gives the number of bytes that were written. */
export function writeText(stream: StandardStream, text: string): number {
  return writeExactly(stream, io[stream].isTerminal() ? escapeControls(text) : text);
}

/**
 * For rote's own escape codes. It never throws: work that has begun must not be left half done for
 * the sake of a progress line. A failure is reported at once, and shows in `outputFailureStatus`.
 */
export function writeExactly(stream: StandardStream, text: string): number {
  if (failures.has(stream)) return 0;
  let written = 0;
  try {
    writeAll({
      writeSync(bytes) {
        const size = io[stream].writeSync(bytes);
        written += size;
        return size;
      },
    }, text);
  } catch (error) {
    reportOutputFailure(stream, error);
  }
  return written;
}

/** Reports a failed write and drops the stream, so its output is cut short but has no gap. */
export function reportOutputFailure(stream: StandardStream, error: unknown): void {
  failures.set(stream, error);
  if (isClosedPipe(error)) return;
  const reason = reasonOf(error).replace(/ \(os error \d+\)/, "");
  const message = `error: cannot write to ${STREAM_NAMES[stream]}: ${reason}\n`;
  const hint =
    "hint: only the output is lost; before you repeat a write, see rote ls or rote run list\n";
  if (stream === "stdout") writeText("stderr", message + hint);
  else if (io.stdout.isTerminal()) writeText("stdout", message);
}

/** The exit status of a command that did its work and could not print all of it, else 0. */
export function outputFailureStatus(): number {
  return [...failures.values()].every(isClosedPipe) ? 0 : 1;
}

/** A closed pipe is no failure: the reader has all that it wants, as with `| head`. */
function isClosedPipe(error: unknown): boolean {
  return error instanceof Deno.errors.BrokenPipe;
}
