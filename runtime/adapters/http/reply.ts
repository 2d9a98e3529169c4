/** Turns an HTTP response into a payload: JSON as it came, text as a string, the rest as bytes. */
import { isJsonText } from "../../base/json.ts";
import { isJsonTooDeep, TOO_DEEP } from "../../base/nesting.ts";
import { readLimited } from "../../base/streams.ts";
import { BYTES, essenceOf, isJsonType, isTextType } from "../media_types.ts";
import type { Reply } from "../protocol.ts";

const LIMIT_MIB = 256;

export async function readReply(response: Response, accepts: string[]): Promise<Reply> {
  const bytes = await bytesOf(response).catch((error) => {
    throw new Error(`the response could not be read: ${error.message}`);
  });
  const contentType = response.headers.get("content-type") ?? "";
  const { body, problem, isUnexpectedText } = decode(bytes, contentType, accepts);
  if (response.status === 200 && bytes.length === 0) return { body, isEmpty: true };
  if (response.ok) return { body, problem, isUnexpectedText, uncertain: problem !== undefined };
  const { status } = response;
  // Proxies answer 408 and 499 when they give up on the server behind them.
  const uncertain = status >= 500 || status === 408 || status === 499;
  return { body, problem: `HTTP ${status}`, unauthorized: status === 401, uncertain };
}

/** A body that says how long it is needs no stream, whose start costs more than to read a short one. */
function bytesOf(response: Response): Promise<Uint8Array<ArrayBuffer>> {
  const { headers } = response;
  const isBounded = !headers.has("content-encoding") && !headers.has("transfer-encoding") &&
    Number(headers.get("content-length") ?? NaN) <= LIMIT_MIB * 2 ** 20;
  return isBounded ? response.bytes() : readLimited(response.body, LIMIT_MIB);
}

function decode(bytes: Uint8Array, contentType: string, accepts: string[]): Reply {
  const mediaType = essenceOf(contentType);
  const promisesJson = accepts.length > 0 && accepts.every(isJsonType);
  const raw = { bytes, mediaType: mediaType || BYTES };
  if (bytes.length === 0) return { body: { json: "null" } };
  if (!isTextType(mediaType) && !(promisesJson && mediaType === "")) return { body: raw };
  const charset = /charset="?([\w-]+)/i.exec(contentType)?.[1] ?? "utf-8";
  let text: string;
  try {
    text = new TextDecoder(charset, { fatal: true }).decode(bytes);
  } catch {
    return { body: raw, problem: `an answer that is not valid ${charset} text` };
  }
  if (isJsonType(mediaType) || promisesJson) {
    if (/^\s*[[{]/.test(text) && isJsonTooDeep(text)) return tooDeep(text);
    if (isJsonText(text)) return { body: { json: text } };
  }
  const body = { json: JSON.stringify(text) };
  if (isJsonType(mediaType)) {
    return { body, problem: "an answer that claims to be JSON and is not" };
  }
  if (promisesJson && mediaType === "text/html") {
    return { body, problem: "an HTML page where the spec promises JSON" };
  }
  return { body, isUnexpectedText: promisesJson };
}

/** It is kept whole, as text. */
export function tooDeep(text: string): Pick<Reply, "body" | "problem"> {
  return { body: { json: JSON.stringify(text) }, problem: `an answer that is ${TOO_DEEP}` };
}
