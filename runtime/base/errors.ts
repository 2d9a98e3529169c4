import type { JsonObject } from "./json.ts";

/** Every error code, with the exit status that it gives. Both are part of the public contract. */
const EXIT_STATUS = {
  call_failed: 1,
  step_failed: 1,
  body_failed: 1,
  query_failed: 1,
  check_failed: 1,
  stage_failed: 1,
  plan_unfinished: 1,
  store_failed: 1,
  registry_failed: 1,
  temporal_failed: 1,
  internal: 1,
  interrupted: 130,
  usage: 2,
  not_found: 2,
  already_exists: 2,
  invalid_config: 2,
  invalid_spec: 2,
  invalid_arguments: 2,
  invalid_query: 2,
  invalid_play: 2,
  invalid_package: 2,
  invalid_assembly: 2,
  invalid_plan: 2,
  stage_fault: 2,
  cannot_compile: 2,
  dependency_missing: 2,
  newer_format: 2,
  drift: 3,
  credential_missing: 4,
  credential_rejected: 4,
  vault_locked: 4,
  confirmation_required: 5,
  approval_required: 5,
  undeclared_write: 6,
  contract_unverified: 6,
  not_granted: 6,
  outcome_unknown: 6,
  publisher_changed: 6,
  secret_in_package: 6,
  credential_confined: 6,
  not_demonstrated: 7,
  answer_needed: 7,
} as const;

/** What went wrong, for programs to branch on. */
export type ErrorCode = keyof typeof EXIT_STATUS;

/** A failure that the user can act on: what failed, why, and what mends it. */
export class RoteError extends Error {
  override readonly name = "RoteError";
  /** The command or change that mends it. */
  hint: string | undefined;
  /** More fields for programs, such as `confirm_token`. */
  readonly details: JsonObject;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options: { hint?: string; details?: JsonObject } = {},
  ) {
    super(message);
    this.hint = options.hint;
    this.details = options.details ?? {};
  }

  /** The status that the command line exits with. */
  get exitStatus(): number {
    return EXIT_STATUS[this.code];
  }
}

/** A command that a signal has ended. Its status is 128 and the number of that signal. */
export class Interrupted extends RoteError {
  readonly #status: number;

  constructor(status: number, left: Pick<RoteError, "message" | "hint" | "details">) {
    super("interrupted", left.message, left);
    this.#status = status;
  }

  override get exitStatus(): number {
    return this.#status;
  }
}

/** Whether a run has ended without a failure, to wait for its caller: a stop, or a question. */
export function needsCaller({ code }: { code: ErrorCode }): boolean {
  return EXIT_STATUS[code] === 7;
}

/** The hint for a disk that is full. */
export const NO_ROOM = "free space on that disk, and try again; what was stored before is intact";

/** Throws if `found`, the number that a file gives for its format, is past the latest known one. */
export function refuseNewerFormat(subject: string, found: unknown, latest: number): void {
  if (!(Number(found) > latest)) return;
  const reason = `its format is ${found}, and this one reads up to ${latest}`;
  const hint = "upgrade rote; the file was not changed";
  throw new RoteError("newer_format", `${subject} is from a newer rote: ${reason}`, { hint });
}

/** The innermost message of an error, which is where `fetch` keeps the reason. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? reasonOf(error.cause) : error.message;
}

/** Whatever was thrown, as an error that can be shown. */
export function asRoteError(error: unknown): RoteError {
  if (error instanceof RoteError) return error;
  if (Deno.env.get("ROTE_DEBUG")) console.error(error);
  const message = error instanceof Error ? error.message : "";
  if (message.includes("(os error")) {
    const isFull = /^(No space left|Dis[ck] quota)/.test(message);
    return new RoteError("store_failed", message, { hint: isFull ? NO_ROOM : undefined });
  }
  // Deno's own message quotes the variable, which may be a secret.
  if (message.startsWith("environment variable was not valid unicode")) {
    return new RoteError("usage", "an environment variable that rote reads is not UTF-8 text");
  }
  if (/^File name or path .* is not valid UTF-8/.test(message)) {
    return new RoteError("usage", message, { hint: "rename it" });
  }
  if (error instanceof RangeError && message.includes("call stack")) {
    return new RoteError("usage", "a value or a schema is nested too deeply to work with", {
      hint: "if none is, this is a fault in rote; ROTE_DEBUG=1 shows where",
    });
  }
  return new RoteError("internal", `unexpected failure: ${reasonOf(error)}`, {
    hint: "this is a fault in rote; ROTE_DEBUG=1 shows where",
  });
}

/** Runs a file operation, and gives undefined if the file does not exist. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}

/** The result of `work`, or undefined if it throws: for input that may not parse, or a path that may be closed. */
export function orUndefined<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
