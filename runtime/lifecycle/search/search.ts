/** Ranks Plays for a request in plain words, which it reads as the search for operations does. */
import { actionOfVerb } from "../../adapters/search/actions.ts";
import { parseQuery, type SearchQuery } from "../../adapters/search/query.ts";
import { termsOf } from "../../adapters/search/terms.ts";
import { wordsOf } from "../../base/text.ts";

const WEIGHTS = { name: 1, tags: 0.8, description: 0.6, parameters: 0.3 };
/** For a verb that means the same, and for a word that only starts the same. */
const LOOSE_MATCH = 0.6;
const NEGATIONS = termsOf("no not without");
const SHORTEST_PREFIX = 4;
/** A request to read must not be answered first by the Play that deletes. */
const OTHER_ACTION = 0.5;

type Searchable = { name: string; description: string; tags: string[]; parameters?: string[] };

/** Each term of a Play, with the weight of the best place that it stands in. */
type Profile = Map<string, number>;

/** The best first, each with a `score` from 0 to 1. A request with no words matches them all. */
export function rank<Found extends Searchable>(plays: Found[], text: string) {
  const asked = text.trim().toLowerCase();
  if (asked === "") return plays.map((play) => ({ ...play, score: 1 }));
  const query = parseQuery(text);
  const profiles = plays.map(profileOf);
  const shares = sharesOf(query, profiles);
  // Numbers are no terms of a request, but may be all that tells two names apart.
  const typed = new Set(wordsOf(text));
  const wordsInName = new Map(
    plays.map(({ name }) => [name, wordsOf(name).filter((word) => typed.has(word)).length]),
  );
  return plays.map((play, at) => {
    const isNamed = play.name.toLowerCase() === asked;
    const fit = relevance(profiles[at]!, query, shares) * actionFactor(play, query);
    return { ...play, score: isNamed ? 1 : Math.min(0.99, Number(fit.toFixed(3))) };
  }).filter(({ score }) => score > 0).sort((a, b) =>
    b.score - a.score || wordsInName.get(b.name)! - wordsInName.get(a.name)!
  );
}

function profileOf(play: Searchable): Profile {
  const profile: Profile = new Map();
  for (const [field, weight] of Object.entries(WEIGHTS)) {
    for (const term of termsOf([play[field as keyof typeof WEIGHTS] ?? []].flat().join(" "))) {
      if (!profile.has(term)) profile.set(term, weight);
    }
  }
  return profile;
}

/** Each term's share of the request. One that few Plays have counts for more. */
function sharesOf({ terms }: SearchQuery, profiles: Profile[]): [string, number][] {
  const weights = [...terms].map(([term, weight]): [string, number] => {
    const count = profiles.filter((profile) => profile.has(term)).length;
    return [term, weight * (1 + Math.log(1 + profiles.length / (count + 1)))];
  });
  const whole = weights.reduce((sum, [, weight]) => sum + weight, 0);
  return weights.map(([term, weight]) => [term, weight / whole]);
}

function relevance(profile: Profile, { verb }: SearchQuery, shares: [string, number][]): number {
  const found = shares.map(([term, share]) => ({ term, value: share * weightOf(term, profile) }));
  // A common verb or a "no" alone makes no match: "get the weather" is about weather.
  const hasSubject = found.some(({ term, value }) =>
    value > 0 && term !== verb && !NEGATIONS.includes(term)
  );
  return hasSubject || shares.length === 1 ? found.reduce((sum, { value }) => sum + value, 0) : 0;
}

function weightOf(term: string, profile: Profile): number {
  const loose = [...profile].filter(([other]) => isSimilar(term, other))
    .map(([, weight]) => weight * LOOSE_MATCH);
  return Math.max(profile.get(term) ?? 0, ...loose);
}

function isSimilar(a: string, b: string): boolean {
  if (actionOfVerb(a) !== undefined) return actionOfVerb(a) === actionOfVerb(b);
  return Math.min(a.length, b.length) >= SHORTEST_PREFIX && (a.startsWith(b) || b.startsWith(a));
}

function actionFactor({ name, description }: Searchable, { action }: SearchQuery): number {
  const actions = termsOf(`${name} ${description}`).flatMap((term) => actionOfVerb(term) ?? []);
  return action && actions.length > 0 && !actions.includes(action) ? OTHER_ACTION : 1;
}
