/** Builds a schema from SDL or from the result of an introspection query. */
import {
  buildASTSchema,
  buildClientSchema,
  type DefinitionNode,
  type DocumentNode,
  GraphQLError,
  type GraphQLSchema,
  type IntrospectionQuery,
  isTypeDefinitionNode,
  isTypeExtensionNode,
  parse,
} from "graphql";
import { reasonOf } from "../../base/errors.ts";
import { isObject, type Json, objectAt } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import { invalidSpec, parseDocument, specText } from "../schemas/documents.ts";
import type { SpecDocument } from "../source.ts";
import { Shapes } from "./shapes.ts";

/** Runs `read` on the spec's schema, and adds the shared schemas that its shapes refer to. */
export async function readSchema<T>(
  spec: SpecDocument,
  read: (schema: GraphQLSchema, shapes: Shapes) => T[],
) {
  const text = specText(spec);
  const document = /^\s*\{/.test(text) ? await parseDocument(spec) : undefined;
  try {
    const schema = document === undefined ? fromSdl(text) : fromIntrospection(document);
    const shapes = new Shapes();
    return { operations: read(schema, shapes), schemas: shapes.shared() };
  } catch (error) {
    const place = error instanceof GraphQLError ? error.locations?.[0] : undefined;
    const line = place ? ` (line ${place.line})` : "";
    const reason = clip(oneLine(reasonOf(error)), 200);
    throw invalidSpec(spec.location, `it is not a valid GraphQL schema${line}: ${reason}`);
  }
}

/** Published schemas repeat fields and use directives that they never declare. Neither harms a call. */
function fromSdl(text: string): GraphQLSchema {
  return buildASTSchema(defineExtended(parse(text, { noLocation: true })), { assumeValid: true });
}

/** One service of a federation extends types that it does not define, which would drop their fields. */
function defineExtended(document: DocumentNode): DocumentNode {
  const types = document.definitions.filter(isTypeDefinitionNode);
  const defined = new Set(types.map(({ name }) => name.value));
  const definitions = document.definitions.map((node) => {
    if (!isTypeExtensionNode(node) || defined.has(node.name.value)) return node;
    defined.add(node.name.value);
    return { ...node, kind: node.kind.replace("Extension", "Definition") } as DefinitionNode;
  });
  return { ...document, definitions };
}

function fromIntrospection(document: Json): GraphQLSchema {
  const { data, __schema = objectAt(data).__schema } = objectAt(document);
  if (!isObject(__schema) || !Array.isArray(__schema.types)) {
    throw new Error('it has no "__schema" with a list of "types"');
  }
  return buildClientSchema({ __schema } as unknown as IntrospectionQuery, { assumeValid: true });
}
