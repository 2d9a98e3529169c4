/** Finds the queries that a shell script Play gives to rote or to jq. */
import type { HereDocBody, SyntaxNode, Word, WordPart } from "unbash";
import { commandWords, nodesIn } from "../base/shell_syntax.ts";
import { parseTemplate } from "../query/references.ts";
import { isStream, withJqRoot } from "../query/syntax.ts";

interface ScriptQuery {
  query: string;
  /** The `@N` that it reads, if the script says so outright. */
  number?: string;
}

const ADDRESS = /^@(\d+|\$\S+)(?:\s+([^]+))?$/;
const REFERENCES = { hasVariable: () => true, hasSource: (name: string) => /^\d+$/.test(name) };

export function queriesInScript(source: string): ScriptQuery[] {
  const nodes = nodesIn(source);
  const assignments = nodes.filter((node) => node.type === "Assignment");
  const assigned = new Map(
    assignments.flatMap(({ name, value }) => value.type === "Word" ? [[name, value]] : []),
  );
  const valueOf = (word: Word) =>
    textOf(assigned.get(/^"?\$\{?(\w+)\}?"?$/.exec(word.text)?.[1]!) ?? word);
  const next = new Map<SyntaxNode, SyntaxNode | undefined>();
  const inputs = new Map<SyntaxNode | undefined, ScriptQuery>();
  return nodes.flatMap((node) => {
    if (node.type === "Pipeline") {
      node.commands.forEach((one, at) => next.set(one, node.commands[at + 1]));
    }
    if (node.type === "Word" || node.type === "HereDocBody") return queriesInText(node, source);
    if (node.type !== "Command") return [];
    const all = commandWords(node).map(valueOf);
    // It may follow another word, as in `xargs rote` and `timeout 5 jq`.
    const at = all.findIndex((word) => /(^|\/)(rote|jq)$/.test(word));
    if (at < 0) return [];
    const [isJq, words] = [all[at]!.endsWith("jq"), all.slice(at + 1)];
    const found = isJq ? ofJq(words, inputs.get(node)) : ofRote(words);
    const [printed] = isJq || /^(@|query$)/.test(words[0] ?? "") ? found : [];
    if (printed && !words.includes("--json")) inputs.set(next.get(node), printed);
    return found;
  });
}

/** Text may be code for another shell, as in `sh -c 'rote @1 .id'`. A `$(…)` in it is read already. */
function queriesInText(node: Word | HereDocBody, source: string): ScriptQuery[] {
  const text = node.type === "Word" ? node.value : node.text;
  const isRead = node.parts?.some((part) =>
    part.type !== "SingleQuoted" && /\$\(|`/.test(part.text)
  );
  return !isRead && text.length < source.length && /\b(rote|jq) /.test(text)
    ? queriesInScript(text)
    : [];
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
  return word.startsWith("-") || word === "";
}

/** What the shell would put in for `$1` or `${min}` becomes a variable that jq can parse. */
function textOf(node: Word | WordPart): string {
  if (node.type === "ParameterExpansion") return "$value";
  if (node.type === "SimpleExpansion") return node.text.replace(/^\$\d/, "$value");
  const isWhole = node.type !== "Word" && node.type !== "DoubleQuoted";
  if (!isWhole && node.parts) return node.parts.map(textOf).join("");
  return "value" in node ? node.value : node.text;
}
