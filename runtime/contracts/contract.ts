import { sha256 } from "../base/hash.ts";
import { canonicalJson, compareText, mapValues, sortKeys } from "../base/json.ts";
import { canonicalSchemas } from "./canonical.ts";
import type { Schema, SchemaLookup } from "./schema.ts";
import { type Contract, CONTRACT_FORM, type Media, type OperationShape } from "./shape.ts";

export function contractOf(shape: OperationShape, lookup: SchemaLookup): Contract {
  const { shapes, $defs } = canonicalShapes([shape], lookup);
  return { form: CONTRACT_FORM, ...shapes[0]!, $defs };
}

/** The same shapes, with all their schemas in one canonical graph. */
export function canonicalShapes(shapes: OperationShape[], lookup: SchemaLookup) {
  const roots: Schema[] = [];
  for (const shape of shapes) mapSchemas(shape, (schema) => roots[roots.push(schema) - 1]!);
  const { schemas, $defs } = canonicalSchemas(roots, lookup);
  let next = 0;
  return { shapes: shapes.map((shape) => mapSchemas(shape, () => schemas[next++]!)), $defs };
}

export async function fingerprintOf(contract: Contract): Promise<string> {
  return `sha256:${await sha256(canonicalJson(contract))}`;
}

/** Copies the structure alone, visiting its schemas in an order that the spec's layout cannot change. */
export function mapSchemas(
  shape: OperationShape,
  change: (schema: Schema) => Schema,
): OperationShape {
  const mapContent = (content: Record<string, Media>) =>
    mapValues(sortKeys(content), (media) => ({ ...media, schema: change(media.schema) }));
  return {
    method: shape.method,
    path: shape.path,
    parameters: shape.parameters
      .toSorted((a, b) => compareText(`${a.in} ${a.name}`, `${b.in} ${b.name}`))
      .map((parameter) => ({ ...parameter, schema: change(parameter.schema) })),
    body: shape.body && { ...shape.body, content: mapContent(shape.body.content) },
    responses: mapValues(sortKeys(shape.responses), mapContent),
  };
}
