/** Builds the record of a process in the shape that the Play format gives it. */
import type { Exit, ProcessBody, StreamBody } from "../../../sdk/ts/process.ts";
import { byteLength } from "../../base/text.ts";
import { shownText } from "../../base/utf8.ts";
import type { FinishedProcess } from "../../sandbox/run_process.ts";
import type { Redactor } from "../../vault/redaction.ts";

/** bubblewrap reports a signal as a shell does. Programs seldom use these statuses for anything else. */
const FATAL_SIGNALS = [2, 4, 6, 7, 8, 9, 11, 13, 15];
const SIGKILL = 9;
const SHOWN_BYTES = 65_536;

export function toExit(status: FinishedProcess["exit"]): Exit {
  const code = status ?? 128 + SIGKILL;
  return FATAL_SIGNALS.includes(code - 128)
    ? { kind: "signal", signal: code - 128, code }
    : { kind: "code", code };
}

/** Bytes that are not UTF-8 are kept as Base64. Their `text` is only for messages that quote them. */
export function wholeStream(bytes: Uint8Array, redactor: Redactor): StreamBody {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  try {
    return toStreamBody(redactor.forData.text(decoder.decode(bytes)), bytes.length);
  } catch {
    const redacted = redactor.bytes(bytes);
    const text = shownText(redacted.subarray(-SHOWN_BYTES));
    return { ...toStreamBody(text, bytes.length), encoding: "binary", base64: redacted.toBase64() };
  }
}

export function toStreamBody(text: string, bytes: number): StreamBody {
  return { text, bytes, preview_bytes: bytes, truncated: false, encoding: "utf8" };
}

/** A part of a stream. It must hold whole lines: a secret that is cut in two would not be redacted. */
export function partOfStream(lines: string, bytes: number, redactor: Redactor): StreamBody {
  const stream = toStreamBody(redactor.forData.text(lines), bytes);
  return { ...stream, preview_bytes: byteLength(lines), truncated: true };
}

export function streamBytes({ text, base64 }: Pick<StreamBody, "text" | "base64">) {
  return base64 === undefined ? new TextEncoder().encode(text) : Uint8Array.fromBase64(base64);
}

/** The body of a process that has not started, for the rest to be filled in. */
export function unstartedBody(
  { argv, cwd, timeoutMs }: { argv: string[]; cwd: string; timeoutMs: number },
  redactor: Redactor,
): ProcessBody {
  return {
    schema_version: 1,
    kind: "process.exec",
    status: { spawned: false, exit: null, timed_out: false, duration_ms: 0, timeout_ms: timeoutMs },
    stdout: toStreamBody("", 0),
    stderr: toStreamBody("", 0),
    files: [],
    cwd,
    invocation: { argv: redactor.value(argv) },
  };
}
