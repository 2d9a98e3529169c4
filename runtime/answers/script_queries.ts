/**
 * Finds the queries in a shell script Play: those that it gives to rote, and those that it gives to
 * jq.
 */
import { parseTemplate } from "../query/references.ts";
import { isStream, withJqRoot } from "../query/syntax.ts";

export interface ScriptQuery {
  query: string;
  /** The `@N` that it reads, if the script says so outright. */
  number?: string;
}

const WORD = String.raw`(?:'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]|[^\s'"\\|;&()\`])+`;
/** A call of rote or jq. It is matched anywhere, even in quotes or in a here-document. */
const COMMAND = new RegExp(String.raw`(?<![\w.-])(rote|jq)(?=((?:[ \t]+${WORD})+)( *\|\s*)?)`, "g");
const ASSIGNMENT = new RegExp(String.raw`(?<![\w-])(\w+)=(?=(${WORD}))`, "g");
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])/g;
const ADDRESS = /^@(\d+|\$\S+)(?:\s+([^]+))?$/;
const REFERENCES = { hasVariable: () => true, hasSource: (name: string) => /^\d+$/.test(name) };

export function queriesInScript(source: string): ScriptQuery[] {
  // Removes comments, but not those with `$(`: in a here-document they are run.
  const script = source.replace(/(^|[ \t])# (?!.*\$\()[^'"\n]*$|^[ \t]*#(?!.*\$\().*/gm, "");
  const texts = new Map([...script.matchAll(ASSIGNMENT)].map(([, name, word]) => [name!, word!]));
  const pipes = new Map<number, ScriptQuery>();
  return [...script.matchAll(COMMAND)].flatMap(({ 1: program, 2: rest, 3: pipe, index }) => {
    const words = [...rest!.matchAll(new RegExp(WORD, "g"))]
      .map(([word]) => unquoted(texts.get(/^"?\$\{?(\w+)\}?"?$/.exec(word)?.[1]!) ?? word));
    const found = program === "jq" ? ofJq(words, pipes.get(index)) : ofRote(words);
    const [printed] = program === "jq" || /^(@|query$)/.test(words[0]!) ? found : [];
    if (pipe && printed && !words.includes("--json")) {
      pipes.set(index + program!.length + rest!.length + pipe.length, printed);
    }
    return found;
  });
}

function ofJq(words: string[], input: ScriptQuery | undefined): ScriptQuery[] {
  const takesTwo = (at: number) => /^--(arg|argjson|slurpfile|rawfile)$/.test(words[at] ?? "");
  const query = words.find((word, at) => !isFlag(word) && !takesTwo(at - 1) && !takesTwo(at - 2));
  if (query === undefined) return [];
  const readsWhole = !words.some((word) => /^-(\w*[snR]\w*|-slurp|-null-input)$/.test(word));
  return [input && readsWhole ? { ...input, query: `(${input.query}) | ${query}` } : { query }];
}

function ofRote(words: string[]): ScriptQuery[] {
  const queries: ScriptQuery[] = [];
  let items: ScriptQuery | undefined;
  for (const [at, word] of words.entries()) {
    const [, address, inline] = ADDRESS.exec(word.replace(/^--[\w-]+=/, "")) ?? [];
    if (address === undefined) continue;
    const query = withJqRoot(inline ?? words.slice(at + 1).find((next) => !isFlag(next)) ?? ".");
    queries.push({ query, number: /^\d/.test(address) ? address : undefined });
    if ([word, words[at - 1]].some((one) => one?.startsWith("--for-each"))) items = queries.at(-1);
  }
  for (const part of words.flatMap((word) => parseTemplate(word, REFERENCES))) {
    if (part.kind === "selection") {
      queries.push({ query: withJqRoot(part.query), number: part.source });
    } else if (part.kind === "variable" && items) {
      const each = isStream(items.query) ? "" : "[]";
      queries.push({ ...items, query: `(${items.query})${each} | .${part.name}` });
    }
  }
  return queries;
}

function isFlag(word: string): boolean {
  return /^(-|\d?[<>]|\n)/.test(word) || word === "";
}

/** What the shell would put in for `$1` or `${min}` becomes a variable that jq can parse. */
function unquoted(word: string): string {
  return word.replace(
    QUOTED,
    (_all, single, double, escaped) =>
      single ?? escaped ??
        double.replace(/(?<!\\)\$(\d|\{[^}]*\})/g, "$$value").replace(/\\(["\\$`])/g, "$1"),
  );
}
