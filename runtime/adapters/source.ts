/** Fetches the documents of a spec, and tells later whether they have changed. */
import { reasonOf, RoteError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { fileUrlOf, pathOf } from "../base/home.ts";
import { readLimited } from "../base/streams.ts";
import { findAdapter } from "./adapter.ts";
import { exchange, isTimeout } from "./http/exchange.ts";
import type { AdapterConnection, Credential } from "./protocol.ts";
import { type ProtocolName, PROTOCOLS } from "./protocols.ts";

const LIMIT_MIB = 128;

/** Enough to recognise a document again. */
export interface DocumentVersion {
  /** An http, https or file URL; or, for a service that describes itself, `protocol+address`. */
  location: string;
  digest: string;
  etag: string | null;
}

export interface SpecDocument extends DocumentVersion {
  bytes: Uint8Array<ArrayBuffer>;
}

/** Reads a location such as `graphql+https://example.com/graphql` or `mcp+process:node server.js`. */
export function liveSourceOf(location: string) {
  const [, protocol, address] = /^(graphql|mcp)\+((?:https?|process):.*)$/s.exec(location) ?? [];
  return protocol ? { protocol: protocol as ProtocolName, address: address! } : undefined;
}

/** The location of a spec that was given as a URL or as a path. */
export function locationOf(source: string): string {
  const live = liveSourceOf(source);
  if (live?.address.startsWith("process:")) return source;
  if (live) return `${live.protocol}+${locationOf(live.address)}`;
  if (/^(https?|file):\/\//i.test(source)) return checkedUrl(source, "the spec's URL").href;
  return fileUrlOf(source);
}

/** A location as its user would type it. */
export function displayLocation(location: string): string {
  return location.startsWith("file:") ? pathOf(new URL(location)) : location;
}

export function checkedUrl(text: string, what: string): URL {
  const url = URL.parse(text);
  if (!url) throw new RoteError("usage", `${what} is not a valid URL`);
  if (url.username === "" && url.password === "") return url;
  throw new RoteError("usage", `${what} must not hold a user name or password`, {
    hint: "use --auth basic and rote token set, which keeps the secret encrypted",
  });
}

export async function loadDocument(location: string, connection: AdapterConnection) {
  return (await fetchDocument({ location, etag: null }, connection))!;
}

/** The document as it is now, or nothing if it is still the known version. */
export async function loadIfChanged(known: DocumentVersion, connection: AdapterConnection) {
  const document = await fetchDocument(known, connection);
  return document?.digest === known.digest ? undefined : document;
}

type Wanted = Pick<DocumentVersion, "location" | "etag">;

async function fetchDocument(
  wanted: Wanted,
  connection: AdapterConnection,
): Promise<SpecDocument | undefined> {
  const { location } = wanted;
  try {
    const { address, settings } = await connection.unseal(location);
    const found = await withRenewal({ ...wanted, location: address }, { ...connection, settings });
    // A spec may repeat the key of its own address.
    if (found && address !== location) {
      found.bytes = new Uint8Array(connection.redactor.bytes(found.bytes));
    }
    return found && { location, digest: await sha256(found.bytes), ...found };
  } catch (error) {
    if (error instanceof RoteError) {
      throw Object.assign(error, { message: connection.redactor.text(error.message) });
    }
    let reason = isTimeout(error) ? `no answer within ${connection.seconds} s` : reasonOf(error);
    if (error instanceof Deno.errors.NotFound) reason = "there is no such file";
    const message = `cannot read ${displayLocation(location)}: ${reason}`;
    throw new RoteError("invalid_spec", connection.redactor.text(message));
  }
}

/** Tries once more if the source rejects a token that can be renewed. */
async function withRenewal(wanted: Wanted, connection: AdapterConnection) {
  let sent: { origin: string; secret?: string } | undefined;
  const credential: AdapterConnection["credential"] = async (origin) => {
    const found = await connection.credential(origin);
    sent = { origin, secret: found?.secret };
    return found;
  };
  try {
    return await fetchBytes(wanted, { ...connection, credential });
  } catch (error) {
    if (!sent || !(error instanceof RoteError) || error.code !== "credential_rejected") throw error;
    const renewed = await connection.credential(sent.origin, sent.secret);
    if (renewed?.secret === sent.secret) throw error;
    return fetchBytes(wanted, connection);
  }
}

async function fetchBytes(wanted: Wanted, connection: AdapterConnection) {
  if (wanted.location.startsWith("file:")) return readFile(wanted.location);
  const live = liveSourceOf(wanted.location);
  if (!live) return download(wanted, connection);
  const text = await PROTOCOLS[live.protocol].introspect!(live.address, connection);
  return { bytes: new TextEncoder().encode(text), etag: null };
}

async function readFile(location: string) {
  const { isFile, size } = await Deno.stat(new URL(location));
  if (!isFile) throw new Error("it is not a regular file");
  if (size > LIMIT_MIB * 2 ** 20) throw new Error(`it is over the limit of ${LIMIT_MIB} MiB`);
  return { bytes: await Deno.readFile(new URL(location)), etag: null };
}

/** The credential goes along only once the server has turned away a request without it. */
async function download({ location, etag }: Wanted, connection: AdapterConnection) {
  const url = new URL(location);
  const headers = new Headers(etag ? { "if-none-match": etag } : {});
  const request = { method: "GET", url, headers };
  const signal = AbortSignal.timeout(connection.seconds * 1000);
  let response = await exchange(request, { signal });
  const credential = isTurnedAway(response, connection)
    ? await connection.credential(url.origin)
    : undefined;
  if (credential) {
    await response.body?.cancel();
    response = await exchange(request, { signal, credential });
  }
  if (response.ok) {
    const bytes = await readLimited(response.body, LIMIT_MIB);
    const etag = response.headers.get("etag");
    return { bytes: credential ? new Uint8Array(connection.redactor.bytes(bytes)) : bytes, etag };
  }
  await response.body?.cancel();
  if (response.status === 304 && etag) return undefined;
  if (![401, 403].includes(response.status)) throw new Error(`HTTP ${response.status}`);
  throw unauthorizedSource(location, connection, credential);
}

/** A sign-in page or a 404 counts only once the API's origin is known: a spec may be hosted elsewhere. */
function isTurnedAway({ status, headers }: Response, connection: AdapterConnection): boolean {
  const { home, adapter, settings } = connection;
  if (status === 401 || status === 403) return true;
  const isHidden = status === 404 || /^text\/html/i.test(headers.get("content-type") ?? "");
  return isHidden && (settings.base_url !== null || findAdapter(home, adapter) !== undefined);
}

/** The error for a spec, or a service's description of itself, that is behind a login. */
export function unauthorizedSource(
  location: string,
  connection: AdapterConnection,
  sent: Credential | undefined,
): RoteError {
  const { adapter, settings: { credential } } = connection;
  const code = sent ? "credential_rejected" : "credential_missing";
  const reason = sent ? `it rejects the credential ${credential}` : "it needs a credential";
  const hint =
    `rote token set ${credential} < FILE, or rote adapter reauth ${adapter} --url URL, then try again`;
  const message = `cannot read ${location}: ${reason}`;
  return new RoteError(code, message, { hint, details: { credential } });
}
