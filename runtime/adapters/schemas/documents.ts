/** The parsed documents of one spec, and what a `$ref` in them points to. */
import { orUndefined, reasonOf, RoteError } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, own, parseJson } from "../../base/json.ts";
import { isJsonTooDeep, TOO_DEEP } from "../../base/nesting.ts";
import { decodeUtf8 } from "../../base/streams.ts";
import { clip, oneLine } from "../../base/text.ts";
import { displayLocation, type SpecDocument } from "../source.ts";

const MAX_DOCUMENTS = 5000;

/** An object of the spec, with the location that its references are relative to. */
export interface Located {
  value: JsonObject;
  base: string;
}

export function invalidSpec(location: string, reason: string): RoteError {
  return new RoteError("invalid_spec", `cannot import ${displayLocation(location)}: ${reason}`, {
    hint: /^https?:/i.test(location)
      ? "give the address of a spec; for a live endpoint, use --graphql or rote adapter new-from-mcp"
      : "give an OpenAPI, Google Discovery or GraphQL document, or a command declaration",
  });
}

const parsed = new WeakMap<SpecDocument, Promise<Json>>();

/** Reads JSON or YAML. Telling the protocol and describing the API share one parse. */
export function parseDocument(document: SpecDocument): Promise<Json> {
  return parsed.getOrInsertComputed(document, parse);
}

export function specText({ bytes, location }: SpecDocument): string {
  const text = decodeUtf8(bytes);
  if (text === undefined) throw invalidSpec(location, "it is not UTF-8 text; save it as UTF-8");
  return text;
}

async function parse(document: SpecDocument): Promise<Json> {
  const [text, { location }] = [specText(document), document];
  const first = /\S/.exec(text)?.[0];
  if (first === undefined) throw invalidSpec(location, "it is empty");
  if (first === "<") {
    throw invalidSpec(location, "it is HTML or XML, perhaps a sign-in or docs page");
  }
  const isJson = first === "{" || first === "[";
  if (isJson && isJsonTooDeep(text)) throw invalidSpec(location, `it is ${TOO_DEEP}`);
  try {
    if (isJson) return parseJson(text);
    const { parseYaml } = await import("../../base/yaml.ts");
    // YAML allows a lone CR as a line end, and the parser does not.
    return parseYaml(text.replace(/\r(?!\n)/g, "\n"), { uniqueKeys: false });
  } catch (error) {
    const reason = clip(oneLine(reasonOf(error)), 200);
    throw invalidSpec(location, `it is not valid ${isJson ? "JSON" : "YAML"}: ${reason}`);
  }
}

export class Documents {
  /** The references that lead nowhere. */
  readonly dangling = new Set<string>();
  readonly #parsed = new Map<string, Json>();
  readonly #anchors = new Map<string, Map<string, JsonObject[]>>();
  readonly #wanted = new Set<string>();

  constructor(readonly root: string, document: Json) {
    this.#parsed.set(root, document);
  }

  add(location: string, document: Json): void {
    this.#parsed.set(location, document);
  }

  /**
   * Runs a reading of the spec until it has had every document that it asked for. So only the
   * documents that operations need are fetched, and the reading itself can be synchronous.
   */
  async read<T>(reading: () => T, load: (location: string) => Promise<SpecDocument>): Promise<T> {
    while (true) {
      this.dangling.clear();
      this.#wanted.clear();
      const result = reading();
      if (this.#wanted.size === 0) return result;
      if (this.#parsed.size + this.#wanted.size > MAX_DOCUMENTS) {
        throw invalidSpec(this.root, `it refers to more than ${MAX_DOCUMENTS} documents`);
      }
      for (const location of this.#wanted) {
        this.#parsed.set(location, await parseDocument(await load(location)));
      }
    }
  }

  /** The same target always gets the same key, wherever the reference to it stands. */
  keyOf(reference: string, base: string): string {
    const [file = "", pointer = ""] = reference.split("#");
    const location = file === "" ? base : URL.parse(file, base)?.href ?? file;
    return `${location === this.root ? "" : location}#${pointer}`;
  }

  target(key: string): { value: Json; base: string } | undefined {
    const [file, pointer = ""] = key.split("#");
    const base = file || this.root;
    let value = this.#parsed.get(base);
    // A spec may read only from where it came: not local files if remote, and no other host.
    if (value === undefined && isSameSite(base, this.root)) this.#wanted.add(base);
    if (value !== undefined && /^[^/]/.test(pointer)) value = this.#anchored(base, decode(pointer));
    for (const token of pointer.split("/").slice(1)) {
      const name = decode(token).replaceAll("~1", "/").replaceAll("~0", "~");
      value = isObject(value) || Array.isArray(value) ? own(value as JsonObject, name) : undefined;
    }
    if (value !== undefined) return { value, base };
    this.dangling.add(key);
  }

  /** Nothing if several schemas have that `$anchor`, since to pick one would be a guess. */
  #anchored(location: string, name: string): Json | undefined {
    const found = this.#anchors
      .getOrInsertComputed(location, () => anchorsOf(this.#parsed.get(location)!)).get(name);
    return found?.length === 1 ? found[0] : undefined;
  }

  /** An object with its `$ref` followed, or nothing if that leads nowhere. */
  follow(value: Json | undefined, base: string): Located | undefined {
    if (isObject(value) && value.$ref === undefined) return { value, base };
    const seen = new Set<string>();
    let siblings: JsonObject = {};
    while (isObject(value)) {
      const { $ref, ...rest } = value;
      siblings = { ...rest, ...siblings };
      if (typeof $ref !== "string") return { value: siblings, base };
      const key = this.keyOf($ref, base);
      const next = seen.has(key) ? undefined : this.target(key);
      if (!next) return undefined;
      seen.add(key);
      ({ value, base } = next);
    }
  }
}

function anchorsOf(document: Json): Map<string, JsonObject[]> {
  const nodes = new Set([document]);
  for (const node of nodes) {
    if (!isObject(node) && !Array.isArray(node)) continue;
    for (const child of Object.values(node)) if (typeof child === "object") nodes.add(child);
  }
  const nameOf = (node: JsonObject) => textAt(node.$anchor ?? node.$dynamicAnchor);
  return Map.groupBy([...nodes].filter(isObject).filter(nameOf), nameOf);
}

function isSameSite(location: string, root: string): boolean {
  const [url, home] = [URL.parse(location), new URL(root)];
  return url?.protocol === home.protocol && url.host === home.host && url.username === "";
}

function decode(token: string): string {
  return orUndefined(() => decodeURIComponent(token)) ?? token;
}

export function textAt(value: Json | undefined): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** The summary of an operation that has only a description. */
export function firstSentence(description: string): string {
  return clip(oneLine(description).split(/(?<=\.) /)[0]!, 160);
}
