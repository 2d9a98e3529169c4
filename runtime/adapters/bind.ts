/** Sorts a flat object of arguments into parameters and a body, and checks them. */
import { RoteError } from "../base/errors.ts";
import { isObject, type Json, type JsonObject, own } from "../base/json.ts";
import type { SchemaFault } from "../base/schema.ts";
import { shellQuote } from "../base/text.ts";
import { WHOLE_BODY } from "./argument_names.ts";
import { type Auth, isFilledBy } from "./auth.ts";
import { coerce } from "./coerce.ts";
import { isFileObject } from "./http/files.ts";
import type { PreparedOperation } from "./prepare.ts";
import type { ValidatedCall } from "./protocol.ts";
import { MISSING, runValidator } from "./validate.ts";

const FAULTS_SHOWN = 5;

export async function bindArguments(
  prepared: PreparedOperation,
  given: JsonObject,
  { adapter, auth }: { adapter: string; auth: Auth | undefined },
): Promise<Pick<ValidatedCall, "parameters" | "body">> {
  const operation = isUpload(prepared, given) ? { ...prepared, ...prepared.upload } : prepared;
  const { name } = operation;
  const refuse = (reason: string) =>
    new RoteError("invalid_arguments", `cannot call ${adapter} ${name}: ${reason}`, {
      hint: `rote ${adapter}_probe ${shellQuote(name)} shows the arguments`,
    });
  const { request, unknown, mixed } = sort(operation, given);
  if (unknown !== undefined) {
    const { didYouMean } = await import("../base/nearest.ts");
    const keys = operation.arguments.map(({ key }) => key);
    throw refuse(`it has no argument "${unknown}"${didYouMean(unknown, keys)}`);
  }
  if (mixed !== undefined) {
    throw refuse(`"${mixed}" is a field of the body, which ${WHOLE_BODY} already gives as a whole`);
  }
  const values = coerce(request, operation.schema) as JsonObject;
  const filled = operation.arguments.find((argument) => isFilledBy(auth, argument));
  const faults = runValidator(operation.validator, values)
    .filter(({ path, problem }) => problem !== MISSING || path.join() !== filled?.key);
  if (faults.length > 0) {
    const whole = Object.hasOwn(given, WHOLE_BODY);
    const sentences = [...new Set(faults.map((fault) => describe(fault, operation, whole)))];
    throw refuse(sentences.slice(0, FAULTS_SHOWN).join("; "));
  }
  const body = own(values, WHOLE_BODY);
  return {
    parameters: operation.arguments.flatMap((argument) => {
      const value = own(values, argument.key);
      const parameter = operation.parameters
        .find((one) => one.in === argument.in && one.name === argument.name);
      return parameter && value !== undefined && argument !== filled ? [{ parameter, value }] : [];
    }),
    body: body === undefined ? undefined : { ...operation.body!, value: body },
  };
}

function isUpload({ upload, arguments: preferred }: PreparedOperation, given: JsonObject): boolean {
  if (!upload) return false;
  const whole = own(given, WHOLE_BODY);
  return upload.arguments.some(({ key, name, in: place }) => {
    const value = isObject(whole) ? own(whole, name) : own(given, key);
    if (place !== "body" || value === undefined || !upload.body!.files.includes(name)) return false;
    return preferred.some((one) => one.key === key && one.uploadOnly) ||
      (Array.isArray(value) ? value : [value]).some(isFileObject);
  });
}

function sort(operation: PreparedOperation, given: JsonObject) {
  const request: [string, Json][] = [];
  const fields: [string, Json][] = [];
  let unknown: string | undefined;
  for (const [key, value] of Object.entries(given)) {
    const argument = operation.arguments.find((one) => one.key === key);
    const isWhole = key === WHOLE_BODY && operation.body !== undefined;
    if (isWhole || (argument && argument.in !== "body")) request.push([key, value]);
    else if (argument || operation.openBody) fields.push([argument?.name ?? key, value]);
    else unknown ??= key;
  }
  const hasWhole = Object.hasOwn(given, WHOLE_BODY);
  const takesFields = operation.openBody ||
    operation.arguments.every(({ key }) => key !== WHOLE_BODY);
  if (!hasWhole && (fields.length > 0 || (operation.body?.required && takesFields))) {
    request.push([WHOLE_BODY, Object.fromEntries(fields)]);
  }
  const mixed = hasWhole ? fields[0]?.[0] : undefined;
  return { request: Object.fromEntries(request), unknown, mixed };
}

/** Names a value as its caller would have typed it. */
function describe({ path, problem }: SchemaFault, operation: PreparedOperation, whole: boolean) {
  const [first, field, ...rest] = path;
  if (first !== WHOLE_BODY || whole) return `"${path.join(".")}" ${problem}`;
  if (field === undefined) {
    return problem === MISSING ? `"${first}" ${problem}` : `the body ${problem}`;
  }
  const argument = operation.arguments.find((one) => one.in === "body" && one.name === field);
  return `"${[argument?.key ?? field, ...rest].join(".")}" ${problem}`;
}
