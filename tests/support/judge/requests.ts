/** Has swagger-client and rote make the same call, and reduces each request to what it means. */
import { createRequire } from "node:module";
import { join } from "node:path";
import { sampleOf } from "./samples.ts";
import { OUTSIDE } from "../needs.ts";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
const PLACES = ["path", "query", "header", "cookie"];
const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";
/** Set by the client, whatever the arguments. */
const AMBIENT = /^(accept(-encoding|-language)?|content-(length|type)|cookie|host|user-agent)$/;

export function operationsOf(spec) {
  return Object.entries(spec.paths ?? {}).flatMap(([path, item]) =>
    METHODS.filter((method) => item[method]).map((method) => {
      const declared = [...item.parameters ?? [], ...item[method].parameters ?? []];
      const parameters = [...new Map(declared.map((one) => [one.in + one.name, one])).values()];
      return { ...item[method], path, method, parameters };
    })
  );
}

/** rote's name for each "METHOD path". */
export async function namesOf({ work }) {
  const matches = await work.probe("api", "", { limit: 1000 });
  return new Map(matches.map(({ method, path, name }) => [`${method} ${path}`, name]));
}

/** Values for the parameters and the body of an operation. */
export function caseOf(spec, operation, all) {
  const given = operation.parameters
    .filter((one) => all || one.required || one.in === "path")
    .filter((one) =>
      one.in !== "header" || !/^(accept|content-type|authorization)$/i.test(one.name)
    )
    .filter((one) => one.in !== "path" || operation.path.includes(`{${one.name}}`))
    .map((one) => {
      const schema = one.schema ?? Object.values(one.content ?? {})[0]?.schema ?? one;
      const plain = one.in === "header" || one.in === "cookie";
      return {
        ...one,
        value: sampleOf(schema, {
          file: fileFor(one.in === "body" ? "json" : ""),
          plain,
          all: all || one.in === "path",
        }),
      };
    });
  const { content = {}, required } = operation.requestBody ?? {};
  const fits = (type) => !type.includes("form") || content[type].schema?.type !== "array";
  const offered = spec.swagger
    ? operation.consumes ?? spec.consumes ?? []
    : Object.keys(content).filter(fits);
  const hasFile = given.some((one) => one.type === "file");
  const wishes = operation.parameters.some((one) => one.in === "formData")
    ? hasFile ? [MULTIPART] : [FORM, MULTIPART]
    : ["application/json", "json", FORM, MULTIPART, ""];
  const mediaType =
    wishes.flatMap((wish) => offered.toSorted().filter((type) => type.includes(wish)))[0] ??
      wishes[0];
  if (!content[mediaType] || !(all || required) || operation.method === "get") {
    return { given, mediaType };
  }
  if (!/json|form|\*/.test(mediaType)) return { given, mediaType, body: "a b&c" };
  const { schema, encoding } = content[mediaType];
  const body = sampleOf({ allOf: [{ type: "object" }, schema] }, { all, file: fileFor(mediaType) });
  const isLoneFile = mediaType === MULTIPART && body instanceof File;
  return { given, mediaType, body: isLoneFile ? { file: body } : body, encoding };
}

function fileFor(mediaType) {
  return () => mediaType.includes("json") ? "bytes" : new File(["bytes"], "a.bin");
}

/** The flat arguments, named as docs/adapters.md says. */
export function argumentsOf(operation, { given, body }) {
  const declared = PLACES.flatMap((place) =>
    operation.parameters.filter((one) => one.in === place)
  );
  const keyOf = (place, name) =>
    (declared.find((one) => one.name === name)?.in ?? place) === place ? name : `${place}.${name}`;
  const whole = body ?? given.find((one) => one.in === "body")?.value;
  const entries = given.filter((one) => one.in !== "body")
    .map((one) => [keyOf(one.in === "formData" ? "body" : one.in, one.name), one.value]);
  if (whole?.constructor === Object && Object.keys(whole).length > 0) {
    entries.push(...Object.entries(whole).map(([name, value]) => [keyOf("body", name), value]));
  } else if (whole !== undefined) entries.push(["__requestBody__", whole]);
  const asFile = (_key, value) =>
    value instanceof File ? { text: "bytes", filename: value.name } : value;
  return JSON.parse(JSON.stringify(Object.fromEntries(entries), asFile));
}

/** `buildRequest` only builds: it is given a spec with no reference left, and nothing is fetched. */
export async function judgedRequest(spec, operation, { given, mediaType, body }) {
  const { buildRequest } = createRequire(join(OUTSIDE, "x"))("swagger-client/lib/execute/index.js");
  const { method, requestBody, consumes } = operation;
  // A path with a fragment or a query is not OpenAPI, and the judge leaves its template unfilled.
  const [path, fixedQuery] = operation.path.replace(/#.*/, "").split("?");
  // Defaults are left out: the judge would send them, and they are the server's to apply.
  const parameters = given.map(({ default: _default, value: _value, ...one }) => one);
  const built = buildRequest({
    spec: {
      ...spec,
      paths: { [path]: { [method]: { operationId: "it", parameters, requestBody, consumes } } },
    },
    operationId: "it",
    baseURL: "http://127.0.0.1",
    parameters: Object.fromEntries(given.map((one) => [`${one.in}.${one.name}`, one.value])),
    requestBody: body,
    requestContentType: mediaType,
  });
  const headers = new Headers(built.headers);
  let content = built.body ?? "";
  if (content instanceof FormData) {
    content = new Response(content);
    headers.set("content-type", content.headers.get("content-type"));
  } else {
    const isRaw = typeof content === "string" || content instanceof File;
    content = new Response(isRaw ? content : JSON.stringify(content));
  }
  const { pathname, search: query } = new URL(built.url);
  const search = [fixedQuery ?? [], query.slice(1)].flat().join("&");
  return { method: built.method, path: pathname, search, headers, bytes: await content.bytes() };
}

/** Spelling that no server can tell apart is dropped: which characters are escaped, and key order. */
export async function meaningOf({ method, path, search, headers, bytes }) {
  return {
    method,
    path: path.split("/").map(decodeURIComponent),
    query: grouped(new URLSearchParams(search)),
    headers: Object.fromEntries([...headers].filter(([name]) => !AMBIENT.test(name))),
    cookies: headers.get("cookie")?.split("; ").map(decodeURIComponent).sort() ?? [],
    ...await bodyOf(bytes, headers),
  };
}

async function bodyOf(bytes, headers) {
  if (bytes.length === 0) return { type: "", body: {} };
  const type = headers.get("content-type")?.split(";")[0];
  const text = new TextDecoder().decode(bytes);
  if (type === FORM) return { type, body: grouped(new URLSearchParams(text)) };
  if (type !== MULTIPART) return { type, body: { whole: parsed(text) } };
  const form = await new Response(bytes, { headers }).formData().catch(() => []);
  const parts = [...form].map(async ([name, part]) => [
    name,
    typeof part === "string" ? part : `file ${part.name}: ${await part.text()}`,
  ]);
  return { type, body: grouped(await Promise.all(parts)) };
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function grouped(pairs) {
  const groups = {};
  for (const [name, value] of pairs) (groups[name] ??= []).push(value);
  return groups;
}
