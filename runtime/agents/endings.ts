/** The ways in which an agent's work ends without an accepted output. */
import { RoteError } from "../base/errors.ts";

export type Cause = "refused" | "exhausted" | "rejected" | "blocked" | "timeout" | "fault";

/** With `isFault`, the machinery failed and not the work. */
export function ending(
  cause: Cause,
  reason: string,
  { isFault = cause === "fault", hint }: { isFault?: boolean; hint?: string } = {},
): RoteError {
  const code = isFault ? "stage_fault" : "stage_failed";
  return new RoteError(code, reason, { hint, details: { cause } });
}

/** Any other failure is a fault. One of credentials or policy keeps its exit status. */
export function asEnding(error: RoteError): RoteError {
  if (error.details.cause) return error;
  const details = { ...error.details, cause: "fault" };
  const code = error.exitStatus > 2 ? error.code : "stage_fault";
  return new RoteError(code, error.message, { hint: error.hint, details });
}

/** The start and the end of a text that is over so many bytes. */
export function headAndTail(text: string, limit: number): string {
  const bytes = new TextEncoder().encode(text);
  if (bytes.length <= limit) return text;
  const half = (limit >> 1) - 30;
  const part = (some: Uint8Array) =>
    new TextDecoder().decode(some).replace(/^\uFFFD+|\uFFFD+$/g, "");
  const gap = `\n[${bytes.length - 2 * half} bytes are left out]\n`;
  return part(bytes.subarray(0, half)) + gap + part(bytes.subarray(-half));
}
