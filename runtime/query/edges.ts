/** Finds and renames what references point to, without evaluating them. */
import { type Json, mapScalars } from "../base/json.ts";
import { type Names, parseTemplate, type Segment, splitQuery } from "./references.ts";
import { variablesIn } from "./syntax.ts";

export interface Edges {
  /** The variables that stand in strings. */
  variables: Set<string>;
  /** The variables that queries mention, some of which the query may bind itself. */
  queryVariables: Set<string>;
  sources: Set<string>;
}

/** What the strings of a value refer to, at any depth. */
export function edgesOf(value: Json, names: Names): Edges {
  const edges: Edges = { variables: new Set(), queryVariables: new Set(), sources: new Set() };
  function visit(segment: Segment): void {
    if (segment.kind === "variable") edges.variables.add(segment.name);
    if (segment.kind !== "selection") return;
    edges.sources.add(segment.source);
    for (const name of variablesIn(segment.query)) {
      if (names.hasVariable(name)) edges.queryVariables.add(name);
    }
    splitQuery(segment.query, names).forEach(visit);
  }
  mapScalars(value, (scalar) => {
    if (typeof scalar === "string") parseTemplate(scalar, names).forEach(visit);
    return scalar;
  });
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
