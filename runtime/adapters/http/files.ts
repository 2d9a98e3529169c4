/** Reads the arguments that stand for a file. */
import { RoteError } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import type { AdapterConnection } from "../protocol.ts";

const SOURCES = ["text", "base64", "path"];
const DETAILS = ["filename", "media_type"];

export type FileReader = Pick<AdapterConnection, "readFile">;

export interface Upload {
  bytes: Uint8Array<ArrayBuffer>;
  filename?: string;
  mediaType?: string;
}

/** `size` is allowed so that a binary response can be sent on as it is stored. */
export function isFileObject(value: Json): value is JsonObject {
  if (!isObject(value)) return false;
  const keys = Object.keys(value).filter((key) => key !== "size");
  return keys.filter((key) => SOURCES.includes(key)).length === 1 &&
    keys.every((key) => [...SOURCES, ...DETAILS].includes(key) && typeof value[key] === "string");
}

export async function toUpload(value: Json, name: string, reader: FileReader): Promise<Upload> {
  const refuse = (rule: string) => new RoteError("invalid_arguments", `${name} ${rule}`);
  const file = typeof value === "string" ? { text: value } : value;
  if (!isFileObject(file)) {
    throw refuse('must be a string, or an object with one of "path", "text" and "base64"');
  }
  const { text, base64, path, filename, media_type: mediaType } = file as Record<string, string>;
  if (mediaType !== undefined && !/^[\w.+-]+\/[\w.+-]+( *;[\x20-\x7e]*)?$/.test(mediaType)) {
    throw refuse(`must have a media_type such as image/png, got ${JSON.stringify(mediaType)}`);
  }
  if (text !== undefined) return { bytes: new TextEncoder().encode(text), filename, mediaType };
  if (path !== undefined) {
    const bytes = await reader.readFile(path);
    return { bytes, filename: filename ?? path.split("/").at(-1), mediaType };
  }
  try {
    return { bytes: Uint8Array.fromBase64(base64!), filename, mediaType };
  } catch {
    throw refuse('has a "base64" that is not valid');
  }
}
