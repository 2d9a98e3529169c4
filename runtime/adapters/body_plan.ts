/** Chooses the media type of an operation's body, and finds the places in it that take a file. */
import { isObject } from "../base/json.ts";
import { alternativesOf, merge, partsOf } from "../contracts/merge.ts";
import {
  branchesOf,
  propertiesOf,
  type Schema,
  type SchemaLookup,
  typesOf,
} from "../contracts/schema.ts";
import type { Media, OperationShape } from "../contracts/shape.ts";
import { WHOLE_BODY } from "./argument_names.ts";
import { essenceOf, FORM, isJsonType, MULTIPART, preferredType } from "./media_types.ts";
import type { BodyFormat } from "./protocol.ts";

export interface BodyPlan extends BodyFormat {
  /** The fields that take a file or something else, so that the value's form decides. */
  maybeFiles?: string[];
  /** The form names no fields, so the same goes for any that is given. */
  openForm?: boolean;
  /** Every media type that the operation accepts. */
  takes?: string[];
}

/** The media type that is sent, with the schema of what a caller gives for it. */
export function chooseMedia(
  { body }: OperationShape,
  lookup: SchemaLookup,
): (Media & { mediaType: string }) | undefined {
  const offered = Object.keys(body?.content ?? {});
  // A form has named fields, so it cannot hold a list.
  const usable = offered.filter((type) =>
    ![FORM, MULTIPART].includes(essenceOf(type)) ||
    merge(partsOf(body!.content[type]!.schema, lookup)).type !== "array"
  );
  const mediaType = preferredType(usable) ?? preferredType(offered);
  if (mediaType === undefined) return undefined;
  const media = { ...body!.content[mediaType]!, mediaType };
  const essence = essenceOf(mediaType);
  const isEncoded = isJsonType(essence) ||
    [FORM, MULTIPART, "*/*", "application/*"].includes(essence);
  const merged = merge(partsOf(media.schema, lookup));
  // Some specs call the whole form a file, and leave the name of its field to their prose.
  if (essence === MULTIPART && isBinary(merged)) return { mediaType, schema: { type: "object" } };
  if (isEncoded) return media;
  const types = typesOf(merged);
  if (["integer", "number", "boolean"].some((type) => types.includes(type))) return media;
  // The schema of XML or CSV describes what the text means, and the caller gives the text.
  const { description = "" } = media.schema;
  return { mediaType, schema: { type: "string", format: "binary", description } };
}

export function planBody(operation: OperationShape, lookup: SchemaLookup): BodyPlan | undefined {
  const media = chooseMedia(operation, lookup);
  if (!media) return undefined;
  const { mediaType, encoding, schema } = media;
  const isMultipart = essenceOf(mediaType) === MULTIPART;
  const fields: [string, Schema][] = isMultipart
    ? alternativesOf(schema, lookup).flatMap((form) => Object.entries(propertiesOf(form)))
    : [[WHOLE_BODY, schema]];
  const kinds = [...Map.groupBy(fields, ([name]) => name)]
    .map(([name, all]) => ({ name, leaves: all.flatMap(([, field]) => leavesOf(field, lookup)) }));
  const named = (test: (leaves: Schema[]) => boolean) =>
    kinds.filter(({ leaves }) => test(leaves)).map(({ name }) => name);
  return {
    mediaType,
    encoding,
    files: named((leaves) => leaves.length > 0 && leaves.every(isBinary)),
    // OpenAPI 3.1 describes a file by a schema that says nothing.
    maybeFiles: named((leaves) =>
      leaves.some((leaf) => isBinary(leaf) || Object.keys(leaf).length === 0)
    ),
    openForm: isMultipart && fields.length === 0,
    takes: Object.keys(operation.body!.content),
  };
}

/** The operation with multipart alone, where another type is preferred and only multipart has files. */
export function forUploads<T extends OperationShape>(
  operation: T,
  lookup: SchemaLookup,
): { operation: T; files: string[] } | undefined {
  const { body } = operation;
  const type = Object.keys(body?.content ?? {}).find((one) => essenceOf(one) === MULTIPART);
  if (type === undefined || type === chooseMedia(operation, lookup)!.mediaType) return undefined;
  const variant = { ...operation, body: { ...body, content: { [type]: body!.content[type] } } };
  const { files } = planBody(variant, lookup)!;
  return files.length > 0 ? { operation: variant, files } : undefined;
}

function isBinary(schema: Schema): boolean {
  return schema.format === "binary";
}

/** Every form that a value can have, or an item of it if it is a list. Null is left out. */
function leavesOf(schema: Schema, lookup: SchemaLookup): Schema[] {
  const formsOf = (one: Schema) =>
    alternativesOf(one, lookup).filter((form) =>
      isBinary(form) || (branchesOf(form).length === 0 && form.type !== "null")
    );
  return formsOf(schema).flatMap((form) => isObject(form.items) ? formsOf(form.items) : [form]);
}
