/** Turns text into terms, so that "Repositories", "repository" and "repos" are the same one. */
import { wordsOf } from "../../base/text.ts";

const FILLER = new Set(
  `a an and are as at be by can do does for from has have i in into is it its of on or please s that
   the their them these this those to was we will with you your`.split(/\s+/),
);

const SHORT_FORMS = new Map(
  Object.entries({
    application: "app",
    configuration: "config",
    database: "db",
    directory: "dir",
    document: "doc",
    environment: "env",
    identifier: "id",
    information: "info",
    organisation: "org",
    organization: "org",
    repository: "repo",
    statistic: "stat",
  }).map(([word, short]) => [stem(word), short]),
);

/** A spec says the same few thousand words over and over. */
const termsByWord = new Map<string, string>();
const MAX_REMEMBERED = 20_000;

export function termsOf(text: string): string[] {
  return wordsOf(text).filter((word) => !isFiller(word)).map(termOf);
}

export function isFiller(word: string): boolean {
  return FILLER.has(word);
}

export function termOf(word: string): string {
  let term = termsByWord.get(word);
  if (term === undefined) {
    const root = stem(word);
    term = SHORT_FORMS.get(root) ?? root;
    if (termsByWord.size < MAX_REMEMBERED) termsByWord.set(word, term);
  }
  return term;
}

export function isPlural(word: string): boolean {
  return word.length > 2 && word.endsWith("s") && !/(ss|us|is)$/.test(word);
}

/** Removes inflections only. A full stemmer makes one term of "organ" and "organization". */
function stem(word: string): string {
  const singular = isPlural(word) ? word.slice(0, -1) : word;
  const root = /^(.+[aeiouy].*[^e]|[aeiou].+[^e])(?:ed|ing)$/.exec(singular)?.[1] ?? singular;
  if (root.length <= 3) return root;
  return root.replace(/e$/, "").replace(/y$/, "i").replace(/(?<=..)([^aeiou\d])\1$/, "$1");
}
