/** Encodes a request body by its media type. */
import { asText, isObject, type Json, own, stringifyJson, typeOf } from "../../base/json.ts";
import { WHOLE_BODY } from "../argument_names.ts";
import type { BodyPlan } from "../body_plan.ts";
import { BYTES, essenceOf, FORM, isInMediaRange, isJsonType, MULTIPART } from "../media_types.ts";
import { type FileReader, isFileObject, toUpload } from "./files.ts";
import { type EncodedBody, encodeMultipart, type MultipartPart } from "./multipart.ts";
import { toForm, toPairs, verbatim } from "./styles.ts";

type Body = BodyPlan & { value: Json };

export async function encodeBody(body: Body, reader: FileReader): Promise<EncodedBody> {
  const { value, mediaType } = body;
  const text = (content: string, contentType = mediaType) => ({
    content: new TextEncoder().encode(content),
    contentType,
  });
  const essence = essenceOf(mediaType);
  if (isJson(value, body)) {
    return text(stringifyJson(value), essence.includes("*") ? "application/json" : mediaType);
  }
  if (essence === FORM && isObject(value)) return text(toForm(value, body.encoding));
  if (essence === MULTIPART && isObject(value)) {
    return encodeMultipart(await partsOf(Object.entries(value), body, reader));
  }
  if (["number", "boolean"].includes(typeOf(value))) return text(asText(value));
  const file = await toUpload(value, `a body of type ${essence}`, reader);
  return { content: file.bytes, contentType: rawTypeOf(file.mediaType, body) };
}

function isJson(value: Json, body: BodyPlan): boolean {
  const isText = typeof value === "string";
  if (isJsonType(body.mediaType)) {
    return !(body.files.includes(WHOLE_BODY) && (isText || isFileObject(value)));
  }
  return body.mediaType.includes("*") && !isText && !isFile(WHOLE_BODY, value, body);
}

function isFile(name: string, value: Json, body: BodyPlan): boolean {
  const { files, maybeFiles = [], openForm = false } = body;
  return files.includes(name) || ((openForm || maybeFiles.includes(name)) && isFileObject(value));
}

/** The file's own type if the operation takes it, else the type that the operation asks for. */
function rawTypeOf(given: string | undefined, { mediaType, takes = [] }: BodyPlan): string {
  if (given !== undefined && takes.some((range) => isInMediaRange(given, range))) return given;
  return mediaType.includes("*") ? given ?? BYTES : mediaType;
}

async function partsOf(fields: [string, Json][], body: BodyPlan, reader: FileReader) {
  const parts: MultipartPart[] = [];
  for (const [name, value] of fields) {
    const how = own(body.encoding ?? {}, name);
    const items = (Array.isArray(value) ? value : [value]).filter((item) => item !== null);
    if (how && !how.mediaType && !items.some((item) => isFile(name, item, body))) {
      parts.push(...toPairs(name, value, how, verbatim).map(([name, bytes]) => ({ name, bytes })));
      continue;
    }
    // A list or a range of types leaves the choice to the caller.
    const declared = /^[^*,\r\n]+$/.exec(how?.mediaType ?? "")?.[0];
    for (const item of items) {
      if (isFile(name, item, body)) {
        const { bytes, filename = name, mediaType } = await toUpload(item, `"${name}"`, reader);
        parts.push({ name, bytes, filename, mediaType: mediaType ?? declared ?? BYTES });
      } else parts.push(valuePart(name, item, declared));
    }
  }
  return parts;
}

function valuePart(name: string, value: Json, declared: string | undefined): MultipartPart {
  const isStructured = isObject(value) || Array.isArray(value);
  const mediaType = isStructured && !isJsonType(declared ?? "") ? "application/json" : declared;
  const bytes = isJsonType(mediaType ?? "") ? stringifyJson(value) : asText(value);
  return { name, bytes, mediaType };
}
