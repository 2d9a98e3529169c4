/** Finds and renames what references point to, without evaluating them. */
import { type Json, stringsIn } from "../base/json.ts";
import { type Names, parseTemplate, type Segment, splitQuery } from "./references.ts";
import { variablesIn } from "./syntax.ts";

/** What the strings of a value refer to, at any depth. */
export function edgesOf(value: Json, names: Names) {
  const edges = {
    /** The variables that stand in strings. */
    variables: new Set<string>(),
    /** The variables that queries mention, some of which the query may bind itself. */
    queryVariables: new Set<string>(),
    sources: new Set<string>(),
  };
  function visit(segment: Segment): void {
    if (segment.kind === "variable") edges.variables.add(segment.name);
    if (segment.kind !== "selection") return;
    edges.sources.add(segment.source);
    for (const name of variablesIn(segment.query)) {
      if (names.hasVariable(name)) edges.queryVariables.add(name);
    }
    splitQuery(segment.query, names).forEach(visit);
  }
  for (const text of stringsIn(value)) parseTemplate(text, names).forEach(visit);
  return edges;
}

/** Writes segments back as text, with each source under the name that `rename` gives it. */
export function withSources(
  segments: Segment[],
  names: Names,
  rename: (source: string) => string,
): string {
  return segments.map((segment) => {
    if (segment.kind === "text") return segment.text;
    if (segment.kind === "variable") return `$${segment.name}`;
    const query = withSources(splitQuery(segment.query, names), names, rename);
    return `@${rename(segment.source)}{${query}}`;
  }).join("");
}
