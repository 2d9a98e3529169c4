/** The bundled catalog, and the copies of users' own in the home. */
import { reasonOf, RoteError } from "../../base/errors.ts";
import { checkName, type Home, isPlainName } from "../../base/home.ts";
import { installed } from "../../base/installation.ts";
import { didYouMean } from "../../base/nearest.ts";
import { readLimited } from "../../base/streams.ts";
import { clip, shellQuote } from "../../base/text.ts";
import { parseYaml } from "../../base/yaml.ts";
import { adapterStorePath, isSameAdapter } from "../adapter.ts";
import { exchange } from "../http/exchange.ts";
import { displayLocation, locationOf } from "../source.ts";
import type { CatalogEntry } from "./format.ts";

export const BUNDLED = "bundled";

const FOLDER = "catalogs";
const LIMIT_MIB = 8;
const TIMEOUT_MS = 30_000;

export interface Catalog {
  name: string;
  /** The file or URL that it was copied from. */
  source: string | null;
  entries: CatalogEntry[];
}

export type ListedEntry = CatalogEntry & { catalog: string };

/** In the order in which they are consulted: the user's by name, then the bundled one. */
export async function listCatalogs(home: Home): Promise<Catalog[]> {
  const names = home.list(FOLDER).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []);
  const bundled = Deno.readTextFileSync(installed("runtime/adapters/catalog/bundled.yaml"));
  // A test checks these entries, which spares most homes the loading of the schema.
  const entries = (parseYaml(bundled) as { adapters: CatalogEntry[] }).adapters;
  const copies = await Promise.all(names.map((name) => readCopy(home, name)));
  return [...copies, { name: BUNDLED, source: null, entries }];
}

/** Every entry that no earlier one of the same id hides. */
export async function listEntries(home: Home): Promise<ListedEntry[]> {
  const all = (await listCatalogs(home))
    .flatMap(({ name, entries }) => entries.map((entry) => ({ ...entry, catalog: name })));
  return [...Map.groupBy(all, ({ id }) => adapterStorePath(id)).values()].map(([first]) => first!);
}

export async function findEntry(home: Home, id: string): Promise<ListedEntry> {
  const entries = await listEntries(home);
  const entry = entries.find((one) => isSameAdapter(one.id, id));
  if (entry) return entry;
  const suggestion = didYouMean(id, entries.map((one) => one.id));
  const hint = `rote adapter catalog search lists it; rote adapter new ${
    shellQuote(id)
  } SPEC installs any API`;
  throw new RoteError("not_found", `the catalog has no ${id}${suggestion}`, { hint });
}

/** Copies a catalog into the home. Adding it again from the same source brings it up to date. */
export async function addCatalog(home: Home, typedName: string, from: string): Promise<Catalog> {
  const name = checkName("catalog", typedName).toLowerCase();
  const location = locationOf(from);
  const source = displayLocation(location);
  const earlier = home.has(fileOf(name)) && await readCopy(home, name);
  if (name === BUNDLED || (earlier && earlier.source !== source)) {
    const removal = name === BUNDLED ? "" : `, or first run rote adapter catalog remove ${name}`;
    const hint = `choose another name${removal}`;
    throw new RoteError("already_exists", `there is another catalog named ${name}`, { hint });
  }
  const { CATALOG_FORMAT, checkCatalog, invalidCatalog } = await import("./format.ts");
  const document = await load(location).catch((error) => {
    const isMissing = error instanceof Deno.errors.NotFound;
    throw invalidCatalog(source, isMissing ? "there is no such file" : clip(reasonOf(error), 200));
  });
  const entries = checkCatalog(document, source);
  const copy = { adapter_catalog: CATALOG_FORMAT, source, adapters: entries };
  home.writeFile(fileOf(name), `${JSON.stringify(copy, null, 2)}\n`);
  return { name, source, entries };
}

export function removeCatalog(home: Home, name: string): void {
  if (name === BUNDLED) throw new RoteError("usage", "the bundled catalog cannot be removed");
  if (isPlainName(name) && home.has(fileOf(name))) return Deno.removeSync(home.path(fileOf(name)));
  throw new RoteError("not_found", `there is no catalog ${name}`, {
    hint: "rote adapter catalog list",
  });
}

function fileOf(name: string): string {
  return `${FOLDER}/${name.toLowerCase()}.json`;
}

async function readCopy(home: Home, name: string): Promise<Catalog> {
  const { checkCatalog } = await import("./format.ts");
  const path = home.path(`${FOLDER}/${name}.json`);
  try {
    const copy = JSON.parse(Deno.readTextFileSync(path));
    return { name, source: String(copy.source), entries: checkCatalog(copy, path) };
  } catch (error) {
    if (error instanceof RoteError && error.code === "newer_format") throw error;
    throw new RoteError("invalid_config", `the catalog ${name} is damaged: ${reasonOf(error)}`, {
      hint: `rote adapter catalog remove ${name}, then add it again`,
    });
  }
}

/** JSON is YAML too. */
async function load(location: string) {
  const bytes = await readLimited(await open(new URL(location)), LIMIT_MIB);
  return parseYaml(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
}

async function open(url: URL): Promise<ReadableStream<Uint8Array> | null> {
  if (url.protocol === "file:") return (await Deno.open(url)).readable;
  if (!/^https?:$/.test(url.protocol)) throw new Error("give a file, or an http or https URL");
  const request = { method: "GET", url, headers: new Headers() };
  const response = await exchange(request, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.ok) return response.body;
  await response.body?.cancel();
  throw new Error(`HTTP ${response.status}`);
}

/** The ids that a catalog shares with others, and which catalog is used for each. */
export function overlapsOf({ name, entries }: Catalog, others: Catalog[]) {
  const stores = new Set(entries.map(({ id }) => adapterStorePath(id)));
  return others.filter((other) => other.name !== name).flatMap((other) => {
    const comesFirst = other.name === BUNDLED || fileOf(name) < fileOf(other.name);
    const [used, hidden] = comesFirst ? [name, other.name] : [other.name, name];
    return other.entries.filter(({ id }) => stores.has(adapterStorePath(id)))
      .map(({ id }) => ({ id, used, hidden }));
  });
}
