/** Makes an HTTP request into a call that can be shown or sent. */
import { reasonOf } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { isTextType } from "../media_types.ts";
import type { AdapterConnection, Credential, Outgoing, Reply } from "../protocol.ts";
import {
  authorize,
  exchange,
  headersFor,
  type HttpRequest,
  NotConnected,
  withoutSecret,
} from "./exchange.ts";
import { retryOf } from "./pacing.ts";
import { pageUrl, pagingHeaders } from "./paging_headers.ts";
import { readReply } from "./reply.ts";

const LONGEST_PREVIEW = 20_000;

type Terms = { accepts: string[]; readOnly: boolean };
type TimedTerms = Terms & { seconds: number };

export function outgoingOf(request: HttpRequest, terms: Terms, connection: AdapterConnection) {
  const headers = new Headers({ "user-agent": `rote/${VERSION}`, ...connection.settings.headers });
  request.headers.forEach((value, name) => headers.set(name, value));
  return outgoing({ ...request, headers }, { ...terms, seconds: connection.seconds });
}

function outgoing(request: HttpRequest, terms: TimedTerms): Outgoing {
  return {
    origin: request.url.origin,
    preview: (credential) => previewOf(authorize(request, credential), credential),
    send: (credential) => send(request, terms, credential),
  };
}

async function send(
  request: HttpRequest,
  terms: TimedTerms,
  credential?: Credential,
): Promise<Reply> {
  // Not setTimeout, whose first use loads a module that costs a fifth of a whole call.
  const signal = AbortSignal.timeout(terms.seconds * 1000);
  try {
    const response = await exchange(request, { credential, signal, readOnly: terms.readOnly });
    const follow = (address: string) => {
      const url = withoutSecret(pageUrl(address, response.url), credential);
      if (!/^https?:$/.test(url.protocol)) {
        throw new Error(`a next page at a ${url.protocol} address`);
      }
      return outgoing({ ...request, url, headers: headersFor(request, url) }, terms);
    };
    return {
      ...await readReply(response, terms.accepts),
      ...pagingHeaders(response, follow),
      follow,
      retry: retryOf(response.status, response.headers),
    };
  } catch (error) {
    const problem = signal.aborted ? `no answer within ${terms.seconds} s` : reasonOf(error);
    const uncertain = !(error instanceof NotConnected);
    const wasCut = uncertain &&
      /connection (closed|reset)|closed connection|broken pipe/i.test(problem);
    const body = { json: JSON.stringify({ message: problem }) };
    return { body, problem, uncertain, retry: wasCut ? {} : undefined };
  }
}

function previewOf({ method, url, headers, body }: HttpRequest, credential?: Credential) {
  const shown = Object.fromEntries(headers);
  // Base64 of the mask would look like a real secret.
  if (credential?.auth.kind === "basic") shown.authorization = `Basic ${credential.secret}`;
  const text = body && isTextType(shown["content-type"] ?? "")
    ? clip(new TextDecoder().decode(body), LONGEST_PREVIEW)
    : body && `(${body.length} bytes)`;
  return { request: `${method} ${url}`, headers: shown, body: text ?? null };
}
