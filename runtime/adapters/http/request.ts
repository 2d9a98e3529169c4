/** Builds the HTTP request for a call. */
import { RoteError } from "../../base/errors.ts";
import { isObject, stringifyJson } from "../../base/json.ts";
import { essenceOf, FORM, isJsonType } from "../media_types.ts";
import type { AdapterConnection, ValidatedCall } from "../protocol.ts";
import type { HttpRequest } from "./exchange.ts";
import { outgoingOf } from "./send.ts";
import { escapeFor, percentEncode, toForm, toPairs, toText, verbatim } from "./styles.ts";

type Given = ValidatedCall["parameters"][number];

/** The Fetch standard forbids these. */
const UNSENDABLE = /^(connect|trace|track)$/i;

export async function buildRequest(call: ValidatedCall, connection: AdapterConnection) {
  if (UNSENDABLE.test(call.method)) refuse(`rote cannot send the method ${call.method}`);
  const headers = new Headers({ accept: acceptOf(call.accepts) });
  const givenIn = (place: string) =>
    call.parameters.filter(({ parameter }) => parameter.in === place);

  // Some specs tell operations on one path apart by a fragment, or fix a query in the path.
  const [path = "", ...fixedQuery] = call.path.replace(/#.*/, "").split("?");
  const url = new URL(call.baseUrl.replace(/\/+$/, "") + fillPath(path, call));
  const fixed = fixedQuery.map((query) => fillPath(query, call));
  url.search = [...fixed, ...givenIn("query").flatMap(toQuery)].filter(Boolean).join("&");
  const cookies = givenIn("cookie").flatMap(toCookies);
  if (cookies.length > 0) headers.set("cookie", cookies.join("; "));
  for (const { parameter, value } of givenIn("header")) {
    if (value === null) continue;
    const text = toText(parameter.name, value, parameter, verbatim);
    if (/[^\t\x20-\x7e]/.test(text)) {
      refuse(`the header "${parameter.name}" takes one line of ASCII`);
    }
    headers.set(parameter.name, text);
  }

  const request: HttpRequest = { method: call.method, url, headers };
  if (call.method === "GET" || call.method === "HEAD") {
    // Some specs declare a body with no fields on every operation.
    if (call.body && stringifyJson(call.body.value) !== "{}") {
      refuse(`rote cannot send a body with ${call.method}`);
    }
  } else if (call.body) {
    const { encodeBody } = await import("./body.ts");
    const { content, contentType } = await encodeBody(call.body, connection);
    headers.set("content-type", contentType);
    request.body = content;
  }
  return outgoingOf(request, call, connection);
}

function toQuery({ parameter, value }: Given): string[] {
  const { name, style, mediaType = "" } = parameter;
  if (style !== "querystring") {
    return toPairs(name, value, parameter, escapeFor(parameter, "query"))
      .map((pair) => pair.join("="));
  }
  if (value === null) return [];
  if (essenceOf(mediaType) !== FORM) return [toText(name, value, parameter, percentEncode)];
  if (!isObject(value)) refuse(`"${name}" is the whole query, so it must be an object`);
  return [toForm(value, parameter.encoding)];
}

function toCookies({ parameter, value }: Given): string[] {
  const asItIs = (text: string) =>
    /[^\x20-\x7e]|;/.test(text)
      ? refuse(`the cookie "${parameter.name}" takes one line of ASCII with no semicolon`)
      : text;
  const escape = parameter.style === "cookie" ? asItIs : escapeFor(parameter, "cookie");
  return toPairs(parameter.name, value, parameter, escape).map((pair) => pair.join("="));
}

function acceptOf(accepts: string[]): string {
  const json = accepts.includes("application/json") ? "application/json" : accepts.find(isJsonType);
  return json === undefined ? "*/*" : `${json}, */*;q=0.5`;
}

function fillPath(template: string, call: ValidatedCall): string {
  return template.replace(/\{(\+?)([^{}]+)\}/g, (_match, reserved: string, name: string) => {
    const given = call.parameters
      .find(({ parameter }) => parameter.in === "path" && parameter.name === name);
    const text = given
      ? toText(name, given.value, given.parameter, escapeFor(given.parameter, "path"))
      : "";
    // A server may decode %2F before it resolves dots, and an empty value names another resource.
    if (text.split(/%2F/i).some((segment) => /^(\.|%2E){1,2}$/i.test(segment)) || text === "") {
      refuse(`"${name}" is part of the path, so it cannot be empty or hold a . or .. segment`);
    }
    return reserved ? text.replaceAll("%2F", "/") : text;
  });
}

function refuse(reason: string): never {
  throw new RoteError("invalid_arguments", reason);
}
