/** Finds an authorization server from its issuer (RFC 8414, OpenID) or its resource (RFC 9728). */
import { arrayAt, type Json, type JsonObject } from "../../base/json.ts";
import type { OAuthServer } from "./grant.ts";
import { readObject, secureUrl, sendOAuthRequest } from "./transport.ts";

const OPENID = "/.well-known/openid-configuration";
const OAUTH = "/.well-known/oauth-authorization-server";
const RESOURCE = "/.well-known/oauth-protected-resource";

/** A request that any MCP server takes, and that changes nothing. */
const MCP_PING = {
  method: "POST",
  headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
  body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
};

/** An authorization server, with the scopes and resource that its discovery suggested. */
export interface DiscoveredServer {
  server: Partial<OAuthServer>;
  scopes?: string[];
  resource?: string;
}

export async function discoverIssuer(issuer: string, seconds: number): Promise<OAuthServer> {
  const server = await findIssuer(issuer, seconds);
  if (server) return server;
  throw new Error(`${issuer} publishes no OAuth or OpenID metadata`);
}

/** Gives nothing if the resource does not say who signs its users in. */
export async function discoverResource(
  address: string,
  { isMcp, seconds }: { isMcp: boolean; seconds: number },
): Promise<DiscoveredServer | undefined> {
  const url = secureUrl(address, "the resource's URL");
  const challenge = await challengeOf(url, {}, seconds) ??
    (isMcp ? await challengeOf(url, MCP_PING, seconds) : undefined);
  const named = parameterOf(challenge, "resource_metadata");
  const metadata = await firstDocument("resource", seconds, [
    ...named ? [new URL(named, url).href] : [],
    url.origin + RESOURCE + pathOf(url),
    url.origin + RESOURCE,
  ]);
  const scopes = parameterOf(challenge, "scope")?.split(" ").filter(Boolean);
  if (!metadata) {
    // Until mid-2025, an MCP server was its own authorization server.
    const server = await findIssuer(url.origin, seconds);
    return server && { server, scopes };
  }
  const resource = String(metadata.resource);
  // Without this check, a server could name another as its resource and be sent that one's token.
  if (!covers(resource, url)) throw new Error(`the metadata of ${url} is for ${resource}`);
  const [issuer] = textsOf(metadata.authorization_servers);
  if (issuer === undefined) return undefined;
  const server = await discoverIssuer(issuer, seconds);
  return { server, resource, scopes: scopes ?? textsOf(metadata.scopes_supported) };
}

async function findIssuer(issuer: string, seconds: number): Promise<OAuthServer | undefined> {
  const url = secureUrl(issuer.replace(OPENID, ""), "the issuer");
  const [origin, path] = [url.origin, pathOf(url)];
  const metadata = await firstDocument("issuer", seconds, [
    origin + OAUTH + path,
    origin + OPENID + path,
    origin + path + OPENID,
  ]);
  if (!metadata) return undefined;
  if (String(metadata.issuer).replace(/\/+$/, "") !== origin + path) {
    throw new Error(`the metadata of ${origin + path} is for the issuer ${metadata.issuer}`);
  }
  return serverOf(metadata);
}

function serverOf(metadata: JsonObject): OAuthServer {
  const text = (key: string) => textsOf([metadata[key] ?? null])[0];
  const tokenUrl = text("token_endpoint");
  if (!tokenUrl) throw new Error(`the metadata of ${metadata.issuer} names no token endpoint`);
  return {
    issuer: text("issuer"),
    authorizationUrl: text("authorization_endpoint"),
    deviceUrl: text("device_authorization_endpoint"),
    tokenUrl,
    registrationUrl: text("registration_endpoint"),
    openIdScopes: textsOf(metadata.scopes_supported)
      .filter((scope) => scope === "openid" || scope === "offline_access"),
    namesItself: metadata.authorization_response_iss_parameter_supported === true,
  };
}

/** The first document with this field. Many sites answer any path with a page or an error object. */
async function firstDocument(field: string, seconds: number, addresses: string[]) {
  const request = { headers: { accept: "application/json" } };
  for (const address of new Set(addresses)) {
    const response = await sendOAuthRequest(address, request, seconds);
    if (!response.ok) await response.body?.cancel();
    const document = response.ok ? await readObject(response) : undefined;
    if (typeof document?.[field] === "string") return document;
  }
}

async function challengeOf(url: URL, request: RequestInit, seconds: number) {
  const response = await sendOAuthRequest(url.href, request, seconds);
  await response.body?.cancel();
  return response.headers.get("www-authenticate") ?? undefined;
}

function parameterOf(challenge: string | undefined, name: string): string | undefined {
  const parameters = challenge?.matchAll(/([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))/g);
  const [, , quoted, bare] = parameters?.find(([, key]) => key!.toLowerCase() === name) ?? [];
  return quoted?.replace(/\\(.)/g, "$1") ?? bare;
}

function covers(resource: string, url: URL): boolean {
  const whole = URL.parse(resource);
  return whole?.origin === url.origin && `${pathOf(url)}/`.startsWith(`${pathOf(whole)}/`);
}

function pathOf(url: URL): string {
  return url.pathname.replace(/\/+$/, "");
}

function textsOf(list: Json | undefined): string[] {
  return arrayAt(list).filter((item) => typeof item === "string");
}
