/** The tools that search Plays, operations and the catalog of adapters. */
import { listAdapters } from "../../adapters/adapter.ts";
import { searchEntries } from "../../adapters/catalog/search.ts";
import { listEntries } from "../../adapters/catalog/store.ts";
import { invoke } from "../../api/operation.ts";
import * as plays from "../../api/plays.ts";
import { explore, probe } from "../../api/probe.ts";
import type { Home } from "../../base/home.ts";
import { clip, oneLine, shellQuote } from "../../base/text.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { playInputSchema } from "./play_tools.ts";
import { FLAG, LIMIT, READS_HOME, STRING, tool } from "./tool.ts";

const SHOWN = 5;

export const searchPlays = tool({
  name: "search_plays",
  description: "Start here: find a saved Play that does the task already.",
  annotations: READS_HOME,
  takes: { query: STRING.optional(), drafts: FLAG.describe("Unreleased ones too"), limit: LIMIT },
  async run({ query = "", drafts, limit = SHOWN }, context) {
    const found = await invoke(plays.searchPlays, { query, drafts }, context);
    const matches = [];
    for (const { name, path, status, description } of found.slice(0, limit)) {
      const play = await loadPlay(context.home, path);
      const { properties: parameters, required } = playInputSchema(play);
      matches.push({ name, status, description: clip(description, 300), parameters, required });
    }
    const hint = found.length > 0 ? "run_play runs one; if none fits" : "no Play fits";
    return { total: found.length, matches, hint: `${hint}, use find_operations` };
  },
});

export const findOperations = tool({
  name: "find_operations",
  description: "Find API operations by what they do. With adapter, an operation's name as the " +
    "query shows all its arguments. With nothing, lists the adapters.",
  annotations: READS_HOME,
  takes: {
    query: STRING.optional(),
    adapter: STRING.optional(),
    catalog: FLAG.describe("Look among the APIs that are not installed"),
    limit: LIMIT,
  },
  async run({ query: typed = "", adapter, catalog, limit }, context) {
    const [query, { home }] = [typed.trim(), context];
    if (catalog) return fromCatalog(home, { query, limit });
    if (adapter !== undefined) {
      const { total, matches } = await invoke(probe, { adapter, query, limit }, context);
      return { operations: total, matches };
    }
    if (query === "") return { adapters: adaptersOf(home) };
    const matches = invoke(explore, { query, limit }, context);
    if (matches.length === 0) return { matches, ...await fromCatalog(home, { query, limit }) };
    return { matches, hint: "if none fits, search again with catalog" };
  },
});

function adaptersOf(home: Home): object[] {
  return listAdapters(home).map((adapter) => adapter.state())
    .map(({ id, spec: { title, operations } }) => ({ adapter: id, title, operations }));
}

/** Installing is left to the user, who has to give its credential in a terminal anyway. */
async function fromCatalog(
  home: Home,
  { query, limit = SHOWN }: { query: string; limit?: number },
) {
  const installed = new Set(listAdapters(home).map(({ id }) => id));
  const entries = await listEntries(home);
  const found = searchEntries(entries.filter(({ id }) => !installed.has(id)), query);
  const catalog = found.slice(0, limit).map(({ id, description = "", base_url_example: site }) => ({
    adapter: id,
    description: oneLine(description),
    install: `rote adapter new ${id}${site ? ` --base-url ${shellQuote(site)}` : ""}`,
  }));
  const hint = found.length > 0
    ? "the user can run an install command in a terminal"
    : "the catalog has none; in a terminal, the user can add any API with rote adapter new ID SPEC";
  return { total: found.length, catalog, hint };
}
