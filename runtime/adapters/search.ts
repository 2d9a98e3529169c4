/** Finds operations by what they do, in one adapter or in several. docs/search.md has the method. */
import type { Adapter } from "./adapter.ts";
import type { Operation } from "./protocol.ts";
import { fitOf, type Rarity } from "./search/fit.ts";
import { parseQuery, type SearchQuery } from "./search/query.ts";
import { candidatesOf, EVERY_OPERATION, frequenciesOf } from "./search/store.ts";
import { termsOf } from "./search/terms.ts";

/** How many of an adapter's operations are judged as a whole, unless more matches are wanted. */
const CANDIDATES = 50;

export interface Hit {
  adapter: Adapter;
  operation: Operation;
  /** From 0 to 1. The scores of one search can be compared, whatever their adapters. */
  score: number;
}

/** The best matches first. */
export function search(adapters: Adapter[], text: string, limit: number): Hit[] {
  const query = parseQuery(text);
  const candidates = candidatesAmong(adapters, query, Math.max(limit, CANDIDATES));
  const terms = candidates.flatMap(({ profile }) =>
    profile.name.concat(profile.summary, profile.path)
  );
  const rarity = rarityAmong(adapters, terms);
  const best: { adapter: Adapter; id: number; score: number }[] = [];
  for (const { adapter, id, relevance, profile } of candidates) {
    // Fit only lowers a score, so none of the rest could take a place.
    if (relevance <= (best[limit - 1]?.score ?? 0)) break;
    const score = relevance * fitOf(profile, query, rarity);
    best.splice(best.findLastIndex((one) => one.score >= score) + 1, 0, { adapter, id, score });
  }
  return best.slice(0, limit)
    .map(({ adapter, id, score }) => ({
      adapter,
      operation: adapter.operations("id = ?", id)[0]!,
      score,
    }));
}

/** The operations in the order of the spec. */
export function listOperations(adapter: Adapter, limit = -1): Operation[] {
  return adapter.operations("json ->> 'auxiliary' IS NOT TRUE ORDER BY id LIMIT ?", limit);
}

/** The operations that share most with the query, the most relevant first. */
function candidatesAmong(adapters: Adapter[], query: SearchQuery, limit: number) {
  const rarity = rarityAmong(adapters, [...query.terms.keys()]);
  // A common verb alone makes no match: "get the weather" is about weather.
  const insufficient = query.terms.size > 1 ? query.verb : undefined;
  return adapters.flatMap((adapter) => {
    const given = adapters.length > 1 ? termsOf(`${adapter.id} ${adapter.state().spec.title}`) : [];
    return candidatesOf(adapter.database, weightsOf(query, rarity, given), { insufficient, limit })
      .map((candidate) => ({ ...candidate, adapter }));
  }).sort((a, b) => b.relevance - a.relevance);
}

/** BM25's inverse frequency. Counting over all the adapters is what puts them on one scale. */
function rarityAmong(adapters: Adapter[], terms: string[]): Rarity {
  const total = sum(adapters.map((adapter) => adapter.state().spec.operations));
  const distinct = [...new Set(terms)];
  const frequencies = adapters.map(({ database }) => frequenciesOf(database, distinct));
  return (term) => {
    const count = frequencies.reduce((count, known) => count + (known.get(term) ?? 0), 0);
    return 1 + Math.log(1 + (total - count + 0.5) / (count + 0.5));
  };
}

/**
 * Each term's share of the request. `given` terms name the API, as in "gitea issues", and so match
 * all its operations.
 */
function weightsOf(query: SearchQuery, rarity: Rarity, given: string[]): [string, number][] {
  const whole = sum([...query.terms].map(([term, weight]) => weight * rarity(term)));
  return [...query.terms].map(([term, weight]) => [
    given.includes(term) && term !== query.verb ? EVERY_OPERATION : term,
    weight * rarity(term) / whole,
  ]);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
