/** The flat list of arguments that an operation takes: its parameters and the fields of its body. */
import type { Json } from "../base/json.ts";
import { claimName, clip, oneLine } from "../base/text.ts";
import { alternativesOf, merge, partsOf } from "../contracts/merge.ts";
import {
  branchesOf,
  demandedOf,
  listed,
  propertiesOf,
  requiredOf,
  type Schema,
  type SchemaLookup,
  typesOf,
} from "../contracts/schema.ts";
import type { ParameterPlace } from "../contracts/shape.ts";
import { WHOLE_BODY } from "./argument_names.ts";
import { chooseMedia, forUploads } from "./body_plan.ts";
import type { Operation } from "./protocol.ts";

export interface Argument {
  /** What the caller types: the name, or `place.name` where an earlier argument has that name. */
  key: string;
  in: ParameterPlace | "body";
  name: string;
  required: boolean;
  /** JSON Schema type names; none means any. */
  types: string[];
  description: string;
  choices?: Json[];
  /** A file that only the multipart form of the body has. */
  uploadOnly?: true;
  /** In a probe: it takes a file, as `{"path": …}`. */
  file?: true;
}

export interface ArgumentList {
  arguments: Argument[];
  /** Whether the body takes fields that its schema does not name. */
  openBody: boolean;
}

const UPLOAD: Schema = { type: "string", description: "A file" };
const PLACES = ["path", "query", "header", "cookie"];

export function listArguments(operation: Operation, lookup: SchemaLookup): ArgumentList {
  const taken = new Set<string>();
  const argument = (place: Argument["in"], name: string, required: boolean, schema: Schema) => ({
    key: claimName(taken.has(name) ? `${place}.${name}` : name, taken),
    in: place,
    name,
    required,
    ...summarize(schema, lookup),
  });
  const list: Argument[] = operation.parameters
    .toSorted((a, b) => PLACES.indexOf(a.in) - PLACES.indexOf(b.in))
    .map((one) => argument(one.in, one.name, one.required, one.schema));

  const { body } = operation;
  const schema = chooseMedia(operation, lookup)?.schema;
  if (!body || !schema) return { arguments: list, openBody: false };
  const forms = alternativesOf(schema, lookup);
  const fields = new Map(forms.toReversed().flatMap((form) => Object.entries(propertiesOf(form))));
  if (fields.size > 0) {
    const upload = forUploads(operation, lookup);
    for (const name of upload?.files ?? []) if (!fields.has(name)) fields.set(name, UPLOAD);
    for (const name of demandedOf(forms[0]!)) if (!fields.has(name)) fields.set(name, {});
  }
  for (const [name, field] of fields) {
    const required = requiredOf(forms[0]!).includes(name) &&
      !merge(partsOf(field, lookup)).readOnly;
    const one = argument("body", name, required, field);
    list.push(field === UPLOAD ? { ...one, uploadOnly: true } : one);
  }
  if (fields.size === 0) list.push(argument("body", WHOLE_BODY, body.required, schema));
  const { types } = summarize(schema, lookup);
  const openBody = fields.size === 0
    ? types.length === 0 || types.includes("object")
    : forms.some((form) => form.additionalProperties || form.patternProperties);
  return { arguments: list, openBody };
}

function summarize(schema: Schema, lookup: SchemaLookup) {
  const [merged, ...branches] = alternativesOf(schema, lookup) as [Schema, ...Schema[]];
  const leaves = merged.type || branches.length === 0
    ? [merged]
    : branches.filter((form) =>
      form.type || branchesOf(form).length + listed(form, "allOf").length === 0
    );
  const typed = leaves.every((form) => form.type);
  const prose = partsOf(schema, lookup).find((part) => part.description)?.description ?? "";
  return {
    types: typed ? [...new Set(leaves.flatMap(typesOf))] : [],
    description: clip(oneLine(prose as string), 200),
    ...(merged.enum ? { choices: merged.enum as Json[] } : {}),
  };
}
