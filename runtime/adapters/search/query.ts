/** Reads a request in plain words: what is to be done, to what, and which words are only values. */
import { wordsOf } from "../../base/text.ts";
import { actionOfVerb, type CrudAction } from "./actions.ts";
import { isFiller, isPlural, termOf, termsOf } from "./terms.ts";

const MAX_WORDS = 64;
/** For a common verb, which has many synonyms, and for words that mostly become arguments. */
const LIGHT_WEIGHT = 0.4;
const QUALIFIERS = new Set(termsOf("all every first last latest newest oldest recent"));
/** A request names its subject first and goes on to details, so each word counts a little less. */
const FADING = 0.08;
/** "Recent messages" are messages first. */
const HEAD_WEIGHT = 1.5;

const QUOTED = /(?<![^\s([=:,])(?:"[^"]*"|'[^']*'|`[^`]*`|“[^”]*”|‘[^’]*’)(?![^\s)\].,;:!?])/g;
/** An address, a number, a date, or an id such as cus_1Nf9 or KEY-7. "oauth2" and "s3" are words. */
const VALUE = /:\/\/|.@.|^\W*\d+\W*$|\d{3}|\d.*\d.*\d|[-_]\d/;
const PREAMBLE = /^\s*(please|(how (do|can) i|how to|i (want|need|would like) to|can you))\s+/i;
const QUESTION = /^(what|which|who|when|where|how|is|are)$/;
const ENDS_OBJECT =
  /^(about|as|at|by|for|from|in|into|of|on|that|to|under|using|which|with|within|named|called)$/;

export interface SearchQuery {
  /** Each term in the order written, with how much it counts. */
  terms: Map<string, number>;
  /** The leading verb, where it is one that many operations share. */
  verb?: string;
  action?: CrudAction;
  /** The terms of what is acted on: "open issues" in "list the open issues of a project". */
  object: string[];
  /** Whether that is several things. */
  many: boolean;
}

export function parseQuery(text: string): SearchQuery {
  const words = (wordsIfAny(withoutValues(text)) ?? wordsOf(text)).slice(0, MAX_WORDS);
  const [first = "", second = ""] = words;
  const lead = termOf(first.endsWith("ly") && actionOfVerb(termOf(second)) ? second : first);
  const verb = actionOfVerb(lead) && lead;
  const object = objectOf(verb ? words.slice(words.map(termOf).indexOf(verb) + 1) : words);
  const sequence = words.filter((word) => !isFiller(word)).map(termOf);
  const terms = new Map<string, number>();
  for (const [at, term] of sequence.entries()) {
    const isLight = term === verb || QUALIFIERS.has(term);
    if (!terms.has(term)) terms.set(term, isLight ? LIGHT_WEIGHT : 1 / (1 + FADING * at));
  }
  if (verb && object.length > 1) terms.set(termOf(object.at(-1)!), HEAD_WEIGHT);
  return {
    terms,
    // An operation that is called "search" may be the answer without naming what it finds.
    verb: verb === "search" ? undefined : verb,
    action: actionOfVerb(verb) ?? (QUESTION.test(first) ? "read" : undefined),
    object: object.map(termOf),
    many: verb === "list" || verb === "search" || object.includes("all") ||
      isPlural(object.at(-1) ?? ""),
  };
}

function withoutValues(text: string): string {
  const words = text.replace(PREAMBLE, "").replace(QUOTED, " ").split(/\s+/);
  return words.filter((word) => !VALUE.test(word)).join(" ");
}

/** Nothing if only a verb is left: then what looked like a value is what is being looked for. */
function wordsIfAny(text: string): string[] | undefined {
  const words = wordsOf(text);
  return words.some((word) => !isFiller(word) && !actionOfVerb(termOf(word))) ? words : undefined;
}

function objectOf(words: string[]): string[] {
  const object: string[] = [];
  for (const word of words) {
    // In "the details of a task" and "a list of tasks", the object is still to come.
    if (/^(details?|information|info|list)$/.test(word) && object.length === 0) continue;
    if (ENDS_OBJECT.test(word) && object.length > 0) break;
    if (!isFiller(word) && !ENDS_OBJECT.test(word)) object.push(word);
  }
  return object;
}
