/**
 * Where swagger-client departs from the OpenAPI text. Each entry covers single names in one part of
 * a request, so the rest of that request is still compared. request_test.ts holds what rote sends.
 */
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { OUTSIDE } from "../needs.ts";

const isObject = (value) => value?.constructor === Object;
const isNested = (value) => typeof value === "object" && value !== null;

/** A field is a parameter, a member of a form, or the media type: `{ in, name, value, style, explode }`. */
export const JUDGE_FAULTS = [
  {
    reason: "deepObject below one level is undefined: the judge writes JSON, rote more brackets",
    checkInstead: readBackWithQs,
    covers: ({ style, value }) =>
      style === "deepObject" &&
      (Array.isArray(value) || (isObject(value) && Object.values(value).some(isNested))),
  },
  {
    reason: "the judge joins a list in a form with commas, where each item is a field of its own",
    covers: (field) =>
      field.in === "form" && Array.isArray(field.value) &&
      (field.style ?? field.explode) === undefined,
  },
  {
    reason: "the judge joins a space- or pipe-delimited object with commas",
    covers: ({ style, value }) => /Delimited$/.test(style) && isObject(value),
  },
  {
    reason: "the judge writes %20 for the space between items in a multipart field",
    covers: (field) => field.in === "form" && field.style === "spaceDelimited",
  },
  {
    reason: "the judge joins an unexploded label with dots, an erratum mended in OpenAPI 3.0.4",
    covers: ({ style, explode, value }) => style === "label" && !explode && isNested(value),
  },
  {
    reason: "the judge keeps only the last cookie, and does not explode one by default",
    covers: (field, fields) =>
      field.in === "cookie" && fields.filter((one) => one.in === "cookie").length > 1,
  },
  {
    reason: "the judge keeps only the last of two exploded objects that share a key",
    covers: (field, fields) =>
      field.in === "query" && isObject(field.value) && (field.style ?? "form") === "form" &&
      fields.some((one) =>
        one !== field && isObject(one.value) &&
        Object.keys(one.value).some((key) => key in field.value)
      ),
  },
  {
    reason: "the judge makes a typed part into a file named blob",
    covers: (field) => field.in === "form" && field.contentType && !(field.value instanceof File),
  },
  {
    reason: "the judge sends a range such as */* as the Content-Type",
    covers: (field) => field.in === "type" && field.value.includes("*"),
  },
];

/** qs, the parser of Express, must read the brackets back as the value that was given. */
function readBackWithQs(meaning, field) {
  const qs = createRequire(join(OUTSIDE, "x"))("qs");
  const pairs = Object.entries(field.in === "query" ? meaning.query : meaning.body)
    .flatMap(([name, values]) => values.map((value) => [name, value]));
  const read = qs.parse(String(new URLSearchParams(pairs)), {
    depth: 20,
    parameterLimit: Infinity,
  });
  assert.deepEqual(read[field.name], asForm(field.value));
}

/** A form holds only text, and has no way to write an empty list or object. */
function asForm(value) {
  if (!isNested(value)) return String(value ?? "");
  const entries = Object.entries(value).map(([key, member]) => [key, asForm(member)])
    .filter(([, member]) => member !== undefined);
  if (entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** Takes what a field wrote out of the meaning of a request. */
export function leaveOut(meaning, field, template) {
  if (field.in === "cookie") return void (meaning.cookies = []);
  if (field.in === "type") return void (meaning.type = "");
  if (field.in === "path") {
    meaning.path[template.split("/").findIndex((piece) => piece.includes(`{${field.name}}`))] = "";
    return;
  }
  const pairs = field.in === "query" ? meaning.query : meaning.body;
  const isExploded = isObject(field.value) && (field.style ?? "form") === "form";
  const names = [field.name, ...isExploded ? Object.keys(field.value) : []];
  for (const key of Object.keys(pairs)) {
    if (names.some((name) => key === name || key.startsWith(`${name}[`))) delete pairs[key];
  }
}
