/** Writes values in the parameter styles of OpenAPI. */
import {
  asText,
  isObject,
  type Json,
  type JsonObject,
  own,
  stringifyJson,
} from "../../base/json.ts";
import type { Serialization } from "../../contracts/shape.ts";
import { isJsonType } from "../media_types.ts";

type Escape = (text: string) => string;
type Pair = [name: string, value: string];

const DELIMITERS: Record<string, string> = {
  spaceDelimited: " ",
  pipeDelimited: "|",
  tabDelimited: "\t",
};

const UNSAFE = {
  query: /%(?![\da-fA-F]{2})|[^\w.~%:/?@!$'()*,;=-]/gu,
  path: /%(?![\da-fA-F]{2})|[^\w.~%:@!$&'()*+,;=-]/gu,
  cookie: /%(?![\da-fA-F]{2})|[^\w.~%:/?#[\]@!$&'()*+=-]/gu,
};

export const percentEncode: Escape = (text) => encodeURIComponent(text.toWellFormed());

export const verbatim: Escape = (text) => text;

/**
 * Percent-encoding that honours `allowReserved`. What would end the value or change its meaning in
 * that place is encoded all the same.
 */
export function escapeFor({ allowReserved }: Serialization, place: keyof typeof UNSAFE): Escape {
  if (!allowReserved) return percentEncode;
  return (text) => text.replace(UNSAFE[place], percentEncode);
}

/** A form as application/x-www-form-urlencoded. With no style, an object in it is written as JSON. */
export function toForm(fields: JsonObject, encoding: Record<string, Serialization> = {}): string {
  return Object.entries(fields).flatMap(([name, value]) => {
    const how = own(encoding, name);
    if (how && !how.mediaType) return toPairs(name, value, how, escapeFor(how, "query"));
    const document = { style: "form", explode: true, mediaType: how?.mediaType ?? "text/plain" };
    return (Array.isArray(value) ? value : [value])
      .flatMap((item) => item === null ? [] : toPairs(name, item, document, percentEncode));
  }).map((pair) => pair.join("=")).join("&");
}

/** The text for a path or a header: the styles `simple`, `label` and `matrix`. */
export function toText(name: string, value: Json, how: Serialization, escape: Escape): string {
  const { style, explode } = how;
  const given = asDocument(value, how);
  if (style === "matrix") {
    return toPairs(name, given, { style: "form", explode }, escape)
      .map(([key, text]) => text === "" ? `;${key}` : `;${key}=${text}`).join("");
  }
  const pieces = explode && isObject(given)
    ? toPairs(name, given, { style: "form", explode }, escape).map((pair) => pair.join("="))
    : flatten(given, escape);
  if (style === "label") return `.${pieces.join(explode ? "." : ",")}`;
  return pieces.join(delimiterOf(style, escape));
}

/** The escaped name and value pairs for a query, a cookie or a form. */
export function toPairs(name: string, value: Json, how: Serialization, escape: Escape): Pair[] {
  const given = asDocument(value, how);
  if (given === null) return [];
  if (how.style === "deepObject") return toBrackets(escape(name), given, escape);
  if (how.explode && isObject(given)) {
    return Object.entries(given).flatMap(([key, member]) =>
      toPairs(key, isObject(member) ? stringifyJson(member) : member, how, escape)
    );
  }
  const pieces = flatten(given, escape);
  if (how.explode) return pieces.map((piece) => [escape(name), piece]);
  return [[escape(name), pieces.join(delimiterOf(how.style, escape))]];
}

function asDocument(value: Json, { mediaType }: Serialization): Json {
  if (mediaType === undefined) return value;
  return isJsonType(mediaType) ? stringifyJson(value) : asText(value);
}

function delimiterOf(style: string, escape: Escape): string {
  return Object.hasOwn(DELIMITERS, style) ? escape(DELIMITERS[style]!) : ",";
}

function flatten(value: Json, escape: Escape): string[] {
  const items = isObject(value) ? Object.entries(value).flat() : [value].flat();
  return items.map((item) => escape(item === null ? "" : asText(item)));
}

/** OpenAPI defines one level of `a[b]`. Deeper ones follow the habit of the APIs that use them. */
function toBrackets(prefix: string, value: Json, escape: Escape): Pair[] {
  if (!Array.isArray(value) && !isObject(value)) return [[prefix, flatten(value, escape)[0]!]];
  return Object.entries(value).flatMap(([key, member]) =>
    toBrackets(`${prefix}[${escape(key)}]`, member, escape)
  );
}
