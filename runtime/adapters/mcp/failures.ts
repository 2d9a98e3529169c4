/** Says what an error of the SDK means for the caller, and above all whether the work was done. */
import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
} from "@modelcontextprotocol/client";
import { reasonOf } from "../../base/errors.ts";
import { speaksOfNoAnswer } from "../../sandbox/uncertain_exit.ts";
import { NotConnected } from "../http/exchange.ts";
import { retryOf } from "../http/pacing.ts";
import { ServerBusy } from "./http.ts";
import { failed, type McpResult } from "./messages.ts";
import { unwrapNumbers } from "./numbers.ts";
import { NOT_UTF8 } from "./stdio.ts";

/** The old transport gives a status only in its message. */
const FAILED_POST = /^Error POSTing to endpoint \(HTTP (\d{3})\): (.*)/s;

export function statusOf(error: unknown): number | undefined {
  if (error instanceof SdkHttpError || error instanceof ServerBusy) return error.status;
  if (error instanceof SseError) return error.code;
  if (error instanceof InsufficientScopeError) return 403;
  if (error instanceof ProtocolError) return undefined;
  return Number(FAILED_POST.exec(reasonOf(error))?.[1]) || undefined;
}

/** The specification asks for 404. Servers made from its examples answer 400, and name the session. */
export function isExpiry(error: unknown): boolean {
  const status = statusOf(error);
  return status === 404 || (status === 400 && /session/i.test(bodyOf(error)));
}

/** `ending` is why a local server ended, if it did so unasked. */
export function mcpFailure(error: unknown, ending: string | undefined): McpResult {
  if (error instanceof ProtocolError) {
    const { code, message, data } = error;
    if (message === NOT_UTF8.message) return failed(message, { uncertain: true });
    const json = unwrapNumbers(JSON.stringify({ code, message, data }));
    return { json, problem: message || `the error ${code}`, uncertain: mayHaveBegun(error) };
  }
  const status = statusOf(error);
  if (status !== undefined) {
    return {
      json: JSON.stringify(bodyOf(error) || null),
      problem: `HTTP ${status}`,
      unauthorized: status === 401,
      uncertain: status >= 500,
      retry: retryOf(status, error instanceof ServerBusy ? error.headers : new Headers()),
    };
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed) {
    const reason = ending ? `the server ${ending}` : "the connection was closed";
    return failed(`no answer: ${reason}`, { uncertain: true });
  }
  return failed(reasonOf(error), { uncertain: !(error instanceof NotConnected) });
}

/** An internal error, as HTTP's 500, and the SDKs' codes for a closed connection and a timeout. */
function mayHaveBegun({ code, message }: ProtocolError): boolean {
  return [-32603, -32000, -32001].includes(code) || speaksOfNoAnswer(message);
}

function bodyOf(error: unknown): string {
  if (error instanceof ServerBusy) return error.message;
  if (error instanceof SdkHttpError) return String(error.data.text ?? "");
  if (error instanceof InsufficientScopeError) return error.message;
  return FAILED_POST.exec(reasonOf(error))?.[2] ?? "";
}
