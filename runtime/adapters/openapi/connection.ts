/** Reads where a spec's API is, and how it takes a credential. */
import { arrayAt, type Json, type JsonObject, objectAt, own } from "../../base/json.ts";
import { isHttpToken } from "../auth.ts";
import { textAt } from "../schemas/documents.ts";
import type { SpecContext } from "./shapes.ts";

/** The API's base URL, or null if the spec names no host and did not come from one. */
export function readBaseUrl({ spec, isSwagger, documents }: SpecContext): string | null {
  if (!isSwagger) {
    const servers = arrayAt(spec.servers);
    return chooseServer(servers.length > 0 ? servers : [{ url: "/" }], documents.root);
  }
  const path = textAt(spec.basePath).replace(/^\/*/, "/");
  const host = textAt(spec.host);
  const schemes = arrayAt(spec.schemes ?? ["https"]).map(textAt);
  const urls = host === "" ? [path] : schemes.map((scheme) => `${scheme}://${host}${path}`);
  return chooseServer(urls.map((url) => ({ url })), documents.root);
}

/** The host that served the spec if it is listed, else the first server, by https if it has that. */
export function chooseServer(servers: Json[], specLocation: string): string | null {
  const source = new URL(specLocation);
  const urls = servers
    .flatMap((server) => URL.parse(fillVariables(objectAt(server)), specLocation) ?? [])
    .filter((url) => /^https?:$/.test(url.protocol) && !/[{}]/.test(url.host));
  const serving = urls.find((url) => url.host === source.host);
  const chosen = serving ??
    urls.find((url) => url.host === urls[0]!.host && url.protocol === "https:") ?? urls[0];
  if (!chosen) return null;
  return (serving ? source.origin : chosen.origin) + chosen.pathname.replace(/\/+$/, "");
}

function fillVariables(server: JsonObject): string {
  return textAt(server.url).replace(/\{([^{}]+)\}/g, (placeholder, name: string) => {
    const value = objectAt(own(objectAt(server.variables), name)).default;
    return value === undefined ? placeholder : textAt(value);
  });
}

/** The `auth` setting that the spec asks for: a plain bearer token if it takes one, else its first. */
export function readAuth(context: SpecContext, operations: JsonObject[]): string {
  const schemes = schemesOf(context);
  const required = [context.spec, ...operations]
    .flatMap(({ security }) => arrayAt(security))
    .flatMap((requirement) => Object.keys(objectAt(requirement)));
  const candidates = [...new Set(required.length > 0 ? required : Object.keys(schemes))]
    .flatMap((name) => context.documents.follow(own(schemes, name), context.documents.root) ?? [])
    .map(({ value }) => value);
  if (candidates.some((scheme) => textAt(scheme.scheme).toLowerCase() === "bearer")) {
    return "bearer";
  }
  return candidates.map(authOf).find((auth) => auth !== undefined) ?? "none";
}

/** A spec with no schemes at all says nothing, and the adapter's own setting then decides. */
export function isAnonymous(context: SpecContext, operation: JsonObject): boolean {
  if (Object.keys(schemesOf(context)).length === 0 && !operation.security) return false;
  const requirements = arrayAt(operation.security ?? context.spec.security);
  return requirements.length === 0 ||
    requirements.some((requirement) => Object.keys(objectAt(requirement)).length === 0);
}

export function schemesOf({ spec, isSwagger }: SpecContext): JsonObject {
  return objectAt(isSwagger ? spec.securityDefinitions : objectAt(spec.components).securitySchemes);
}

function authOf(scheme: JsonObject): string | undefined {
  const [type, place, name] = [textAt(scheme.type), textAt(scheme.in), textAt(scheme.name)];
  if (type === "basic" || textAt(scheme.scheme).toLowerCase() === "basic") return "basic";
  if (type === "oauth2" || type === "openIdConnect") return "bearer";
  const usable = place === "query"
    ? name !== ""
    : ["header", "cookie"].includes(place) && isHttpToken(name);
  return type === "apiKey" && usable ? `${place}:${name}` : undefined;
}
