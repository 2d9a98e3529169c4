/** Writes the query for a call. Only names from the schema enter its text; values are variables. */
import { reasonOf, RoteError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { AdapterConnection, ValidatedCall } from "../protocol.ts";
import { type GraphqlBinding, SELECT } from "./binding.ts";
import { post } from "./post.ts";

export async function buildRequest(call: ValidatedCall, connection: AdapterConnection) {
  const binding = call.binding as GraphqlBinding;
  const { [SELECT]: given, ...variables } = call.body!.value as JsonObject;
  const subject = `${connection.adapter} ${call.operation}`;
  const selection = typeof given === "string"
    ? await checkSelection(given, binding, subject)
    : binding.selection;
  const query = writeQuery({ ...binding, selection }, Object.keys(variables));
  const { baseUrl: address, readOnly } = call;
  return post({ address, query, variables, field: binding.field, readOnly }, connection);
}

/** An argument that is not given is not mentioned, so the server applies its own default. */
export function writeQuery({ kind, field, types, selection }: GraphqlBinding, given: string[]) {
  const list = (write: (name: string) => string) =>
    given.length > 0 ? `(${given.map(write).join(", ")})` : "";
  const declared = list((name) => `$${name}: ${types[name]}`);
  const passed = list((name) => `${name}: $${name}`);
  return `${kind}${declared} { ${field}${passed}${selection ? ` ${selection}` : ""} }`;
}

async function checkSelection(text: string, { selection }: GraphqlBinding, subject: string) {
  const refuse = (reason: string, hint: string) =>
    new RoteError("invalid_arguments", `cannot call ${subject}: "${SELECT}" ${reason}`, { hint });
  if (selection === null) {
    throw refuse("does not apply, since the result has no fields", `leave ${SELECT} out`);
  }
  const { readSelection } = await import("./given_selection.ts");
  try {
    return readSelection(text);
  } catch (error) {
    const hint = `for instance {"${SELECT}": "id author { name }"}`;
    throw refuse(`must be one selection set: ${reasonOf(error)}`, hint);
  }
}
