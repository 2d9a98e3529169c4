/** Reads the parameters, body and responses of one operation, in OpenAPI 2 or 3. */
import { arrayAt, type Json, type JsonObject, mapValues, objectAt } from "../../base/json.ts";
import type { Schema } from "../../contracts/schema.ts";
import type {
  Media,
  OperationParameter,
  OperationShape,
  Serialization,
} from "../../contracts/shape.ts";
import { isHttpToken } from "../auth.ts";
import { essenceOf, FORM, MULTIPART } from "../media_types.ts";
import { type Documents, type Located, textAt } from "../schemas/documents.ts";
import type { SchemaCollector } from "../schemas/translate.ts";

const PLACES = ["path", "query", "header", "cookie"];
/** OpenAPI says to ignore parameters for these: the media types and the credential set them. */
const RESERVED_HEADER = /^(accept|content-type|authorization)$/i;
const COLLECTION_STYLES = new Map([
  ["ssv", "spaceDelimited"],
  ["tsv", "tabDelimited"],
  ["pipes", "pipeDelimited"],
]);

export interface SpecContext {
  spec: JsonObject;
  isSwagger: boolean;
  documents: Documents;
  schemas: SchemaCollector;
}

export interface OperationSource extends SpecContext {
  method: string;
  path: string;
  operation: JsonObject;
  item: Located;
}

export function readShape(source: OperationSource): OperationShape & { fault?: string } {
  const { method, path, operation, item, documents, isSwagger } = source;
  let fault: string | undefined;
  /** Follows a reference that the request cannot be built without. */
  function follow(value: Json | undefined): Located | undefined {
    const found = documents.follow(value, item.base);
    const reference = textAt(objectAt(value).$ref);
    if (!found && reference) fault = `its spec refers to ${reference}, which is not there`;
    return found;
  }
  const given = [...arrayAt(item.value.parameters), ...arrayAt(operation.parameters)]
    .flatMap((parameter) => follow(parameter) ?? []);
  // An operation's own parameter replaces the path's of the same name and place.
  const byName = new Map(given.map((one) => [`${one.value.in} ${one.value.name}`, one]));
  const declared = [...byName.values()];
  const responses = Object.entries(objectAt(operation.responses))
    .filter(([status]) => !status.startsWith("x-"))
    .map(([status, response]) => [status, readResponse(response, source)]);
  const parameters = readParameters(declared, source);
  const body = isSwagger
    ? swaggerBody(declared, source)
    : readBody(follow(operation.requestBody), source);
  return { method, path, parameters, body, responses: Object.fromEntries(responses), fault };
}

function readParameters(declared: Located[], source: OperationSource): OperationParameter[] {
  const inPath = new Set(source.path.match(/(?<=\{\+?)[^{}+]+(?=\})/g));
  const parameters = declared.filter(({ value }) => {
    const name = textAt(value.name);
    if (value.in === "path") return inPath.delete(name);
    if (value.in === "header") return isHttpToken(name) && !RESERVED_HEADER.test(name);
    return name !== "" && PLACES.includes(textAt(value.in));
  });
  // The template may have names that no parameter declares.
  for (const name of inPath) {
    parameters.push({ value: { name, in: "path" }, base: source.item.base });
  }
  const wholeQueries = declared.filter(({ value }) => value.in === "querystring");
  return [...parameters, ...wholeQueries].map((one) => ({
    name: textAt(one.value.name),
    in: one.value.in as OperationParameter["in"],
    required: one.value.in === "path" || one.value.required === true,
    ...one.value.in === "querystring"
      ? wholeQuery(one, source)
      : serializationOf(one.value, source),
    schema: parameterSchema(one, source),
  }));
}

/** OpenAPI 3.2 can describe the whole query as one document. */
function wholeQuery(parameter: Located, context: SpecContext) {
  const [mediaType = FORM, media] = Object.entries(readContent(parameter, context))[0] ?? [];
  const encoding = media?.encoding;
  return { in: "query" as const, style: "querystring", explode: false, mediaType, encoding };
}

