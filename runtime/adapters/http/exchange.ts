/** One HTTP exchange. Redirects are followed by hand, so that a credential never leaves its origin. */
import { fetchWhole } from "../../base/content_encoding.ts";
import { reasonOf } from "../../base/errors.ts";
import { clientForWrites } from "../../base/http_client.ts";
import type { Credential } from "../protocol.ts";

const MAX_REDIRECTS = 10;
const HARMLESS_HEADER = /^(accept|content-type|range|user-agent|last-event-id|mcp-.*)$/;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Headers;
  body?: Uint8Array<ArrayBuffer>;
}

/** Says that a request failed before any of it reached a server. */
export class NotConnected extends Error {}

/** Whether the signal of `AbortSignal.timeout` ended an exchange, or the reading of its answer. */
export function isTimeout(error: unknown): boolean {
  return error instanceof Error && error.name === "TimeoutError";
}

interface ExchangeOptions {
  credential?: Credential;
  signal?: AbortSignal;
  /** Whether it does no harm if it arrives twice. By default, its method says. */
  readOnly?: boolean;
}

export async function exchange(first: HttpRequest, options: ExchangeOptions): Promise<Response> {
  const { signal, readOnly = ["GET", "HEAD"].includes(first.method) } = options;
  let { credential } = options;
  let request = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const { url, method, headers, body } = authorize(request, credential);
    const client = readOnly ? undefined : clientForWrites();
    const init = { method, headers, body, signal, client, redirect: "manual" as const };
    const response = await fetchWhole(url, init).catch((error) => {
      const reason = reasonOf(error);
      if (hops > 0 || !reason.includes("(Connect)")) throw error;
      const cause = reason.split("(Connect): ").at(-1);
      throw new NotConnected(`no connection to ${url.origin} (${cause})`);
    });
    const location = response.headers.get("location");
    const isFinal = !REDIRECTS.includes(response.status) || location === null;
    if (isFinal && (response.ok || method === first.method)) return response;
    await response.body?.cancel();
    // After a 303 the write is done. This status is not its own, and must not have it sent again.
    if (isFinal) throw new Error(`HTTP 303, and then HTTP ${response.status} from ${url.origin}`);
    const next = withoutSecret(new URL(location, url), options.credential);
    request = redirect(request, response.status, next);
    if (request.url.origin !== first.url.origin) credential = undefined;
  }
  throw new Error(`more than ${MAX_REDIRECTS} redirects`);
}

/** A server may repeat a secret from the query in an address that it hands back. */
export function withoutSecret(url: URL, credential: Credential | undefined): URL {
  if (credential?.auth.kind === "query" && url.searchParams.has(credential.auth.name)) {
    url.searchParams.delete(credential.auth.name, credential.secret);
  }
  return url;
}

export function authorize(request: HttpRequest, credential: Credential | undefined): HttpRequest {
  if (!credential) return request;
  const { auth, secret } = credential;
  const url = new URL(request.url);
  const headers = new Headers(request.headers);
  if (auth.kind === "bearer") headers.set("authorization", `Bearer ${secret}`);
  if (auth.kind === "header") headers.set(auth.name, secret);
  if (auth.kind === "basic") {
    // An API key used as the user name has no password, and still needs the colon.
    const pair = secret.includes(":") ? secret : `${secret}:`;
    headers.set("authorization", `Basic ${new TextEncoder().encode(pair).toBase64()}`);
  }
  if (auth.kind === "cookie") {
    const others = headers.get("cookie") ?? [];
    headers.set("cookie", [others, `${auth.name}=${secret}`].flat().join("; "));
  }
  if (auth.kind === "query") {
    // Appended as text: searchParams would write the rest of the query again, differently.
    const pair = [auth.name, secret].map(encodeURIComponent).join("=");
    url.search += `${url.search ? "&" : ""}${pair}`;
  }
  return { ...request, url, headers };
}

/** Another origin gets none of the headers that settings and arguments gave for this one. */
export function headersFor({ headers, url }: HttpRequest, next: URL): Headers {
  if (next.origin === url.origin) return new Headers(headers);
  return new Headers([...headers].filter(([name]) => HARMLESS_HEADER.test(name)));
}

function redirect(request: HttpRequest, status: number, url: URL): HttpRequest {
  if (!/^https?:$/.test(url.protocol)) throw new Error(`a redirect to a ${url.protocol} address`);
  const headers = headersFor(request, url);
  if (status >= 307 || ["GET", "HEAD"].includes(request.method)) {
    return { ...request, url, headers };
  }
  // A browser would go on with GET, and that read would then pass for the write's success.
  if (status !== 303) throw new Error(`HTTP ${status}, a redirect to ${url.origin}${url.pathname}`);
  headers.delete("content-type");
  return { ...request, url, headers, method: "GET", body: undefined };
}
