/** Works out, once, everything that calling an operation needs. */
import { canonicalJson } from "../base/json.ts";
import { canonicalSchemas } from "../contracts/canonical.ts";
import { contractOf, fingerprintOf } from "../contracts/contract.ts";
import type { Schema, SchemaLookup } from "../contracts/schema.ts";
import { type Argument, type ArgumentList, listArguments } from "./arguments.ts";
import { WHOLE_BODY } from "./argument_names.ts";
import { type BodyPlan, chooseMedia, forUploads, planBody } from "./body_plan.ts";
import type { Operation } from "./protocol.ts";
import { compileValidator } from "./validator.ts";

/** What a caller may give, and how it is checked and written. */
interface OperationInput extends ArgumentList {
  body?: BodyPlan & { required: boolean };
  /** Describes `{ ...parameters by key, __requestBody__ }`. */
  schema: Schema;
  /** The source of the validator for that schema. */
  validator: string;
}

export interface PreparedOperation
  extends OperationInput, Omit<Operation, "body" | "responses" | "description" | "tags"> {
  fingerprint: string;
  accepts: string[];
  /** Takes over when a call gives a file that the preferred media type cannot carry. */
  upload?: OperationInput;
}

/** Reads all that it needs from `lookup` before it first waits, so one snapshot serves it. */
export async function prepareOperation(
  operation: Operation,
  lookup: SchemaLookup,
): Promise<{ operation: PreparedOperation; contract: string }> {
  const { body: _body, responses, description: _description, tags: _tags, ...rest } = operation;
  const contract = contractOf(operation, lookup);
  const upload = forUploads(operation, lookup);
  const successes = Object.entries(responses).filter(([status]) => status.startsWith("2"));
  return {
    contract: canonicalJson(contract),
    operation: {
      ...rest,
      ...inputOf(operation, lookup),
      upload: upload && inputOf(upload.operation, lookup),
      accepts: [...new Set(successes.flatMap(([, content]) => Object.keys(content)))],
      fingerprint: await fingerprintOf(contract),
    },
  };
}

function inputOf(operation: Operation, lookup: SchemaLookup): OperationInput {
  const list = listArguments(operation, lookup);
  const plan = planBody(operation, lookup);
  const body = plan && { ...plan, required: operation.body!.required };
  const schema = requestSchema(operation, list, lookup);
  const takesFiles = Boolean(plan?.files.length || plan?.maybeFiles?.length);
  return { ...list, body, schema, validator: compileValidator(schema, takesFiles) };
}

function requestSchema(operation: Operation, list: ArgumentList, lookup: SchemaLookup): Schema {
  const media = chooseMedia(operation, lookup);
  const parameters = list.arguments.filter((argument) => argument.in !== "body");
  const schemaOf = ({ in: place, name }: Argument) =>
    operation.parameters.find((one) => one.in === place && one.name === name)!.schema;
  const properties = Object.fromEntries(parameters.map((one) => [one.key, schemaOf(one)]));
  if (media) properties[WHOLE_BODY] = media.schema;
  const required = parameters.filter((argument) => argument.required).map(({ key }) => key);
  if (media && operation.body!.required) required.push(WHOLE_BODY);
  const { schemas, $defs } = canonicalSchemas([{ properties, required }], lookup);
  return { ...schemas[0], $defs };
}
