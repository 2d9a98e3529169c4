/**
 * The fields below a schema's root, each shaped like an operation. An operation's contract has only
 * its default selection, and a caller can select any of these.
 */
import {
  getNamedType,
  type GraphQLSchema,
  isInterfaceType,
  isLeafType,
  isObjectType,
  isUnionType,
} from "graphql";
import type { Schema } from "../../contracts/schema.ts";
import type { OperationShape } from "../../contracts/shape.ts";
import type { SpecDocument } from "../source.ts";
import type { GraphqlField, SelectionSet } from "./default_selection.ts";
import { invalidSchema, readSchema } from "./schema.ts";
import { Shapes } from "./shapes.ts";

export interface InnerFields {
  /** Named as `Type.field`. */
  fields: (OperationShape & { name: string })[];
  schemas: Map<string, Schema>;
}

export async function innerFields(spec: SpecDocument): Promise<InnerFields> {
  const schema = await readSchema(spec);
  const shapes = new Shapes();
  try {
    const fields = innerTypes(schema).flatMap((type) =>
      Object.values(type.getFields())
        .map((field) => ({ name: `${type.name}.${field.name}`, ...shapeOf(field, shapes) }))
    );
    return { fields, schemas: shapes.shared() };
  } catch (error) {
    throw invalidSchema(spec, error);
  }
}

function innerTypes(schema: GraphQLSchema) {
  const roots = [schema.getQueryType(), schema.getMutationType()].map((type) => type?.name);
  return Object.values(schema.getTypeMap())
    .filter((type) => isObjectType(type) || isInterfaceType(type))
    .filter(({ name }) => !name.startsWith("__") && !roots.includes(name));
}

function shapeOf(field: GraphqlField, shapes: Shapes): OperationShape {
  const output = shapes.output({ type: field.type, selection: namesOnly(field) });
  return {
    method: "QUERY",
    path: "",
    parameters: [],
    body: {
      required: true,
      content: { "application/json": { schema: shapes.inputs(field.args) } },
    },
    responses: { 200: { "application/json": { schema: output } } },
  };
}

/** The fields of the type that it leads to are compared under that type's name. */
function namesOnly(field: GraphqlField): SelectionSet | undefined {
  const type = getNamedType(field.type);
  if (isLeafType(type)) return undefined;
  const types = isUnionType(type) ? type.getTypes() : [type];
  return { fields: [], members: types.map(({ name }) => ({ name, fields: [] })) };
}
