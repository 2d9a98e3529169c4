/** The references that a string or a query can hold: `$name` and `@source{query}`. */
import { blankStringsAndComments, closingBraces } from "./syntax.ts";

/** A piece of a response: `source` is a number in a workspace and a step's name in a Play. */
export interface Selection {
  kind: "selection";
  source: string;
  query: string;
}

export type Segment =
  | { kind: "text"; text: string }
  | { kind: "variable"; name: string }
  | Selection;

/** Says which names are references. Any other `$name` or `@name{…}` stays text. */
export interface Names {
  hasVariable(name: string): boolean;
  /** `following` is the text after the opening brace, and `query` that up to a closing one. */
  hasSource(source: string, following: string, query?: string): boolean;
}

/** `@jq{…}` reads no response. It builds a value, or keeps text from being read as a reference. */
export const EXPRESSION = "jq";

const OPENING = /\$([A-Za-z_]\w*)|@([\w-]+)\{/g;

export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}

/** Splits an argument string into text and references. */
export function parseTemplate(text: string, names: Names): Segment[] {
  return split(text, text, names);
}

/** Splits a query into jq text and the selections in its code. Variables are left for jq to bind. */
export function splitQuery(query: string, names: Names): Segment[] {
  if (!query.includes("@")) return [{ kind: "text", text: query }];
  return split(query, blankStringsAndComments(query), { ...names, hasVariable: () => false });
}

function split(text: string, searched: string, names: Names): Segment[] {
  const segments: Segment[] = [];
  let closingOf: ReturnType<typeof closingBraces> | undefined;
  let done = 0;
  for (const { 0: opening, 1: name, 2: source, index } of searched.matchAll(OPENING)) {
    if (index < done) continue;
    let end = index + opening.length;
    let reference: Segment;
    if (name !== undefined) {
      if (!names.hasVariable(name)) continue;
      reference = { kind: "variable", name };
    } else {
      const close = (closingOf ??= closingBraces(text))(end - 1);
      const query = close === undefined ? undefined : text.slice(end, close);
      if (!names.hasSource(source!, text.slice(end), query) || query === undefined) continue;
      reference = { kind: "selection", source: source!, query };
      end += query.length + 1;
    }
    if (index > done) segments.push({ kind: "text", text: text.slice(done, index) });
    segments.push(reference);
    done = end;
  }
  if (done < text.length) segments.push({ kind: "text", text: text.slice(done) });
  return segments;
}
