/** The tools that say what there is: Plays first, then operations, then the catalog. */
import { listAdapters } from "../../adapters/adapter.ts";
import { searchEntries } from "../../adapters/catalog/search.ts";
import { listEntries } from "../../adapters/catalog/store.ts";
import type { Home } from "../../base/home.ts";
import { clip, oneLine, shellQuote } from "../../base/text.ts";
import { explore, probe } from "../../actions/call/probe.ts";
import { isReleased, listCards } from "../../lifecycle/search/summaries.ts";
import { rank } from "../../lifecycle/search/search.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { schemaOf } from "./play_tools.ts";
import { argument, COUNT, READS_HOME, STRING, tool } from "./tool.ts";

const SHOWN = 5;

export const searchPlays = tool<{ query?: string; drafts?: boolean; limit?: number }>({
  name: "search_plays",
  description: "Start here: find a saved Play that does the task already.",
  annotations: READS_HOME,
  takes: { query: STRING, drafts: argument("boolean", "Unreleased ones too"), limit: COUNT },
  async run({ query = "", drafts, limit = SHOWN }, { home, warn }) {
    const cards = (await listCards(home, warn)).filter((card) => drafts || isReleased(card));
    const found = rank(cards, query.trim());
    const matches = [];
    for (const { name, path, status, description } of found.slice(0, limit)) {
      const { properties: parameters, required } = schemaOf(await loadPlay(home, path));
      matches.push({ name, status, description: clip(description, 300), parameters, required });
    }
    const hint = found.length > 0 ? "run_play runs one; if none fits" : "no Play fits";
    return { total: found.length, matches, hint: `${hint}, use find_operations` };
  },
});

export const findOperations = tool<
  { query?: string; adapter?: string; catalog?: boolean; limit?: number }
>({
  name: "find_operations",
  description: "Find API operations by what they do. With adapter, an operation's name as the " +
    "query shows all its arguments. With nothing, lists the adapters.",
  annotations: READS_HOME,
  takes: {
    query: STRING,
    adapter: STRING,
    catalog: argument("boolean", "Look among the APIs that are not installed"),
    limit: COUNT,
  },
  async run({ query: typed = "", adapter, catalog, limit }, { home }) {
    const query = typed.trim();
    if (catalog) return fromCatalog(home, { query, limit });
    if (adapter !== undefined) {
      const { total: operations, matches } = await probe(home, { adapter, query, limit });
      return { operations, matches };
    }
    if (query === "") return { adapters: adaptersOf(home) };
    const matches = explore(home, { query, limit });
    if (matches.length === 0) return { matches, ...fromCatalog(home, { query, limit }) };
    return { matches, hint: "if none fits, search again with catalog" };
  },
});

function adaptersOf(home: Home): object[] {
  return listAdapters(home).map((adapter) => adapter.state())
    .map(({ id, spec: { title, operations } }) => ({ adapter: id, title, operations }));
}

/** Installing is left to the user, who has to give its credential in a terminal anyway. */
function fromCatalog(home: Home, { query, limit = SHOWN }: { query: string; limit?: number }) {
  const installed = new Set(listAdapters(home).map(({ id }) => id));
  const found = searchEntries(listEntries(home).filter(({ id }) => !installed.has(id)), query);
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
