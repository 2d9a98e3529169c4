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
import { jsonShape } from "../../contracts/shape.ts";
import type { SpecDocument } from "../source.ts";
import type { GraphqlField, SelectionSet } from "./default_selection.ts";
import { readSchema } from "./schema.ts";
import type { Shapes } from "./shapes.ts";

export function innerFields(spec: SpecDocument) {
  return readSchema(spec, readFields);
}

function readFields(schema: GraphQLSchema, shapes: Shapes) {
  return innerTypes(schema).flatMap((type) =>
    Object.values(type.getFields()).map((field) => {
      const output = shapes.output({ type: field.type, selection: namesOnly(field) });
      const shape = jsonShape(shapes.inputs(field.args), output);
      return { name: `${type.name}.${field.name}`, method: "QUERY", path: "", ...shape };
    })
  );
}

function innerTypes(schema: GraphQLSchema) {
  const roots = [schema.getQueryType(), schema.getMutationType()].map((type) => type?.name);
  return Object.values(schema.getTypeMap())
    .filter((type) => isObjectType(type) || isInterfaceType(type))
    .filter(({ name }) => !name.startsWith("__") && !roots.includes(name));
}

/** The fields of the type that it leads to are compared under that type's name. */
function namesOnly(field: GraphqlField): SelectionSet | undefined {
  const type = getNamedType(field.type);
  if (isLeafType(type)) return undefined;
  const types = isUnionType(type) ? type.getTypes() : [type];
  return { fields: [], members: types.map(({ name }) => ({ name, fields: [] })) };
}
