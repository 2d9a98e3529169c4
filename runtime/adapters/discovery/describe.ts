/** Reads a Google API Discovery document into operations. */
import { isObject, type JsonObject, objectAt } from "../../base/json.ts";
import { claimName, clip, oneLine } from "../../base/text.ts";
import type { Description, OAuthEndpoints, Operation } from "../protocol.ts";
import { invalidSpec, parseDocument, textAt } from "../schemas/documents.ts";
import type { SpecDocument } from "../source.ts";
import { type Method, readMethod, readUploadMethod, servicePathOf } from "./methods.ts";
import { translate } from "./schemas.ts";

/** A document lists its scopes, and leaves it understood that Google grants them. */
const GOOGLE: OAuthEndpoints = {
  issuer: "https://accounts.google.com",
  authorizationUrl: "https://accounts.google.com/o/oauth2/v2/auth",
  deviceUrl: "https://oauth2.googleapis.com/device/code",
  tokenUrl: "https://oauth2.googleapis.com/token",
};

export async function describe(spec: SpecDocument): Promise<Description> {
  const document = objectAt(await parseDocument(spec));
  const methods = listMethods(document, [], textAt(document.name));
  if (methods.length === 0) throw invalidSpec(spec.location, whyEmpty(document));
  const scopes = Object.keys(objectAt(objectAt(objectAt(document.auth).oauth2).scopes));
  const schemas = Object.entries(objectAt(document.schemas));
  return {
    title: oneLine(textAt(document.title ?? document.name)),
    version: oneLine(textAt(document.version)),
    baseUrl: readBaseUrl(document),
    auth: scopes.length > 0 ? "bearer" : objectAt(document.parameters).key ? "query:key" : "none",
    oauth: scopes.length > 0 ? { ...GOOGLE, scopes } : undefined,
    operations: readOperations(methods, document),
    schemas: new Map(schemas.map(([name, schema]) => [name, translate(schema)])),
    warnings: [],
  };
}

function whyEmpty({ kind }: JsonObject): string {
  return kind === "discovery#directoryList"
    ? "it is a list of APIs; give the discoveryRestUrl of one of them"
    : "it is a Discovery document with no methods";
}

function listMethods(resource: JsonObject, resources: string[], api: string): Method[] {
  const own = Object.entries(objectAt(resource.methods)).flatMap(([key, source]) => {
    if (!isObject(source)) return [];
    const id = textAt(source.id) || [api, ...resources, key].filter(Boolean).join(".");
    return [{ name: oneLine(id).replaceAll(" ", "_"), resources, source }];
  });
  const nested = Object.entries(objectAt(resource.resources))
    .flatMap(([key, child]) => listMethods(objectAt(child), [...resources, key], api));
  return [...own, ...nested];
}

/** The document's own methods take their names first, since one may itself be called `upload`. */
function readOperations(methods: Method[], document: JsonObject): Operation[] {
  const taken = new Set<string>();
  const named = methods.map((method) => ({ ...method, name: claimName(method.name, taken) }));
  const uploads: Operation[] = [];
  const operations = named.map((method) => {
    const operation = readMethod(method, document);
    const upload = readUploadMethod(method, document);
    if (!upload) return operation;
    const name = claimName(upload.name, taken);
    uploads.push({ ...upload, name });
    // No search finds an auxiliary operation, so its method points to it.
    return { ...operation, summary: `${clip(operation.summary, 100)} With a file: ${name}`.trim() };
  });
  return [...operations, ...uploads];
}

/** `baseUrl` is the older way to say `rootUrl` and `servicePath`. */
function readBaseUrl(document: JsonObject): string | null {
  const { rootUrl, baseUrl } = document;
  const address = rootUrl
    ? textAt(rootUrl).replace(/\/+$/, "") + servicePathOf(document)
    : textAt(baseUrl);
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) return null;
  return url.origin + url.pathname.replace(/\/+$/, "");
}
