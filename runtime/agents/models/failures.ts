/** Tells the failures of a provider that may pass from those that will not. */
import { orUndefined, reasonOf } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";

/** Its message may quote the provider, and has not been redacted. */
export class ModelFailure extends Error {
  /** `wait` is the milliseconds that the provider asked to be left alone for. */
  constructor(
    readonly kind: "passing" | "lasting" | "unauthorized",
    reason: string,
    readonly wait?: number,
  ) {
    super(reason);
  }
}

/** OpenAI reports an empty account with the status of a rate limit. */
const NO_CREDIT = /insufficient_quota/;
/** Google reports a wrong key as a bad request. */
const WRONG_KEY = /API_KEY_INVALID/;
const PASSING_TYPE = /overloaded|rate_limit|api_error|server_error|timeout|unavailable|exhausted/i;
const MALFORMED = /^AI_(JSONParse|TypeValidation|InvalidResponseData)Error$/;

export function cutOff(): ModelFailure {
  return new ModelFailure("passing", "the answer broke off before its end");
}

export function failureOfStatus({ status, headers }: Response, body: string): ModelFailure {
  const reason = [`HTTP ${status}`, complaintIn(body)].filter(Boolean).join(": ");
  if (status === 401 || status === 403 || WRONG_KEY.test(body)) {
    return new ModelFailure("unauthorized", reason);
  }
  if (!isPassing(status) || NO_CREDIT.test(body)) return new ModelFailure("lasting", reason);
  return new ModelFailure("passing", reason, waitOf(headers, body));
}

/** For what the SDK throws, and for an error that a provider reports in the middle of a stream. */
export function toModelFailure(error: unknown): ModelFailure {
  for (let inner = error; inner instanceof Error; inner = inner.cause) {
    if (inner instanceof ModelFailure) return inner;
  }
  const outer = reportIn(error);
  // The SDK makes up a status for an error in a stream's first event. The event says more.
  const event = typeof outer.responseBody === "string" ? jsonIn(outer.responseBody) : undefined;
  const { name, type, code, status } = event ? reportIn(event) : outer;
  const reason = typeof outer.message === "string" ? outer.message : reasonOf(error);
  if (name === "AI_NoOutputGeneratedError" || /without a finish reason/.test(reason)) {
    return cutOff();
  }
  if (MALFORMED.test(`${name}`)) {
    return new ModelFailure("lasting", `its answer is malformed: ${reason}`);
  }
  const labels = [type, code, status];
  const mayPass = labels.some((label) => PASSING_TYPE.test(`${label}`) || isPassing(Number(label)));
  const kind = mayPass && !NO_CREDIT.test(labels.join()) ? "passing" : "lasting";
  return new ModelFailure(kind, reason);
}

/** What a body that is not an answer says of the reason. */
export function complaintIn(body: string): string {
  if (/^\s*</.test(body)) {
    const title = /<title>([^<]*)</i.exec(body)?.[1];
    return title ? `an HTML page, "${title}"` : "an HTML page";
  }
  const { message } = reportIn(jsonIn(body));
  return typeof message === "string" ? message : body.trim();
}

export function jsonIn(body: string): unknown {
  return orUndefined(() => JSON.parse(body));
}

/** Every protocol has its error under `error`, at one depth or another. */
function reportIn(value: unknown): Record<string, unknown> {
  if (typeof value === "string") return { message: value };
  if (typeof value !== "object" || value === null) return {};
  if (isObject(value) && isObject(value.response)) return reportIn(value.response);
  return "error" in value && value.error ? reportIn(value.error) : value as Record<string, unknown>;
}

function isPassing(status: number): boolean {
  return status === 408 || status === 429 || (status >= 500 && status < 600 && status !== 501);
}

/** Retry-After is seconds or a date. OpenAI adds milliseconds, and Google has it in the body. */
function waitOf(headers: Headers, body: string): number | undefined {
  const after = headers.get("retry-after") ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? "";
  const wait = [
    parseFloat(headers.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
