/** What another machine needs to make an adapter: no write guard, `read_only` or credential. */
import { filterValues } from "../base/json.ts";
import type * as z from "zod";
import { SEALED } from "../query/sealed_marks.ts";
import { isKey } from "../vault/detect/secret_settings.ts";
import { type Adapter, type AdapterState, baseUrlOf } from "./adapter.ts";
import type { RECIPE } from "./recipe_schema.ts";
import { withoutKeys } from "./url_keys.ts";

export type Recipe = z.input<typeof RECIPE>;

export function isAddress(spec: string): boolean {
  return /^((graphql|mcp)\+)?https?:\/\//.test(spec);
}

export function ownServersOf({ database }: Adapter): string[] {
  const sql =
    "SELECT DISTINCT rtrim(json ->> 'server', '/') AS server FROM operations WHERE server NOT NULL ORDER BY 1";
  return database.all<{ server: string }>(sql).map(({ server }) => server);
}

/** A spec that is a local file has no address. Keys in addresses and headers stay behind. */
export function recipeOf(adapter: AdapterState): Recipe {
  const { spec, auth, error_when, paging } = adapter.settings;
  const headers = filterValues(
    adapter.settings.headers,
    (value, name) => !value.includes(SEALED) && !isKey(name, value),
  );
  const scheme = adapter.protocol === "mcp" ? "mcp+" : "";
  const baseUrl = baseUrlOf(adapter);
  return {
    protocol: adapter.protocol,
    spec: isAddress(spec) ? withoutKeys(spec) : null,
    base_url: baseUrl !== null && isAddress(baseUrl)
      ? withoutKeys(`${scheme}${baseUrl}`)?.slice(scheme.length) ?? null
      : null,
    auth,
    ...Object.keys(headers).length > 0 && { headers },
    ...error_when && { error_when },
    ...Object.keys(paging).length > 0 && { paging },
  };
}
