/** Rewrites a call as Google's simple upload or, if it has metadata, as its multipart one. */
import { RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { isObject, type Json, type JsonObject, stringifyJson } from "../../base/json.ts";
import { shellQuote } from "../../base/text.ts";
import type { OperationParameter } from "../../contracts/shape.ts";
import { WHOLE_BODY } from "../argument_names.ts";
import { encodeBody } from "../http/body.ts";
import { BYTES } from "../media_types.ts";
import type { AdapterConnection, ValidatedCall } from "../protocol.ts";

export interface UploadBinding extends JsonObject {
  /** The end of the base URL that an upload's path replaces. */
  servicePath: string;
}

const UPLOAD_TYPE: OperationParameter = {
  name: "uploadType",
  in: "query",
  required: true,
  style: "form",
  explode: true,
  schema: {},
};

interface Content {
  bytes: Uint8Array<ArrayBuffer>;
  type: string;
}

export async function asUpload(call: ValidatedCall, connection: AdapterConnection) {
  const { media, metadata } = call.body!.value as JsonObject;
  const file = await readMedia(media!, connection);
  const { bytes, type } = metadata === undefined ? file : await related(metadata, file);
  const uploadType = metadata === undefined ? "media" : "multipart";
  const parameters = [...call.parameters, { parameter: UPLOAD_TYPE, value: uploadType }];
  const value = { base64: bytes.toBase64(), media_type: type };
  const body = { mediaType: "*/*", files: [WHOLE_BODY], value };
  return { ...call, baseUrl: rootOf(call, connection.adapter), parameters, body };
}

async function readMedia(media: Json, connection: AdapterConnection): Promise<Content> {
  const body = { mediaType: BYTES, files: [WHOLE_BODY], value: media };
  const { content } = await encodeBody(body, connection);
  const type = isObject(media) ? media.media_type ?? BYTES : BYTES;
  if (typeof type === "string" && /^[\w.+-]+\/[\w.+-]+(;[\x20-\x7e]*)?$/.test(type)) {
    return { bytes: content, type };
  }
  const rule = `must be a media type such as image/png, got ${stringifyJson(type)}`;
  throw new RoteError("invalid_arguments", `"media.media_type" ${rule}`);
}

/** No file holds its own hash, so that makes a safe boundary. */
async function related(metadata: Json, file: Content): Promise<Content> {
  const boundary = await sha256(file.bytes);
  const head = (type: string) => `--${boundary}\r\nContent-Type: ${type}\r\n\r\n`;
  const parts = new Blob([
    `${head("application/json; charset=UTF-8")}${stringifyJson(metadata)}\r\n`,
    head(file.type),
    file.bytes,
    `\r\n--${boundary}--\r\n`,
  ]);
  return { bytes: await parts.bytes(), type: `multipart/related; boundary=${boundary}` };
}

/** An upload's path starts at the API's root, which the adapter's base URL must therefore show. */
function rootOf({ baseUrl, binding, operation }: ValidatedCall, adapter: string): string {
  const { servicePath } = binding as UploadBinding;
  const url = new URL(baseUrl);
  const path = url.pathname.replace(/\/+$/, "");
  if (path === "" || path.endsWith(servicePath)) {
    return url.origin + path.slice(0, path.length - servicePath.length);
  }
  const reason =
    `the base URL does not end in ${servicePath}, so it does not tell where uploads go`;
  throw new RoteError("usage", `cannot call ${adapter} ${operation}: ${reason}`, {
    hint: `rote adapter set ${adapter} base_url ${shellQuote(url.origin + path + servicePath)}`,
  });
}
