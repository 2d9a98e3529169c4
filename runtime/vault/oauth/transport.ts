/** How rote talks to an authorization server, and what it makes of a refusal. */
import * as oauth from "oauth4webapi";
import { fetchWhole } from "../../base/content_encoding.ts";
import { orUndefined, reasonOf, RoteError } from "../../base/errors.ts";
import { clientForWrites } from "../../base/http_client.ts";
import { filterValues, isObject, type JsonObject } from "../../base/json.ts";
import { decodeUtf8, readLimited } from "../../base/streams.ts";
import { clip, oneLine } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { Redactor } from "../redaction.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const PASSING_ERRORS = ["server_error", "temporarily_unavailable"];

/** Codes and tokens travel only over TLS, or within this machine. */
export function secureUrl(text: string, what: string): URL {
  const url = URL.parse(text);
  const refuse = (rule: string) => new RoteError("usage", `cannot sign in: ${what} ${rule}`);
  if (!url) throw refuse("is not a valid URL");
  if (url.username || url.password) throw refuse("must not hold a user name or password");
  if (url.protocol === "https:" || (url.protocol === "http:" && LOOPBACK.test(url.hostname))) {
    return url;
  }
  throw refuse(`must use https, or http on loopback, and is ${clip(url.href, 200)}`);
}

/** One request, which follows no redirect. */
export function sendOAuthRequest(url: string, request: RequestInit, seconds: number) {
  const headers = new Headers(request.headers);
  headers.set("user-agent", `rote/${VERSION}`);
  return fetchWhole(secureUrl(url, "an address of the OAuth server"), {
    ...request,
    headers,
    redirect: "manual",
    // A code or a refresh token is good for one use, and a second can revoke the whole grant.
    client: request.method === "POST" ? clientForWrites() : undefined,
    signal: AbortSignal.timeout(seconds * 1000),
  }).catch((error) => {
    const reason = error.name === "TimeoutError" ? `none within ${seconds} s` : reasonOf(error);
    throw new Error(
      `no answer from ${new URL(url).origin} (${reason.split("(Connect): ").at(-1)})`,
    );
  });
}

/** The body if it is a JSON object, without the fields that are null or empty. */
export async function readObject(response: Response): Promise<JsonObject | undefined> {
  const text = decodeUtf8(await readLimited(response.body, 1)) ?? "";
  const body: unknown = orUndefined(() => JSON.parse(text));
  if (!isObject(body)) return undefined;
  return filterValues(body, (value) => value !== null && value !== "");
}

/**
 * Options for the library, which takes only answers that follow the RFCs to the letter. Large
 * providers do not: GitHub sends its errors with HTTP 200. `mend` puts the rest of an answer right.
 */
export function transportOptions(seconds: number, mend: (body: JsonObject) => Response) {
  return {
    // `sendOAuthRequest` requires https itself, and allows http on loopback.
    [oauth.allowInsecureRequests]: true,
    async [oauth.customFetch](url: string, request: object): Promise<Response> {
      const response = await sendOAuthRequest(url, request, seconds);
      const { status } = response;
      const body = await readObject(response);
      if (status < 500 && status !== 429 && typeof body?.error === "string") {
        return Response.json(body, { status: status === 401 ? 401 : 400 });
      }
      if (status === 401) return Response.json({ error: "invalid_client" }, { status });
      if (response.ok && body) return mend(body);
      throw new Error(`${url} answered HTTP ${status}${body ? "" : " with no JSON object"}`);
    },
  };
}

/**
 * Turns an error into `credential_rejected` if the server refused. Anything else may be temporary,
 * and becomes `call_failed`, so that the grant is kept.
 */
export function oauthFailure(
  error: unknown,
  context: { action: string; hint?: string; secrets: string[] },
): RoteError {
  if (error instanceof RoteError) return error;
  const answer = error instanceof oauth.ResponseBodyError ||
      error instanceof oauth.AuthorizationResponseError
    ? error
    : undefined;
  const detail = answer?.error_description ? ` (${answer.error_description})` : "";
  const reason = answer ? `the server answered ${answer.error}${detail}` : ownReasonOf(error);
  const redactor = new Redactor(context.secrets.map((value) => ({ name: "oauth", value })));
  const message = `cannot ${context.action}: ${clip(oneLine(redactor.text(reason)), 400)}`;
  return answer && !PASSING_ERRORS.includes(answer.error)
    ? new RoteError("credential_rejected", message, { hint: context.hint })
    : new RoteError("call_failed", message);
}

function ownReasonOf(error: unknown): string {
  return error instanceof oauth.OperationProcessingError
    ? `the server's answer is not valid: ${error.message}`
    : reasonOf(error);
}