function serializationOf(parameter: JsonObject, { spec, isSwagger }: SpecContext): Serialization {
  const usual = parameter.in === "path" || parameter.in === "header" ? "simple" : "form";
  if (isSwagger && parameter.type === "array") {
    const format = textAt(parameter.collectionFormat);
    return { style: COLLECTION_STYLES.get(format) ?? usual, explode: format === "multi" };
  }
  const style = textAt(parameter.style) || usual;
  const { explode = style === "form" || style === "cookie" } = parameter;
  const [mediaType] = Object.keys(objectAt(parameter.content));
  // Before 3.2 it has no effect on a path or a cookie.
  const applies = !["path", "cookie"].includes(textAt(parameter.in)) ||
    !/^(2|3\.[01])\b/.test(textAt(spec.openapi ?? "2"));
  return {
    style,
    explode: explode === true,
    ...(mediaType ? { mediaType } : {}),
    ...(parameter.allowReserved === true && applies ? { allowReserved: true } : {}),
  };
}

function parameterSchema({ value, base }: Located, { documents, schemas }: SpecContext): Schema {
  const [media] = Object.values(objectAt(value.content));
  const holder = documents.follow(media, base);
  const source = value.schema ?? (holder ? holder.value.schema : value);
  const schema = schemas.translate(source, holder?.base ?? base);
  const description = textAt(value.description);
  return description ? { ...schema, description } : schema;
}

function readBody(body: Located | undefined, context: SpecContext): OperationShape["body"] {
  const content = body ? readContent(body, context) : {};
  if (Object.keys(content).length === 0) return undefined;
  return { required: body!.value.required === true, content };
}

function readContent({ value, base }: Located, context: SpecContext): Record<string, Media> {
  return mapValues(objectAt(value.content), (given) => {
    const media = context.documents.follow(given, base) ?? { value: {}, base };
    const schema = context.schemas.translate(media.value.schema, media.base);
    const encodings = Object.entries(objectAt(media.value.encoding)).flatMap(([name, how]) => {
      const { style, explode, allowReserved, contentType } = objectAt(how);
      const serialization = serializationOf(objectAt(how), context);
      if ((style ?? explode ?? allowReserved) !== undefined) return [[name, serialization]];
      const mediaType = textAt(contentType);
      return mediaType ? [[name, { ...serialization, mediaType }]] : [];
    });
    return encodings.length > 0 ? { schema, encoding: Object.fromEntries(encodings) } : { schema };
  });
}

function swaggerBody(declared: Located[], source: OperationSource): OperationShape["body"] {
  const whole = declared.find(({ value }) => value.in === "body");
  if (whole) {
    const content = swaggerContent(whole, "consumes", source);
    return { required: whole.value.required === true, content };
  }
  const fields = declared.filter(({ value }) => value.in === "formData");
  if (fields.length === 0) return undefined;
  const byName = <T>(some: Located[], read: (field: Located) => T) =>
    Object.fromEntries(some.map((field) => [textAt(field.value.name), read(field)]));
  const required = fields.filter(({ value }) => value.required === true)
    .map(({ value }) => textAt(value.name));
  const properties = byName(fields, (field) => parameterSchema(field, source));
  const schema = { type: "object", properties, ...required.length > 0 && { required } };
  const lists = fields.filter(({ value }) => value.type === "array");
  const encoding = byName(lists, ({ value }) => serializationOf(value, source));
  const media = lists.length > 0 ? { schema, encoding } : { schema };
  const consumes = swaggerTypes("consumes", source).map(essenceOf);
  const multipart = fields.some(({ value }) => value.type === "file") ||
    (consumes.includes(MULTIPART) && !consumes.includes(FORM));
  return { required: required.length > 0, content: { [multipart ? MULTIPART : FORM]: media } };
}

function readResponse(given: Json, source: OperationSource): Record<string, Media> {
  const response = source.documents.follow(given, source.item.base);
  if (!response) return {};
  if (!source.isSwagger) return readContent(response, source);
  return response.value.schema ? swaggerContent(response, "produces", source) : {};
}

function swaggerContent(holder: Located, key: "consumes" | "produces", source: OperationSource) {
  const schema = source.schemas.translate(holder.value.schema, holder.base);
  return Object.fromEntries(swaggerTypes(key, source).map((type) => [type, { schema }]));
}

function swaggerTypes(key: "consumes" | "produces", { operation, spec }: OperationSource) {
  const types = arrayAt(operation[key] ?? spec[key]).map(textAt);
  return types.length > 0 ? types : ["application/json"];
}
