/** Reads an OpenAPI 2 or 3 spec into operations. */
import { arrayAt, isObject, type Json, type JsonObject, objectAt } from "../../base/json.ts";
import { clip, oneLine, plural } from "../../base/text.ts";
import { isHttpToken } from "../auth.ts";
import type { Description, LoadDocument, Operation } from "../protocol.ts";
import type { SpecDocument } from "../source.ts";
import { chooseServer, isAnonymous, readAuth, readBaseUrl } from "./connection.ts";
import {
  Documents,
  firstSentence,
  invalidSpec,
  parseDocument,
  textAt,
} from "../schemas/documents.ts";
import { readOAuth } from "./oauth.ts";
import { nameOperations } from "./names.ts";
import { SchemaCollector } from "../schemas/translate.ts";
import { type OperationSource, readShape, type SpecContext } from "./shapes.ts";

const SAFE_METHODS = ["GET", "HEAD", "OPTIONS", "QUERY"];
const METHODS = [...SAFE_METHODS, "POST", "PUT", "PATCH", "DELETE", "TRACE"];

export async function describe(root: SpecDocument, load: LoadDocument): Promise<Description> {
  const spec = checkRoot(await parseDocument(root), root.location);
  const documents = new Documents(root.location, spec);
  const isSwagger = spec.openapi === undefined;
  const read = () =>
    readSpec({ spec, isSwagger, documents, schemas: new SchemaCollector(documents) });
  try {
    return await documents.read(read, load);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw invalidSpec(root.location, "it is nested too deeply");
  }
}

function checkRoot(spec: Json, location: string): JsonObject {
  const version = isObject(spec) ? textAt(spec.openapi ?? spec.swagger) : "";
  if (!isObject(spec) || version === "") {
    throw invalidSpec(location, 'it is not OpenAPI: it has no "openapi" or "swagger" version');
  }
  if (!/^[23](\.|$)/.test(version)) {
    throw invalidSpec(location, `OpenAPI ${clip(version, 20)} is not supported, only 2 and 3`);
  }
  if (!isObject(spec.paths) && (spec.paths !== undefined || !isObject(spec.webhooks))) {
    throw invalidSpec(location, 'it has no "paths" object, so it describes no operations');
  }
  return spec;
}

function readSpec(context: SpecContext): Description {
  const sources = listOperations(context);
  const names = nameOperations(sources);
  const info = objectAt(context.spec.info);
  const baseUrl = readBaseUrl(context);
  const description = {
    title: oneLine(textAt(info.title)),
    version: oneLine(textAt(info.version)),
    baseUrl,
    oauth: readOAuth(context, baseUrl),
    auth: readAuth(context, sources.map(({ operation }) => operation)),
    operations: sources.map((source, at) => readOperation(names[at]!, source, baseUrl)),
    schemas: context.schemas.shared(),
  };
  const [first, ...more] = context.documents.dangling;
  const count = plural(more.length + 1, "reference");
  const warning = `the spec has ${count} that cannot be followed, such as ${first}`;
  return { ...description, warnings: first === undefined ? [] : [warning] };
}

function listOperations(context: SpecContext): OperationSource[] {
  const { spec, documents } = context;
  return Object.entries(objectAt(spec.paths)).flatMap(([key, given]) => {
    const item = key.startsWith("x-") ? undefined : documents.follow(given, documents.root);
    if (!item) return [];
    // Without the slash, a path would run on from the base URL's host and could name another.
    const path = key.startsWith("/") ? key : `/${key}`;
    const fixed = Object.entries(item.value)
      .map(([method, operation]) => [method.toUpperCase(), operation] as const)
      .filter(([method]) => METHODS.includes(method));
    const additional = Object.entries(objectAt(item.value.additionalOperations))
      .filter(([method]) => isHttpToken(method));
    return [...fixed, ...additional].flatMap(([method, operation]) =>
      isObject(operation) ? [{ ...context, method, path, operation, item }] : []
    );
  });
}

/** A local file has no origin, so there a relative server is taken to be on the API's host. */
function serverOf({ operation, item, documents }: OperationSource, baseUrl: string | null) {
  const servers = [operation.servers, item.value.servers].map(arrayAt).find((list) => list.length);
  if (!servers) return undefined;
  return chooseServer(servers, documents.root) ??
    (baseUrl && chooseServer(servers, baseUrl)) ?? undefined;
}

function readOperation(name: string, source: OperationSource, baseUrl: string | null): Operation {
  const { operation, item, method } = source;
  const description = textAt(operation.description ?? item.value.description);
  const summary = oneLine(textAt(operation.summary ?? item.value.summary));
  return {
    name,
    summary: clip(summary, 160) || firstSentence(description),
    description,
    tags: arrayAt(operation.tags).map(textAt),
    deprecated: operation.deprecated === true,
    readOnly: SAFE_METHODS.includes(method),
    anonymous: isAnonymous(source, operation),
    ...readShape(source),
    server: serverOf(source, baseUrl),
  };
}
