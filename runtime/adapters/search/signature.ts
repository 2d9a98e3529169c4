/** An operation's arguments in one short line: enough to make the usual call. */
import { asText } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { merge, partsOf } from "../../contracts/merge.ts";
import {
  propertiesOf,
  requiredOf,
  type Schema,
  type SchemaLookup,
} from "../../contracts/schema.ts";
import { asJson } from "../../contracts/shape.ts";
import { type Argument, listArguments } from "../arguments.ts";
import { WHOLE_BODY } from "../argument_names.ts";
import { preferredType } from "../media_types.ts";
import type { Operation } from "../protocol.ts";
import { termsOf } from "./terms.ts";

const LONGEST_CHOICES = 40;
/** Of a signature's length, what the fields of its objects may take. */
const SHARE_OF_FIELDS = 0.7;
const ROOM_FOR_COUNT = ", +999 more".length;

interface SignatureOptions {
  operation: Operation;
  lookup: SchemaLookup;
  /** Optional arguments are left out beyond this length. Required ones never are. */
  length: number;
  /** The terms of the query. Optional arguments that it names are the last to be left out. */
  wanted: Set<string>;
}

type Part = Pick<Argument, "key" | "required"> & { type: string };

export function signatureOf(all: Argument[], options: SignatureOptions): string {
  const inBody = all.filter((argument) => argument.in === "body");
  const isNeeded = (one: Argument) => one.required || (inBody.length === 1 && one === inBody[0]);
  const nested = all.filter((one) => isNeeded(one) && hasFields(one));
  const length = SHARE_OF_FIELDS * options.length / nested.length;
  const parts = all.map((argument) => ({
    ...argument,
    type: (nested.includes(argument) && describeFields(argument, { ...options, length })) ||
      shortType(argument),
  }));
  return line(parts, options);
}

/** The choices of an argument if they fit the length, else its types. */
export function describeType({ types, choices, file }: Argument, length: number): string {
  if (file) return types.includes("array") ? "[{path}]" : "{path}";
  const values = choices?.map((choice) => asText(choice)).join("|");
  return values && values.length <= length ? values : clip(types.join("|") || "any", length);
}

/** The fields of an object as `{a, b?}`, or of a list of objects as `[{a, b?}]`. */
export function describeFields(argument: Argument, options: SignatureOptions): string | undefined {
  const { operation, lookup } = options;
  const schema = hasFields(argument) ? schemaOf(argument, options) : undefined;
  if (!schema) return undefined;
  const items = merge(partsOf(schema, lookup)).items as Schema | undefined;
  // The fields of an object are read just as those of a body are.
  const body = { required: true, content: asJson(items ?? schema) };
  const whole = merge(partsOf(items ?? schema, lookup));
  const isSetByServer = ({ name }: Argument) =>
    !requiredOf(whole).includes(name) &&
    merge(partsOf(propertiesOf(whole)[name] ?? {}, lookup)).readOnly;
  const parts = listArguments({ ...operation, parameters: [], body }, lookup).arguments
    .filter((field) => field.name !== WHOLE_BODY && !isSetByServer(field))
    .map((field) => ({ ...field, type: shortType(field) }));
  if (parts.length === 0) return undefined;
  return items ? `[{${line(parts, options)}}]` : `{${line(parts, options)}}`;
}

/** That null is allowed too is seldom worth its room. */
function shortType(argument: Argument): string {
  const types = argument.types.filter((type, _, all) => type !== "null" || all.length === 1);
  return describeType({ ...argument, types }, LONGEST_CHOICES);
}

function hasFields({ types, file }: Argument): boolean {
  return !file && (types.length === 0 || types.includes("object") || types.includes("array"));
}

function schemaOf(argument: Argument, options: SignatureOptions): Schema | undefined {
  const { operation: { parameters, body }, lookup } = options;
  if (argument.in !== "body") {
    return parameters.find((one) => one.in === argument.in && one.name === argument.name)?.schema;
  }
  const whole = body!.content[preferredType(Object.keys(body!.content))!]!.schema;
  if (argument.name === WHOLE_BODY) return whole;
  return propertiesOf(merge(partsOf(whole, lookup)))[argument.name];
}

function line(parts: Part[], { length, wanted }: SignatureOptions): string {
  const shown = parts.filter(({ required }) => required).map(printPart);
  const optional = parts.filter(({ required }) => !required);
  const whole = [...shown, ...optional.map(printPart)].join(", ");
  if (whole.length <= length) return whole;
  const urgent = optional.filter(({ key, type }) =>
    /^[[{]/.test(type) || termsOf(key).every((term) => wanted.has(term))
  );
  for (const part of new Set([...urgent, ...optional])) {
    if ([...shown, printPart(part)].join(", ").length > length - ROOM_FOR_COUNT) break;
    shown.push(printPart(part));
  }
  const omitted = parts.length - shown.length;
  return [...shown, ...omitted > 0 ? [`+${omitted} more`] : []].join(", ");
}

function printPart({ key, required, type }: Part): string {
  return `${key}${required ? "" : "?"}${type === "string" ? "" : `: ${type}`}`;
}
