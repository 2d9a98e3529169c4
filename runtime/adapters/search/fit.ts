/** Judges an operation as a whole against a request, beyond the words that they share. */
import { actionOfVerb } from "./actions.ts";
import type { SearchProfile } from "./profile.ts";
import type { SearchQuery } from "./query.ts";

/** How much a term tells operations apart. */
export type Rarity = (term: string) => number;

/** A factor of the score, above 0 and at most 1. Each sign costs its weight where it is absent. */
export function fitOf(profile: SearchProfile, query: SearchQuery, rarity: Rarity): number {
  const covered = (terms: string[]) => coverage(terms, query, rarity);
  const title = Math.max(covered(profile.summary), covered(profile.name));
  const signs: [weight: number, share: number][] = [
    [0.6, title],
    [0.5, profile.path.length > 0 ? covered(profile.path) : title],
    [0.3, shareOf(profile.subject, (term) => query.object.includes(term))],
    [0.8, agreement(profile, query)],
    // Offering a write to someone who asked to read is the worst way to disagree.
    [0.5, Number(query.action !== "read" || profile.action === "read")],
    [0.2, Number(profile.action !== "read" || profile.many === query.many)],
    [0.6, Number(!profile.deprecated)],
  ];
  return Math.exp(-signs.reduce((cost, [weight, share]) => cost + weight * (1 - share), 0));
}

/** How much of what an operation is called the request says. The rest is something not asked for. */
function coverage(terms: string[], query: SearchQuery, rarity: Rarity): number {
  let said = 0;
  let all = 0;
  for (const term of new Set(terms)) {
    const action = actionOfVerb(term);
    const weight = action ? 1 : rarity(term);
    all += weight;
    if (query.terms.has(term) || (action && action === query.action)) said += weight;
  }
  return all === 0 ? 0 : said / all;
}

function agreement({ action, name, summary }: SearchProfile, query: SearchQuery): number {
  if (query.action === undefined) {
    // The first word is a verb of this API's own, or the request only names a thing.
    const [first = ""] = query.terms.keys();
    return summary[0] === first ? 1 : name.includes(first) ? 0.8 : 0.6;
  }
  if (action === query.action) return 1;
  if (action === undefined) return 0.5;
  // Adding and changing are often one operation, or each other's name.
  return [action, query.action].every((one) => one === "create" || one === "update") ? 0.5 : 0;
}

function shareOf(terms: string[], test: (term: string) => boolean): number {
  return terms.length === 0 ? 0 : terms.filter(test).length / terms.length;
}
