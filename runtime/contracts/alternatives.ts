/** Lines up the alternatives of two unions. Any pairing is sound, and a good one reads better. */
import { canonicalJson, type Json, own } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { allowedTypes, enumMembers } from "./keyword_rules.ts";
import { listed, propertiesOf, requiredOf, type Schema, typesOf } from "./schema.ts";
import type { SchemaGraph } from "./side_by_side.ts";

export const UNIONS = ["anyOf", "oneOf"];

interface Pairing {
  /** The alternatives that are in both unions, but changed. */
  pairs: { old: Schema; now: Schema }[];
  removed: Schema[];
  added: Schema[];
}

/** A cache, since in a large API most operations reach the same unions. */
const pairings = new WeakMap<Schema[], WeakMap<Schema[], Pairing>>();

export function pairAlternatives(before: Schema[], after: Schema[], graph: SchemaGraph): Pairing {
  const byAfter = pairings.getOrInsert(before, new WeakMap());
  return byAfter.getOrInsertComputed(after, () => pairUp(before, after, graph));
}

function pairUp(before: Schema[], after: Schema[], graph: SchemaGraph): Pairing {
  const added = [...after];
  const removed = before.filter((old) => {
    const twin = added.findIndex((now) => graph.areSame(old, now));
    if (twin >= 0) added.splice(twin, 1);
    return twin < 0;
  });
  const candidates = removed
    .flatMap((old) => added.map((now) => ({ old, now, score: likeness(old, now, graph) })))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const pairs: Pairing["pairs"] = [];
  for (const { old, now } of candidates) {
    if (!removed.includes(old) || !added.includes(now)) continue;
    removed.splice(removed.indexOf(old), 1);
    added.splice(added.indexOf(now), 1);
    pairs.push({ old, now });
  }
  return { pairs, removed, added };
}

/** How alike two schemas are: 0 if no value fits both, else from 1 to 2 by their shared traits. */
function likeness(a: Schema, b: Schema, graph: SchemaGraph): number {
  const [old, now] = [graph.resolve(a), graph.resolve(b)];
  if (excludeEachOther(old, now, graph)) return 0;
  const traitsOf = (schema: Schema) =>
    new Set([
      ...Object.keys(propertiesOf(schema)),
      ...Object.entries({ ...schema, ...propertiesOf(schema) }).map((one) => canonicalJson(one)),
    ]);
  const [ours, theirs] = [traitsOf(old), traitsOf(now)];
  return 1 + ours.intersection(theirs).size / (ours.union(theirs).size || 1);
}

/** Whether no value can fit two alternatives of a `oneOf`, which would make it fit none. */
export function isUnambiguous(union: Schema, graph: SchemaGraph): boolean {
  const all = listed(union, "oneOf").map((one) => graph.resolve(one));
  return all.every((a, at) => all.slice(at + 1).every((b) => excludeEachOther(a, b, graph)));
}

function excludeEachOther(a: Schema, b: Schema, graph: SchemaGraph): boolean {
  if (shareNoValue(a, b)) return true;
  const field = (schema: Schema, key: string) =>
    graph.resolve(own(propertiesOf(schema), key) ?? {});
  return requiredOf(a).some((key) =>
    requiredOf(b).includes(key) && field(a, key).enum && field(b, key).enum &&
    shareNoValue(field(a, key), field(b, key))
  );
}

function shareNoValue(a: Schema, b: Schema): boolean {
  if (allowedTypes(a).isDisjointFrom(allowedTypes(b))) return true;
  if (!a.enum || !b.enum) return false;
  return enumMembers(a.enum as Json[]).isDisjointFrom(enumMembers(b.enum as Json[]));
}

/** Writes `schema` as the kind of union that `other` is, if that is all that `other` is. */
export function asUnionLike(schema: Schema, other: Schema): Schema {
  const [keyword, ...more] = Object.keys(other).filter((key) => !isAboutTheField(key));
  const isBareUnion = keyword !== undefined && UNIONS.includes(keyword) && more.length === 0;
  if (!isBareUnion || UNIONS.some((key) => key in schema)) return schema;
  const entries = Object.entries(schema);
  const outer = entries.filter(([key]) => isAboutTheField(key));
  // A copy only where one is needed: a walk ends on a cycle by meeting the same object again.
  const inner = outer.length === 0
    ? schema
    : Object.fromEntries(entries.filter(([key]) => !isAboutTheField(key)));
  const types = typesOf(inner);
  const members = types.length < 2
    ? [inner]
    : types.map((type) => type === "null" && !inner.enum ? { type } : { ...inner, type });
  return { ...Object.fromEntries(outer), [keyword]: members };
}

function isAboutTheField(keyword: string): boolean {
  return ["default", "readOnly", "writeOnly"].includes(keyword);
}

/** A short description of an alternative, such as `{id, name}`, since a contract keeps no names. */
export function sketchOf(schema: Schema): string {
  const fields = Object.keys(propertiesOf(schema));
  if (fields.length > 0) return `{${clip(fields.join(", "), 60)}}`;
  if (schema.enum) return clip(canonicalJson(schema.enum), 60);
  return typesOf(schema).join(" or ") || "of any type";
}
