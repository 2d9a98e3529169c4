/**
 * Brings two versions of some operations into one canonical graph. There, two schemas mean the same
 * exactly when they read the same, however deep or cyclic they are, so a diff visits only what changed.
 */
import { canonicalJson } from "../base/json.ts";
import { canonicalSchemas } from "./canonical.ts";
import { mapSchemas } from "./contract.ts";
import { dereference, mapSubschemas, type Schema, type SchemaLookup } from "./schema.ts";
import type { OperationShape } from "./shape.ts";

export interface ContractVersion {
  shapes: OperationShape[];
  lookup: SchemaLookup;
}

export class SchemaGraph {
  readonly #definitions: Record<string, Schema>;
  readonly #texts = new WeakMap<Schema, string>();

  constructor(definitions: Record<string, Schema>) {
    this.#definitions = definitions;
  }

  resolve(schema: Schema): Schema {
    return dereference(schema, this.#definitions);
  }

  areSame(a: Schema, b: Schema): boolean {
    return this.#textOf(a) === this.#textOf(b);
  }

  #textOf(schema: Schema): string {
    return this.#texts.getOrInsertComputed(schema, canonicalJson);
  }
}

export function sideBySide(
  before: ContractVersion,
  after: ContractVersion,
): { before: OperationShape[]; after: OperationShape[]; graph: SchemaGraph } {
  const versions = [before, after];
  const roots: Schema[] = [];
  for (const [side, { shapes }] of versions.entries()) {
    const collect = (schema: Schema) => roots[roots.push(markSide(schema, side)) - 1]!;
    for (const shape of shapes) mapSchemas(shape, collect);
  }
  const { schemas, $defs } = canonicalSchemas(roots, lookupOf(versions));
  let next = 0;
  const rewrite = ({ shapes }: ContractVersion) =>
    shapes.map((shape) => mapSchemas(shape, () => schemas[next++]!));
  return { before: rewrite(before), after: rewrite(after), graph: new SchemaGraph($defs) };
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
