/** Turns a request's schema into the source of a validator, so that later calls need not load Ajv. */
import { _, Ajv2020 } from "ajv/dist/2020.js";
import standalone from "ajv/dist/standalone/index.js";
import { orUndefined } from "../base/errors.ts";
import { type Json, mapValues, stringifyJson } from "../base/json.ts";
import {
  branchesOf,
  demandedOf,
  dereference,
  listed,
  mapSubschemas,
  propertiesOf,
  type Schema,
} from "../contracts/schema.ts";

/** Ajv's options for schemas that others wrote. */
export const LENIENT = {
  strict: false,
  validateFormats: false,
  validateSchema: false,
  meta: false,
  logger: false,
} as const;

export function compileValidator({ $defs, ...root }: Schema, takesFiles: boolean): string {
  const definitions = $defs as Record<string, Schema>;
  const code = { source: true, optimize: false };
  const ajv = new Ajv2020({
    ...LENIENT,
    allErrors: true,
    ownProperties: true,
    inlineRefs: false,
    code,
  });
  // Alternatives that share a definition can visit it exponentially often, so `runValidator` counts.
  ajv.addKeyword({ keyword: "counted", code: ({ gen }) => void gen.code(_`countVisit();`) });
  const lenient = (schema: Schema) => forRequests(schema, definitions, takesFiles);
  const counted = mapValues(definitions, (one) => ({ ...lenient(one), counted: true }));
  const schema = { ...lenient(root), $defs: counted };
  return standalone.default(ajv, ajv.compile(rounded(schema)));
}

/** Ajv computes with doubles, so it gets a copy in which long numbers are rounded. */
export function rounded(value: Json): object {
  return JSON.parse(stringifyJson(value));
}

/** Drops the rules that real specs get wrong, where enforcing them would refuse a valid call. */
function forRequests(schema: Schema, definitions: Record<string, Schema>, takesFiles: boolean) {
  // The schema of a read-only field describes the answer. Some APIs take it in another form.
  if (schema.readOnly) return {};
  if (takesFiles && schema.format === "binary") return {};
  const inner = (child: Schema): Schema => forRequests(child, definitions, takesFiles);
  const { oneOf, ...lenient } = mapSubschemas(schema, inner);
  // The alternatives of a published oneOf often overlap.
  if (oneOf) lenient.allOf = [...listed(lenient, "allOf"), { anyOf: oneOf }];
  // It depends on the allOf layout, which is gone by now.
  delete lenient.unevaluatedProperties;
  delete lenient.discriminator;
  const properties = propertiesOf(schema);
  // Beside alternatives it would forbid their fields, which its authors never mean.
  if (branchesOf(schema).some((branch) => dereference(branch, definitions).properties)) {
    delete lenient.additionalProperties;
  }
  lenient.required = demandedOf(lenient)
    .filter((name) => !dereference(properties[name] ?? {}, definitions).readOnly);
  for (const keyword of ["required", "enum", "type"]) {
    const list = lenient[keyword];
    if (Array.isArray(list) && list.length === 0) delete lenient[keyword];
  }
  // Doubles make 0.07 no multiple of 0.01.
  if (!Number.isInteger(lenient.multipleOf)) delete lenient.multipleOf;
  if (!isPattern(lenient.pattern ?? "")) delete lenient.pattern;
  if (!Object.keys(lenient.patternProperties ?? {}).every(isPattern)) {
    delete lenient.patternProperties;
    delete lenient.additionalProperties;
  }
  return lenient;
}

function isPattern(source: unknown): boolean {
  return orUndefined(() => new RegExp(source as string, "u")) !== undefined;
}
