/** The structure of an operation, in terms that every protocol can fill in. */
import type { Schema } from "./schema.ts";

/** The version of the canonical form. Any change to it changes fingerprints, and needs a new one. */
export const CONTRACT_FORM = 1;

export type ParameterPlace = "path" | "query" | "header" | "cookie";

/** How a value is written where it is not JSON. */
export interface Serialization {
  /** An OpenAPI style, such as `form` or `deepObject`. */
  style: string;
  explode: boolean;
  /** Set where the value is sent as a document of this type instead. */
  mediaType?: string;
  /** Set where reserved characters and percent-encoded triples are sent as they are. */
  allowReserved?: true;
}

export interface OperationParameter extends Serialization {
  name: string;
  in: ParameterPlace;
  required: boolean;
  schema: Schema;
  /** For the style `querystring`, which is the whole query: the encoding of its form. */
  encoding?: Record<string, Serialization>;
}

export interface Media {
  schema: Schema;
  /** For a form, the fields that are not written the default way. */
  encoding?: Record<string, Serialization>;
}

export interface OperationShape {
  method: string;
  path: string;
  parameters: OperationParameter[];
  body?: { required: boolean; content: Record<string, Media> };
  /** By status, then by media type. */
  responses: Record<string, Record<string, Media>>;
}

/** An operation's shape with no prose, key order, `$ref` layout or base URL left in it. */
export interface Contract extends OperationShape {
  form: number;
  $defs: Record<string, Schema>;
}

export function asJson(schema: Schema): Record<string, Media> {
  return { "application/json": { schema } };
}

/** The shape of an operation that takes all its arguments, if it has any, as one JSON body. */
export function jsonShape(input: Schema | undefined, output: Schema) {
  const body = input && { required: true, content: asJson(input) };
  return { parameters: [], body, responses: { 200: asJson(output) } };
}
