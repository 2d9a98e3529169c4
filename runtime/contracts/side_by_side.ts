/**
 * Brings two versions of some operations into one canonical graph. There, two schemas mean the same
 * exactly when they read the same, however deep or cyclic they are, so a diff visits only what changed.
 */
import { canonicalJson } from "../base/json.ts";
import { canonicalShapes, mapSchemas } from "./contract.ts";
import { dereference, mapSubschemas, type Schema, type SchemaLookup } from "./schema.ts";
import type { OperationShape } from "./shape.ts";

export interface ContractVersion {
  shapes: OperationShape[];
  lookup: SchemaLookup;
}

export interface SchemaGraph {
  resolve(schema: Schema): Schema;
  areSame(a: Schema, b: Schema): boolean;
}

export function sideBySide(old: ContractVersion, now: ContractVersion) {
  const marked = [old, now].flatMap(({ shapes }, side) =>
    shapes.map((shape) => mapSchemas(shape, (schema) => markSide(schema, side)))
  );
  const { shapes, $defs } = canonicalShapes(marked, lookupOf([old, now]));
  const texts = new WeakMap<Schema, string>();
  const textOf = (schema: Schema) => texts.getOrInsertComputed(schema, canonicalJson);
  const graph: SchemaGraph = {
    resolve: (schema) => dereference(schema, $defs),
    areSame: (a, b) => textOf(a) === textOf(b),
  };
  const count = old.shapes.length;
  return { before: shapes.slice(0, count), after: shapes.slice(count), graph };
}

/** Both versions use the same keys for different things, so each reference gets its side's digit. */
function markSide(schema: Schema, side: number): Schema {
  const marked = mapSubschemas(schema, (child) => markSide(child, side));
  return typeof schema.$ref === "string" ? { ...marked, $ref: `${side}${schema.$ref}` } : marked;
}

function lookupOf(versions: ContractVersion[]): SchemaLookup {
  const found = new Map<string, Schema>();
  const marked = (key: string) => markSide(versions[+key[0]!]!.lookup(key.slice(1)), +key[0]!);
  return (key) => found.getOrInsertComputed(key, marked);
}
