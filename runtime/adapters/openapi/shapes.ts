/** Reads the parameters, body and responses of one operation, in OpenAPI 2 or 3. */
import { arrayAt, type Json, type JsonObject, mapValues, objectAt } from "../../base/json.ts";
import type { Schema } from "../../contracts/schema.ts";
import type {
  Media,
  OperationParameter,
  OperationShape,
  ParameterPlace,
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

export interface OperationSource {
  method: string;
  path: string;
  operation: JsonObject;
  item: Located;
}

export function readShape(
  source: OperationSource,
  context: SpecContext,
): OperationShape & { fault?: string } {
  return new ShapeReader(source, context).read();
}

class ShapeReader {
  readonly #source: OperationSource;
  readonly #context: SpecContext;
  #fault: string | undefined;

  constructor(source: OperationSource, context: SpecContext) {
    this.#source = source;
    this.#context = context;
  }

  read(): OperationShape & { fault?: string } {
    const { method, path, operation, item } = this.#source;
    const given = [...arrayAt(item.value.parameters), ...arrayAt(operation.parameters)]
      .flatMap((parameter) => this.#require(parameter) ?? []);
    // An operation's own parameter replaces the path's of the same name and place.
    const declared = [
      ...new Map(given.map((one) => [`${one.value.in} ${one.value.name}`, one])).values(),
    ];
    const responses = Object.entries(objectAt(operation.responses))
      .filter(([status]) => !status.startsWith("x-"))
      .map(([status, response]) => [status, this.#response(response)]);
    return {
      method,
      path,
      parameters: this.#parameters(declared),
      body: this.#context.isSwagger ? this.#swaggerBody(declared) : this.#body(),
      responses: Object.fromEntries(responses),
      fault: this.#fault,
    };
  }

  /** Follows a reference that the request cannot be built without. */
  #require(value: Json): Located | undefined {
    const found = this.#context.documents.follow(value, this.#source.item.base);
    const reference = textAt(objectAt(value).$ref);
    if (!found && reference) this.#fault = `its spec refers to ${reference}, which is not there`;
    return found;
  }

  #parameters(declared: Located[]): OperationParameter[] {
    const inPath = new Set(this.#source.path.match(/(?<=\{\+?)[^{}+]+(?=\})/g));
    const parameters = declared.filter(({ value }) => {
      const name = textAt(value.name);
      if (value.in === "path") return inPath.delete(name);
      if (value.in === "header") return isHttpToken(name) && !RESERVED_HEADER.test(name);
      return name !== "" && PLACES.includes(textAt(value.in));
    });
    const { base } = this.#source.item;
    const undeclared: Located[] = [...inPath].map((name) => ({
      value: { name, in: "path" },
      base,
    }));
    const wholeQueries = declared.filter(({ value }) => value.in === "querystring");
    return [...parameters, ...undeclared].map((one): OperationParameter => ({
      name: textAt(one.value.name),
      in: one.value.in as ParameterPlace,
      required: one.value.in === "path" || one.value.required === true,
      ...this.#serialization(one.value),
      schema: this.#parameterSchema(one),
    })).concat(wholeQueries.map((one) => this.#wholeQuery(one)));
  }

  /** OpenAPI 3.2 can describe the whole query as one document. */
  #wholeQuery(parameter: Located): OperationParameter {
    const [mediaType = FORM, media] = Object.entries(this.#content(parameter))[0] ?? [];
    return {
      name: textAt(parameter.value.name),
      in: "query",
      required: parameter.value.required === true,
      style: "querystring",
      explode: false,
      mediaType,
      encoding: media?.encoding,
      schema: this.#parameterSchema(parameter),
    };
  }

  #serialization(parameter: JsonObject): Serialization {
    const usual = parameter.in === "path" || parameter.in === "header" ? "simple" : "form";
    if (this.#context.isSwagger && parameter.type === "array") {
      const format = textAt(parameter.collectionFormat);
      return { style: COLLECTION_STYLES.get(format) ?? usual, explode: format === "multi" };
    }
    const style = textAt(parameter.style) || usual;
    const { explode = style === "form" || style === "cookie" } = parameter;
    const [mediaType] = Object.keys(objectAt(parameter.content));
    // Before 3.2 it has no effect on a path or a cookie.
    const applies = !["path", "cookie"].includes(textAt(parameter.in)) ||
      !/^(2|3\.[01])\b/.test(textAt(this.#context.spec.openapi ?? "2"));
    return {
      style,
      explode: explode === true,
      ...(mediaType ? { mediaType } : {}),
      ...(parameter.allowReserved === true && applies ? { allowReserved: true } : {}),
    };
  }

  #parameterSchema({ value, base }: Located): Schema {
    const [media] = Object.values(objectAt(value.content));
    const holder = this.#context.documents.follow(media, base);
    const source = value.schema ?? (holder ? holder.value.schema : value);
    const schema = this.#context.schemas.translate(source, holder?.base ?? base);
    const description = textAt(value.description);
    return description ? { ...schema, description } : schema;
  }

  #body(): OperationShape["body"] {
    const body = this.#require(this.#source.operation.requestBody ?? null);
    const content = body ? this.#content(body) : {};
    if (Object.keys(content).length === 0) return undefined;
    return { required: body!.value.required === true, content };
  }

  #content({ value, base }: Located): Record<string, Media> {
    return mapValues(objectAt(value.content), (given) => {
      const media = this.#context.documents.follow(given, base) ?? { value: {}, base };
      const schema = this.#context.schemas.translate(media.value.schema, media.base);
      const encodings = Object.entries(objectAt(media.value.encoding)).flatMap(([name, how]) => {
        const { style, explode, allowReserved, contentType } = objectAt(how);
        const serialization = this.#serialization(objectAt(how));
        if ((style ?? explode ?? allowReserved) !== undefined) return [[name, serialization]];
        const mediaType = textAt(contentType);
        return mediaType ? [[name, { ...serialization, mediaType }]] : [];
      });
      return encodings.length > 0
        ? { schema, encoding: Object.fromEntries(encodings) }
        : { schema };
    });
  }

  #swaggerBody(declared: Located[]): OperationShape["body"] {
    const whole = declared.find(({ value }) => value.in === "body");
    if (whole) {
      const content = this.#swaggerContent(this.#mediaTypes("consumes"), whole);
      return { required: whole.value.required === true, content };
    }
    const fields = declared.filter(({ value }) => value.in === "formData");
    if (fields.length === 0) return undefined;
    const byName = <T>(some: Located[], read: (field: Located) => T) =>
      Object.fromEntries(some.map((field) => [textAt(field.value.name), read(field)]));
    const required = fields.filter(({ value }) => value.required === true)
      .map(({ value }) => textAt(value.name));
    const lists = fields.filter(({ value }) => value.type === "array");
    const media: Media = {
      schema: {
        type: "object",
        properties: byName(fields, (field) => this.#parameterSchema(field)),
        ...(required.length > 0 ? { required } : {}),
      },
      encoding: lists.length > 0
        ? byName(lists, ({ value }) => this.#serialization(value))
        : undefined,
    };
    const consumes = this.#mediaTypes("consumes").map(essenceOf);
    const multipart = fields.some(({ value }) => value.type === "file") ||
      (consumes.includes(MULTIPART) && !consumes.includes(FORM));
    return { required: required.length > 0, content: { [multipart ? MULTIPART : FORM]: media } };
  }

  #response(given: Json): Record<string, Media> {
    const response = this.#context.documents.follow(given, this.#source.item.base);
    if (!response) return {};
    if (!this.#context.isSwagger) return this.#content(response);
    return response.value.schema
      ? this.#swaggerContent(this.#mediaTypes("produces"), response)
      : {};
  }

  #swaggerContent(mediaTypes: string[], { value, base }: Located): Record<string, Media> {
    const schema = this.#context.schemas.translate(value.schema, base);
    return Object.fromEntries(mediaTypes.map((type) => [type, { schema }]));
  }

  #mediaTypes(key: "consumes" | "produces"): string[] {
    const types = arrayAt(this.#source.operation[key] ?? this.#context.spec[key]).map(textAt);
    return types.length > 0 ? types : ["application/json"];
  }
}
