/**
 * Writes multipart/form-data. FormData cannot: it gives a typed part a filename, which makes it a
 * file to the server, and it rewrites the line ends of text.
 */
import { randomHex } from "../../base/hash.ts";

export interface MultipartPart {
  name: string;
  bytes: Uint8Array<ArrayBuffer> | string;
  filename?: string;
  mediaType?: string;
}

export interface EncodedBody {
  content: Uint8Array<ArrayBuffer>;
  contentType: string;
}

export async function encodeMultipart(parts: MultipartPart[]): Promise<EncodedBody> {
  const boundary = `rote-${randomHex(16)}`;
  const pieces = parts.flatMap((part) => [`--${boundary}\r\n${headOf(part)}`, part.bytes, "\r\n"]);
  const content = await new Blob([...pieces, `--${boundary}--\r\n`]).bytes();
  return { content, contentType: `multipart/form-data; boundary=${boundary}` };
}

function headOf({ name, filename, mediaType }: MultipartPart): string {
  const file = filename === undefined ? "" : `; filename=${quote(filename)}`;
  const type = mediaType === undefined ? "" : `Content-Type: ${mediaType}\r\n`;
  return `Content-Disposition: form-data; name=${quote(name)}${file}\r\n${type}\r\n`;
}

/** As browsers do. A last backslash is escaped too, since servers take it to escape the quote. */
function quote(text: string): string {
  return `"${text.replace(/["\r\n]|\\$/g, encodeURIComponent)}"`;
}
