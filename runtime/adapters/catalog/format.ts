/** A catalog as its author writes it, and the checks that it passes before rote believes it. */
import { reasonOf, RoteError } from "../../base/errors.ts";
import { checkName } from "../../base/home.ts";
import { isObject, type Json, objectAt } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { clip, oneLine } from "../../base/text.ts";
import { adapterStorePath } from "../adapter.ts";
import { SETTINGS } from "../settings.ts";
import { locationOf } from "../source.ts";

export const CATALOG_FORMAT = 1;

/** An entry cannot set a credential's name, a command, or anything that weakens the write guard. */
export interface CatalogEntry {
  id: string;
  spec: string;
  title?: string;
  description?: string;
  keywords?: string[];
  base_url?: string;
  /** Given in place of `base_url` where each customer has a host of their own. */
  base_url_example?: string;
  auth?: string;
  error_when?: string;
  headers?: Record<string, string>;
  note?: string;
}

const FIELDS: { [Key in keyof CatalogEntry]-?: (value: unknown) => CatalogEntry[Key] } = {
  id: (value) => checkName("adapter", text(value)),
  spec(value) {
    if (/^((graphql|mcp)\+)?https?:\/\//.test(text(value))) return locationOf(text(value));
    throw new Error("it must be an http or https URL");
  },
  title: prose,
  description: prose,
  keywords(value) {
    if (Array.isArray(value)) return value.map(prose);
    throw new Error("it must be a list of words");
  },
  base_url: (value) => SETTINGS.base_url.parse(text(value))!,
  base_url_example: prose,
  auth: (value) => SETTINGS.auth.parse(prose(value)),
  error_when: (value) => SETTINGS.error_when.parse(text(value)),
  headers: (value) => SETTINGS.headers.parse(JSON.stringify(value)),
  note: prose,
};

export function invalidCatalog(source: string, reason: string): RoteError {
  return new RoteError("invalid_config", `cannot read the catalog ${source}: ${oneLine(reason)}`, {
    hint: `a catalog is {"adapter_catalog": 1, "adapters": [{"id": ID, "spec": URL}]}`,
  });
}

export function checkCatalog(document: Json, source: string): CatalogEntry[] {
  const { adapter_catalog: format, adapters } = objectAt(document);
  if (Number.isInteger(format) && Number(format) > CATALOG_FORMAT) {
    const reason = `has format ${format}, and this rote reads up to ${CATALOG_FORMAT}`;
    throw new RoteError("newer_format", `the catalog ${source} ${reason}`, {
      hint: "upgrade rote",
    });
  }
  if (format !== CATALOG_FORMAT) throw invalidCatalog(source, "it lacks adapter_catalog: 1");
  if (!Array.isArray(adapters)) throw invalidCatalog(source, "adapters must be a list");
  const taken = new Set<string>();
  return adapters.map((value, at) => {
    try {
      const entry = checkEntry(value);
      const store = adapterStorePath(entry.id);
      if (taken.has(store)) throw new Error(`the id ${entry.id} is used twice`);
      taken.add(store);
      return entry;
    } catch (error) {
      throw invalidCatalog(source, `entry ${at + 1}: ${reasonOf(error)}`);
    }
  });
}

function checkEntry(value: unknown): CatalogEntry {
  if (!isObject(value)) throw new Error("it must be an object");
  const given = Object.entries(value).filter(([, field]) => field !== null);
  const entry = Object.fromEntries(given.map(([key, field]) => [key, checkField(key, field)]));
  const missing = ["id", "spec"].find((key) => entry[key] === undefined);
  if (missing) throw new Error(`it has no ${missing}`);
  if (entry.base_url && entry.base_url_example) {
    throw new Error("give base_url or base_url_example, not both");
  }
  return entry as unknown as CatalogEntry;
}

function checkField(key: string, value: unknown): unknown {
  if (!Object.hasOwn(FIELDS, key)) {
    throw new Error(`a catalog cannot set ${clip(key, 40)}${didYouMean(key, Object.keys(FIELDS))}`);
  }
  try {
    return FIELDS[key as keyof CatalogEntry](value);
  } catch (error) {
    throw new Error(`${key}: ${reasonOf(error)}`);
  }
}

function text(value: unknown): string {
  if (typeof value === "string") return value;
  throw new Error("it must be text");
}

function prose(value: unknown): string {
  return oneLine(text(value));
}
