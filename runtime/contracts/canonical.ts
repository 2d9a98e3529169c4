/**
 * The canonical form of schemas. They form a graph, often with cycles, and one graph can be written
 * with `$ref` in many ways. So it is reduced to its smallest equivalent, as an automaton would be,
 * and written out in an order that depends on structure alone.
 */
import { RoteError } from "../base/errors.ts";
import { canonicalJson, isObject, type Json, sortKeys } from "../base/json.ts";
import { MAX_LEVELS, TOO_DEEP } from "../base/nesting.ts";
import { hasStructure, merge, partsOf } from "./merge.ts";
import { mapSubschemas, type Schema, type SchemaLookup, UNORDERED } from "./schema.ts";

/** A few schemas that refer to each other through `allOf` can combine in millions of ways. */
const MAX_NODES = 100_000;

interface Node {
  /** The merged schema, with `{ node }` in the place of each subschema. */
  shape: Schema;
  edges: { slot: string; target: number }[];
}

type Graph = { roots: number[]; nodes: Node[] };

/** The same schemas, in order, and the definitions of what they share. */
export function canonicalSchemas(roots: Schema[], lookup: SchemaLookup) {
  const graph = buildGraph(roots, lookup);
  const classes = classify(graph.nodes);
  const uses = countUses(graph, classes);
  const shared = new Map<number, { name: string; node: number }>();

  function reference(node: number): Schema {
    const kind = classes[node]!;
    if (uses.get(kind) === 1 || graph.nodes[node]!.edges.length === 0) return write(node);
    const { name } = shared.getOrInsert(kind, { name: `s${shared.size + 1}`, node });
    return { $ref: `#/$defs/${name}` };
  }

  function write(node: number): Schema {
    const shape = { ...graph.nodes[node]!.shape };
    const classOf = (child: Json) => classes[(child as Schema).node as number]!;
    for (const keyword of UNORDERED) {
      const members = shape[keyword] as Json[] | undefined;
      if (members) shape[keyword] = members.toSorted((a, b) => classOf(a) - classOf(b));
    }
    return mapSubschemas(shape, (child) => reference(child.node as number));
  }

  const schemas = graph.roots.map(reference);
  const $defs: Record<string, Schema> = {};
  for (const { name, node } of shared.values()) $defs[name] = write(node);
  return { schemas, $defs };
}

/** Has one node for each distinct set of parts, so that a cycle of `$ref`s ends. */
function buildGraph(roots: Schema[], lookup: SchemaLookup): Graph {
  const partIds = new Map<Schema, number>();
  const nodeIds = new Map<string, number>();
  const pending: Schema[][] = [];

  function nodeOf(schema: Schema): number {
    const parts = partsOf(schema, lookup).filter(hasStructure);
    const key = parts.map((part) => partIds.getOrInsert(part, partIds.size)).sort().join();
    return nodeIds.getOrInsertComputed(key, () => pending.push(parts) - 1);
  }

  const rootIds = roots.map(nodeOf);
  const nodes: Node[] = [];
  let [level, endOfLevel] = [0, pending.length];
  for (const parts of pending) {
    if (nodes.length === endOfLevel) [level, endOfLevel] = [level + 1, pending.length];
    if (level > MAX_LEVELS) throw refusal(`are ${TOO_DEEP}`);
    if (pending.length > MAX_NODES) throw refusal(`unfold into more than ${MAX_NODES}`);
    const edges: Node["edges"] = [];
    const shape = mapSubschemas(tidy(merge(parts), lookup), (child, keyword, key) => {
      const slot = JSON.stringify([keyword, UNORDERED.includes(keyword) ? null : key]);
      const target = nodeOf(child);
      edges.push({ slot, target });
      return { node: target };
    });
    nodes.push({ shape, edges });
  }
  return { roots: rootIds, nodes };
}

/** Drops what only restates a default, and fixes the order in which subschemas are visited. */
function tidy(merged: Schema, lookup: SchemaLookup): Schema {
  for (const keyword of ["additionalProperties", "items"]) {
    const child = merged[keyword];
    if (isObject(child) && !partsOf(child, lookup).some(hasStructure)) delete merged[keyword];
  }
  for (const keyword of ["patternProperties", "dependentSchemas"]) {
    const children = merged[keyword];
    if (isObject(children)) merged[keyword] = sortKeys(children);
  }
  return merged;
}

/** Numbers the nodes so that two share a number exactly when they unfold to the same tree. */
function classify(nodes: Node[]): number[] {
  const outlines = nodes.map(({ shape }) => canonicalJson(mapSubschemas(shape, () => 0)));
  let { ranks, count } = rank(outlines);
  for (let level = 0; level <= MAX_LEVELS; level++) {
    const next = rank(nodes.map(({ edges }, at) => {
      const targets = edges.map(({ slot, target }) => slot + ranks[target]);
      return `${ranks[at]}:${targets.sort().join()}`;
    }));
    if (next.count === count) return ranks;
    ({ ranks, count } = next);
  }
  throw refusal(`are ${TOO_DEEP}`);
}

function refusal(reason: string): RoteError {
  return new RoteError("invalid_spec", `cannot use the operation: its schemas ${reason}`);
}

function rank(signatures: string[]): { ranks: number[]; count: number } {
  const order = new Map([...new Set(signatures)].sort().map((signature, at) => [signature, at]));
  return { ranks: signatures.map((signature) => order.get(signature)!), count: order.size };
}

function countUses(graph: Graph, classes: number[]): Map<number, number> {
  const oneOfEachClass = new Map(graph.nodes.map((node, at) => [classes[at]!, node]));
  const targets = [...oneOfEachClass.values()].flatMap(({ edges }) => edges.map((e) => e.target));
  const uses = new Map<number, number>();
  for (const node of [...graph.roots, ...targets]) {
    uses.set(classes[node]!, (uses.get(classes[node]!) ?? 0) + 1);
  }
  return uses;
}
