/** A catalog as its author writes it, and the checks that it passes before rote believes it. */
import * as z from "zod";
import { reasonOf, refuseNewerFormat, RoteError } from "../../base/errors.ts";
import { checkName } from "../../base/home.ts";
import { type Json, objectAt } from "../../base/json.ts";
import { assertShape, jsonObject, withoutNulls } from "../../base/schema.ts";
import { oneLine } from "../../base/text.ts";
import { adapterStorePath } from "../adapter.ts";
import { SETTINGS } from "../settings.ts";
import { locationOf } from "../source.ts";

export const CATALOG_FORMAT = 1;

const text = z.string();
const prose = text.transform(oneLine);

/** An entry cannot set a credential's name, a command, or anything that weakens the write guard. */
const ENTRY = z.strictObject({
  id: text.transform((id) => checkName("adapter", id)),
  spec: text.regex(/^((graphql|mcp)\+)?https?:\/\//, "must be an http or https URL")
    .transform((url) => locationOf(url)),
  title: prose.optional(),
  description: prose.optional(),
  keywords: z.array(prose).optional(),
  base_url: text.transform((url) => SETTINGS.base_url.parse(url)!).optional(),
  /** Given in place of `base_url` where each customer has a host of their own. */
  base_url_example: prose.optional(),
  auth: prose.transform(SETTINGS.auth.parse).optional(),
  error_when: text.trim().optional(),
  headers: jsonObject.transform((all) => SETTINGS.headers.parse(JSON.stringify(all))).optional(),
  note: prose.optional(),
}).refine(
  (one) => !(one.base_url && one.base_url_example),
  "has both base_url and base_url_example",
);

export type CatalogEntry = z.output<typeof ENTRY>;

export function invalidCatalog(source: string, reason: string): RoteError {
  return new RoteError("invalid_config", `cannot read the catalog ${source}: ${oneLine(reason)}`, {
    hint: `a catalog is {"adapter_catalog": 1, "adapters": [{"id": ID, "spec": URL}]}`,
  });
}

export function checkCatalog(document: Json, source: string): CatalogEntry[] {
  const { adapter_catalog: format, adapters } = objectAt(document);
  refuseNewerFormat(`the catalog ${source}`, format, CATALOG_FORMAT);
  if (format !== CATALOG_FORMAT) throw invalidCatalog(source, "it lacks adapter_catalog: 1");
  if (!Array.isArray(adapters)) throw invalidCatalog(source, "adapters must be a list");
  const taken = new Set<string>();
  return adapters.map(withoutNulls).map((value, at) => {
    try {
      assertShape(ENTRY, value);
      const entry = ENTRY.parse(value, { jitless: true });
      const store = adapterStorePath(entry.id);
      if (taken.has(store)) throw new Error(`the id ${entry.id} is used twice`);
      taken.add(store);
      return entry;
    } catch (error) {
      throw invalidCatalog(source, `entry ${at + 1}: ${reasonOf(error)}`);
    }
  });
}
