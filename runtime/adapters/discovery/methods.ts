/** Reads one method of a Discovery document into its operation, and into another for its upload. */
import { arrayAt, type Json, type JsonObject, objectAt, own } from "../../base/json.ts";
import type { Schema } from "../../contracts/schema.ts";
import { asJson, type OperationParameter } from "../../contracts/shape.ts";
import type { Operation } from "../protocol.ts";
import { firstSentence, textAt } from "../schemas/documents.ts";
import { translate } from "./schemas.ts";
import type { UploadBinding } from "./upload.ts";

/** The document-wide parameters that carry a credential, or that choose a wire format. */
const NOT_ARGUMENTS = new Set([
  ..."access_token bearer_token key oauth_token".split(" "),
  ..."$.xgafv alt callback pp prettyPrint uploadType upload_protocol userIp".split(" "),
]);

const DOWNLOAD: JsonObject = {
  type: "string",
  enum: ["json", "media"],
  description: "With media, the answer is the content itself and not its metadata",
};

const CONTENT: Schema = {
  format: "binary",
  description: 'The file: its text, or {"text" or "base64", "media_type"}',
};

export interface Method {
  name: string;
  /** The resources that it stands under, outermost first. */
  resources: string[];
  source: JsonObject;
}

export function readMethod({ name, resources, source }: Method, document: JsonObject): Operation {
  const method = textAt(source.httpMethod).toUpperCase();
  const description = textAt(source.description);
  const isWhole = /^[A-Z]+$/.test(method) && typeof source.path === "string";
  return {
    name,
    summary: firstSentence(description),
    description,
    tags: resources,
    deprecated: source.deprecated === true,
    readOnly: method === "GET" || method === "HEAD",
    anonymous: arrayAt(source.scopes).length === 0,
    method,
    path: pathOf(source.path),
    parameters: readParameters(source, document),
    body: source.request
      ? { required: false, content: asJson(messageOf(source.request, document)) }
      : undefined,
    responses: { 200: source.response ? asJson(messageOf(source.response, document)) : {} },
    fault: isWhole ? undefined : 'its spec gives it no "httpMethod" or no "path"',
  };
}

/** The operation that sends a file along, if the method takes one. */
export function readUploadMethod(method: Method, document: JsonObject): Operation | undefined {
  const { protocols, accept } = objectAt(method.source.mediaUpload);
  const { path, multipart } = objectAt(objectAt(protocols).simple);
  if (typeof path !== "string") return undefined;
  const { request } = method.source;
  const types = arrayAt(accept).map(textAt).join(", ") || "*/*";
  const properties = {
    media: { ...CONTENT, description: `${CONTENT.description}, of type ${types}` },
    ...(request && multipart !== false ? { metadata: messageOf(request, document) } : {}),
  };
  const schema = { type: "object", properties, required: ["media"], additionalProperties: false };
  const binding: UploadBinding = { servicePath: servicePathOf(document) };
  return {
    ...readMethod(method, document),
    name: `${method.name}.upload`,
    auxiliary: true,
    path: pathOf(path),
    body: { required: true, content: asJson(schema) },
    binding,
  };
}

/** What stands between the root URL and a method's path: nothing, or such as `/drive/v3`. */
export function servicePathOf({ servicePath, basePath, baseUrl }: JsonObject): string {
  const path = servicePath ?? basePath ?? URL.parse(textAt(baseUrl))?.pathname;
  return pathOf(path).replace(/\/+$/, "");
}

/** Without the slash, a path would run on from the base URL's host and could name another. */
function pathOf(path: Json | undefined): string {
  return textAt(path).replace(/^\/*/, "/");
}

function readParameters(source: JsonObject, document: JsonObject): OperationParameter[] {
  const declared = objectAt(source.parameters);
  const common = Object.entries(objectAt(document.parameters))
    .filter(([name]) => !NOT_ARGUMENTS.has(name));
  if (source.supportsMediaDownload === true) common.push(["alt", DOWNLOAD]);
  return [...Object.entries(declared), ...common.filter(([name]) => !own(declared, name))]
    .map(([name, given]) => {
      const { location, required } = objectAt(given);
      const schema = translate(given);
      return location === "path"
        ? { name, in: "path", required: true, style: "simple", explode: false, schema }
        : { name, in: "query", required: required === true, style: "form", explode: true, schema };
    });
}

/** A few older APIs put every message inside `data`. */
function messageOf(source: Json, { features }: JsonObject): Schema {
  const schema = translate(source);
  if (!arrayAt(features).includes("dataWrapper")) return schema;
  return { type: "object", properties: { data: schema } };
}
