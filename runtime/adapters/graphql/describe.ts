/** Reads a GraphQL schema into operations: one for each field of its query and mutation types. */
import { getNamedType, type GraphQLSchema } from "graphql";
import { propertiesOf, requiredOf, type Schema } from "../../contracts/schema.ts";
import { jsonShape } from "../../contracts/shape.ts";
import type { Description, Operation } from "../protocol.ts";
import { firstSentence } from "../schemas/documents.ts";
import { liveSourceOf, type SpecDocument } from "../source.ts";
import { type GraphqlBinding, SELECT } from "./binding.ts";
import { type GraphqlField, groupsMutations, printSelection, select } from "./default_selection.ts";
import { readSchema } from "./schema.ts";
import type { Shapes } from "./shapes.ts";

const SELECT_SCHEMA: Schema = {
  type: "string",
  description: "The fields to return in place of the default, such as: id author { name }",
};

interface RootField {
  name: string;
  kind: GraphqlBinding["kind"];
  field: GraphqlField;
}

export async function describe(spec: SpecDocument): Promise<Description> {
  const read = await readSchema(spec, readOperations);
  const baseUrl = liveSourceOf(spec.location)?.address ?? null;
  return { title: "GraphQL API", version: "", baseUrl, auth: "none", ...read, warnings: [] };
}

/** No field's name has a dot, so the name of a mutation that gives way to a query is always free. */
function readOperations(schema: GraphQLSchema, shapes: Shapes): Operation[] {
  const queries = schema.getQueryType()?.getFields() ?? {};
  const mutations = schema.getMutationType()?.getFields() ?? {};
  const roots = [
    ...Object.values(queries).map((field) => ({ name: field.name, kind: "query" as const, field })),
    ...Object.values(mutations).map((field) => ({
      name: Object.hasOwn(queries, field.name) ? `mutation.${field.name}` : field.name,
      kind: "mutation" as const,
      field,
    })),
  ];
  if (roots.length === 0) throw new Error("it has no Query or Mutation fields");
  return roots.map((root) => readOperation(root, schema, shapes));
}

function readOperation(root: RootField, schema: GraphQLSchema, shapes: Shapes): Operation {
  const { name, kind, field } = root;
  const readOnly = kind === "query";
  const mustSelect = !readOnly && groupsMutations(field);
  const selection = mustSelect
    ? { fields: [] }
    : select(field, { schema, reach: readOnly ? "wrappers" : "payloads" }).selection;
  const binding: GraphqlBinding = {
    kind,
    field: field.name,
    types: Object.fromEntries(field.args.map(({ name, type }) => [name, String(type)])),
    selection: selection ? printSelection(selection) : null,
  };
  const body = withSelect(shapes.inputs(field.args), mustSelect);
  const description = field.description ?? "";
  return {
    name,
    summary: firstSentence(description),
    description,
    tags: [getNamedType(field.type).name],
    deprecated: typeof field.deprecationReason === "string",
    readOnly,
    anonymous: false,
    method: kind.toUpperCase(),
    path: "",
    ...jsonShape(body, shapes.output({ type: field.type, selection })),
    binding,
  };
}

function withSelect(inputs: Schema, isRequired: boolean): Schema {
  return {
    ...inputs,
    properties: { ...propertiesOf(inputs), [SELECT]: SELECT_SCHEMA },
    ...(isRequired ? { required: [...requiredOf(inputs), SELECT] } : {}),
  };
}
