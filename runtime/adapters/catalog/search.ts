import { parseQuery } from "../search/query.ts";
import { termsOf } from "../search/terms.ts";
import type { CatalogEntry } from "./format.ts";

/** Words that every entry could have. */
const GENERIC_TERMS = termsOf("api rest service");

/** The entries that share a word with the query, best first. With no query, all of them by id. */
export function searchEntries<Found extends CatalogEntry>(entries: Found[], text: string): Found[] {
  const sorted = entries.toSorted((a, b) => a.id < b.id ? -1 : 1);
  if (text.trim() === "") return sorted;
  const { terms, verb } = parseQuery(text);
  const specific = [...terms.keys()].filter((term) =>
    term !== verb && !GENERIC_TERMS.includes(term)
  );
  const wanted = specific.length > 0 ? specific : [...terms.keys()];
  const scored = sorted.map((entry) => ({ entry, weights: weightsOf(entry), score: 0 }));
  for (const term of wanted) {
    const holders = scored.filter(({ weights }) => weights.has(term));
    const rarity = Math.log(1 + entries.length / holders.length);
    for (const holder of holders) holder.score += holder.weights.get(term)! * rarity;
  }
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)
    .map(({ entry }) => entry);
}

function weightsOf({ id, title = "", description = "", keywords = [] }: CatalogEntry) {
  // "GitHub" is typed as one word or as two.
  const weigh = (text: string, weight: number) =>
    termsOf(`${text} ${text.toLowerCase()}`).map((term) => [term, weight] as const);
  const prose = `${description} ${keywords.join(" ")}`;
  return new Map([...weigh(prose, 1), ...weigh(`${id} ${title}`, 2)]);
}
