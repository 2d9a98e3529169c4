/** Translates GraphQL types into schemas: of a field's arguments, and of what is selected of it. */
import {
  getNamedType,
  type GraphQLArgument,
  type GraphQLInputField,
  type GraphQLNamedType,
  type GraphQLType,
  isEnumType,
  isInputObjectType,
  isListType,
  isNonNullType,
  isRequiredArgument,
  isScalarType,
} from "graphql";
import { type Json, own } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Schema } from "../../contracts/schema.ts";
import type { SelectedField } from "./default_selection.ts";

const LONGEST_PROSE = 300;

const SCALARS: Record<string, Schema> = {
  String: { type: "string" },
  Int: { type: "integer" },
  Float: { type: "number" },
  Boolean: { type: "boolean" },
  // An integer is coerced to its digits, which a server cannot round as it might a number.
  ID: { type: "string", format: "ID" },
};

type Input = GraphQLArgument | GraphQLInputField;

/** Translates types, and gathers the enums and input objects that they refer to. */
export class Shapes {
  readonly #referred = new Set<GraphQLNamedType>();

  inputs(inputs: readonly Input[]): Schema {
    const required = inputs.filter(isRequired).map(({ name }) => name);
    return {
      type: "object",
      properties: Object.fromEntries(inputs.map((input) => [input.name, this.#input(input)])),
      additionalProperties: false,
      ...(required.length > 0 ? { required } : {}),
    };
  }

  output({ type, selection }: Omit<SelectedField, "name">): Schema {
    if (!selection) return wrap(type, this.#named(getNamedType(type)));
    if (!selection.members) return wrap(type, this.#object(selection.fields));
    const anyOf = selection.members.map(({ name, fields }) =>
      this.#object(fields, { __typename: { enum: [name] } })
    );
    return wrap(type, { anyOf });
  }

  /** Cycles end, since each type is visited once. */
  shared(): Map<string, Schema> {
    const schemas = new Map<string, Schema>();
    for (const type of this.#referred) schemas.set(type.name, this.#definition(type));
    return schemas;
  }

  #input(input: Input): Schema {
    const schema = wrap(input.type, this.#named(getNamedType(input.type)));
    const description = clip(proseOf(input), LONGEST_PROSE);
    return {
      ...schema,
      ...(input.defaultValue === undefined ? {} : { default: input.defaultValue as Json }),
      ...(description ? { description } : {}),
    };
  }

  #object(fields: SelectedField[], more: Record<string, Schema> = {}): Schema {
    const entries = fields.map((field) => [field.alias ?? field.name, this.output(field)]);
    return { type: "object", properties: { ...Object.fromEntries(entries), ...more } };
  }

  #named(type: GraphQLNamedType): Schema {
    if (isScalarType(type)) return own(SCALARS, type.name) ?? { format: type.name };
    this.#referred.add(type);
    return { $ref: type.name };
  }

  #definition(type: GraphQLNamedType): Schema {
    if (isEnumType(type)) return { type: "string", enum: type.getValues().map(({ name }) => name) };
    if (isInputObjectType(type)) return this.inputs(Object.values(type.getFields()));
    throw new Error(`${type.name} is an output type, and is used for an argument`);
  }
}

/** Puts the lists and the nullability of a type around the schema of the type that it names. */
function wrap(type: GraphQLType, named: Schema): Schema {
  const bare = isNonNullType(type) ? type.ofType : type;
  const schema = isListType(bare) ? { type: "array", items: wrap(bare.ofType, named) } : named;
  if (bare === type) return { ...schema, nullable: true };
  const allowsAny = isScalarType(bare) && !schema.type;
  return allowsAny ? { ...schema, not: { type: "null" } } : schema;
}

function isRequired(input: Input): boolean {
  return isRequiredArgument(input as GraphQLArgument);
}

/** A probe would call an input object only "object", and a custom scalar "any". */
function proseOf({ type, description }: Input): string {
  const named = getNamedType(type);
  if (isInputObjectType(named)) {
    const fields = Object.values(named.getFields())
      .toSorted((a, b) => Number(isRequired(b)) - Number(isRequired(a)));
    return `{${fields.map((field) => `${field.name}: ${field.type}`).join(", ")}}`;
  }
  const isCustom = isScalarType(named) && !own(SCALARS, named.name);
  return [isCustom && `(${named.name})`, description].filter(Boolean).join(" ");
}
