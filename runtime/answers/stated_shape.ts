/** The shape that an operation's contract gives to its successful answers. */
import { isObject, type JsonType, own } from "../base/json.ts";
import {
  branchesOf,
  dereference,
  listed,
  propertiesOf,
  requiredOf,
  type Schema,
  typesOf,
} from "../contracts/schema.ts";
import type { Contract } from "../contracts/shape.ts";
import { listShape, type Shape } from "./shape.ts";

const JSON_MEDIA = /json|^\*\/\*$/;
/** Past this many alternatives within alternatives, a schema says nothing that could be relied on. */
const DEEPEST = 8;

/** Undefined if the contract does not describe them. With `allPages`, that of a page's list. */
export function statedShape(contract: Contract, allPages?: { items?: string }): Shape | undefined {
  const responses = Object.entries(contract.responses);
  const successes = responses.filter(([status]) => /^(2|exit)/.test(status));
  const schemas = successes.flatMap(([status, content]): Schema[] =>
    status === "204"
      ? [{ type: "null" }]
      : Object.entries(content).flatMap(([type, { schema }]) =>
        JSON_MEDIA.test(type) ? [schema] : []
      )
  );
  if (schemas.every(({ type }) => type === "null")) {
    const isDocument = !allPages &&
      successes.some(([, content]) => Object.keys(content).length > 0);
    return isDocument ? { ...listShape(undefined), types: [], isDocument } : undefined;
  }
  const shape = new StatedShape(schemas, contract.$defs);
  return allPages ? listShape(shape.listWithin(allPages.items)?.members()) : shape;
}

class StatedShape implements Shape {
  readonly types: JsonType[];
  readonly requiresAny: boolean;
  readonly isMap: boolean;
  readonly size: number;
  readonly #definitions: Record<string, Schema>;
  readonly #alternatives: Schema[];
  readonly #objects: Schema[];
  readonly #names: string[];
  readonly #fields = new Map<string, StatedShape | undefined>();

  /** A value fits any one of the schemas. */
  constructor(schemas: Schema[], definitions: Record<string, Schema>) {
    this.#definitions = definitions;
    this.#alternatives = [...new Set(schemas.flatMap((one) => this.#alternativesOf(one, 0)))];
    const types = this.#alternatives.map(jsonTypesOf);
    this.types = types.some((named) => named.length === 0) ? [] : [...new Set(types.flat())];
    this.#objects = this.#alternatives.filter((_, at) =>
      types[at]!.length === 0 || types[at]!.includes("object")
    );
    this.requiresAny = this.#objects.some((one) => requiredOf(one).length > 0);
    this.#names = [...new Set(this.#objects.flatMap((one) => Object.keys(propertiesOf(one))))];
    this.size = this.#names.length;
    this.isMap = this.size === 0 && this.#objects.some((one) => isObject(one.additionalProperties));
  }

  field(name: string): StatedShape | undefined {
    return this.#fields.getOrInsertComputed(name, () => {
      const schemas = this.#objects.map((one) => own(propertiesOf(one), name)).filter(isObject);
      return this.#shapeOf(schemas.length === 0 && this.requires(name) ? [{}] : schemas);
    });
  }

  requires(name: string): boolean {
    return this.#objects.length > 0 &&
      this.#objects.every((one) =>
        requiredOf(one).includes(name) && !own(propertiesOf(one), name)?.writeOnly
      );
  }

  members(): StatedShape | undefined {
    return this.#shapeOf(
      this.#alternatives.map((one) => this.isMap ? one.additionalProperties : one.items)
        .filter(isObject),
    );
  }

  /** The page itself if it is a list, else the field that a plain path names, else its only list. */
  listWithin(path = ""): StatedShape | undefined {
    if (/^(\.\w+)+$/.test(path)) {
      return path.split(".").slice(1)
        .reduce((shape: StatedShape | undefined, name) => shape?.field(name), this);
    }
    if (path !== "") return undefined;
    if (this.types.includes("array")) return this;
    const lists = this.#names.map((name) => this.field(name)!)
      .filter(({ types }) => types.includes("array"));
    return lists.length === 1 ? lists[0] : undefined;
  }

  #shapeOf(schemas: Schema[]): StatedShape | undefined {
    return schemas.length > 0 ? new StatedShape(schemas, this.#definitions) : undefined;
  }

  /** Schemas with no reference, `allOf` or alternatives at their top. */
  #alternativesOf(given: Schema, depth: number): Schema[] {
    const schema = dereference(given, this.#definitions);
    if (depth > DEEPEST || !isObject(schema)) return [{}];
    const within = (one: Schema) => this.#alternativesOf(one, depth + 1);
    const choices = [branchesOf(schema).flatMap(within), ...listed(schema, "allOf").map(within)]
      .filter((choice) => choice.length > 0);
    const all = choices.reduce(
      (sofar, choice) => sofar.flatMap((a) => choice.map((b) => both(a, b))),
      [schema],
    );
    return given.nullable || schema.nullable ? [...all, { type: "null" }] : all;
  }
}

function both(a: Schema, b: Schema): Schema {
  const properties = { ...propertiesOf(a), ...propertiesOf(b) };
  return { ...a, ...b, properties, required: [...requiredOf(a), ...requiredOf(b)] };
}

function jsonTypesOf(schema: Schema): JsonType[] {
  const named = typesOf(schema).map((type) => type === "integer" ? "number" : type as JsonType);
  if (named.length > 0) return named;
  return Object.keys(propertiesOf(schema)).length > 0 ? ["object"] : schema.items ? ["array"] : [];
}
