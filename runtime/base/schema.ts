/**
 * Checks data from outside against a zod schema, and says in plain words what is wrong with it.
 *
 * Write `import * as z from "zod"`: with `import { z }`, the bundle holds all of zod's locales.
 * The query, probe, call and `play run` paths may import only the types of a file that has a schema.
 */
import * as z from "zod";
import { type ErrorCode, RoteError } from "./errors.ts";
import { isObject, type Json, type JsonObject, stringifyJson, typeOf } from "./json.ts";
import { didYouMean } from "./nearest.ts";
import { clip, listOf } from "./text.ts";

const MAX_FAULTS = 5;

/** For handing zod on as a value. Its whole namespace would put 350 kB of locales in the bundle. */
export const builders = {
  array: z.array,
  boolean: z.boolean,
  discriminatedUnion: z.discriminatedUnion,
  enum: z.enum,
  int: z.int,
  literal: z.literal,
  number: z.number,
  object: z.object,
  record: z.record,
  strictObject: z.strictObject,
  string: z.string,
  union: z.union,
};

export const text = z.string().min(1);
export const nonBlank = z.string().regex(/\S/, "is blank");
/** At most what a timer can wait for, in milliseconds. */
export const count = z.int().min(1).max(2 ** 31 - 1);
export const countOrZero = z.int().min(0).max(2 ** 31 - 1);
/** For a value that becomes text, and that YAML may have read as something else. */
export const scalar = z.union([z.string(), z.number(), z.boolean()]);
export const variableName = z.string().regex(/^[A-Za-z_]\w*$/);
export const anyJson = z.unknown() as z.ZodType<Json, Json>;
export const jsonObject = z.record(z.string(), anyJson);

/** An object that has one of these keys, and no other. */
export function exactlyOneOf<Shape extends z.ZodRawShape>(shape: Shape) {
  type One = { [Key in keyof Shape]: Record<Key, z.input<Shape[Key]>> }[keyof Shape];
  const rule = `must have exactly one of ${listOf(Object.keys(shape), "and")}`;
  const schema: z.ZodType = z.strictObject(shape).partial()
    .refine((value) => Object.keys(value).length === 1, {
      error: rule,
      when: ({ issues }) => issues.length === 0,
    })
    .meta({ minProperties: 1, maxProperties: 1 });
  return schema as z.ZodType<One, One>;
}

export interface SchemaFault {
  /** The keys that lead to the value. */
  path: string[];
  /** The rest of a sentence that starts with the value's name: "must be a string, got 3". */
  problem: string;
}

/**
 * Gives back the value itself if it fits, with its keys in their order and its long numbers whole.
 * A schema's defaults and transforms are therefore not applied.
 *
 * With the prefix "cannot use read", it throws "cannot use read: path is required; it has no key
 * pth; did you mean path?".
 */
export function checked<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  { code, prefix, hint }: { code: ErrorCode; prefix: string; hint?: string },
): z.input<Schema> {
  const faults = schemaFaults(schema, value);
  if (faults.length === 0) return value as z.input<Schema>;
  throw new RoteError(code, `${prefix}: ${describeFaults(faults)}`, { hint });
}

/** Throws a plain error, for a caller that adds which file or answer was at fault. */
export function assertShape<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  root?: string,
): asserts value is z.input<Schema> {
  const faults = schemaFaults(schema, value);
  if (faults.length > 0) throw new Error(describeFaults(faults, root));
}

/** A message that a schema brings, as `nonBlank` does, is the fault's `problem`. */
export function schemaFaults(schema: z.ZodType, value: unknown): SchemaFault[] {
  // Generating code for a schema takes longer than the one check that most commands make.
  const { error } = schema.safeParse(checkable(value), { error: problemOf, jitless: true });
  const faults = (error?.issues ?? []).flatMap((issue) => faultsIn(issue, []));
  // One for each value: 1e30 is past zod's own bound for integers first, and then past the schema's.
  const lastAt = new Map(faults.map((fault) => [stringifyJson(fault.path), fault]));
  return [...lastAt.values()].map(({ path, problem }) => {
    if (!problem.startsWith("must ")) return { path, problem };
    const given = path.reduce((parent, key) => (parent as JsonObject)[key], value);
    return { path, problem: `${problem}, got ${clip(stringifyJson(given), 200)}` };
  });
}

/** `root` names the value as a whole. */
export function describeFaults(faults: SchemaFault[], root = "it"): string {
  return faults.slice(0, MAX_FAULTS)
    .map(({ path, problem }) => `${path.join(".") || root} ${problem}`).join("; ");
}

/** The JSON Schema of what may be given, without the keywords that say nothing. */
export function jsonSchemaOf(schema: z.ZodType): JsonObject {
  const { $schema: _, ...compact } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override({ jsonSchema: node }) {
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      if (stringifyJson(node.propertyNames) === '{"type":"string"}') delete node.propertyNames;
      if (stringifyJson(node.additionalProperties) === "{}") delete node.additionalProperties;
    },
  });
  return compact as JsonObject;
}

/** Some models send null for each argument that they leave out. */
export function withoutNulls(sent: Json): Json {
  if (!isObject(sent)) return sent;
  return Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== null));
}

/**
 * A copy that zod checks in full. Long numbers are rounded, since it takes only doubles for numbers.
 * `__proto__` gets one more underscore, since it passes over the value of that key.
 */
function checkable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(checkable);
  if (typeOf(value as Json) === "number") {
    // YAML reads the commit 12345e678 as a number, and zod takes no Infinity.
    return Math.max(-Number.MAX_VALUE, Math.min(Number(value), Number.MAX_VALUE));
  }
  if (!isObject(value)) return value;
  const renamed = (key: string) => key.replace(/^__proto__+$/, "$&_");
  return Object.fromEntries(
    Object.entries(value).map(([key, one]) => [renamed(key), checkable(one)]),
  );
}

function writtenKey(key: PropertyKey): string {
  return String(key).replace(/^(__proto__+)_$/, "$1");
}

function faultsIn(issue: z.core.$ZodIssue, parent: string[]): SchemaFault[] {
  const path = [...parent, ...issue.path.map(writtenKey)];
  if (issue.code === "invalid_union") {
    // Of `3` and `{attempts: 3}`, whoever wrote a mapping meant the second.
    const [meant] = issue.errors.filter((issues) => !issues.some(isOtherForm))
      .sort((a, b) => unknownKeysIn(a) - unknownKeysIn(b) || a.length - b.length);
    if (meant) return meant.flatMap((inner) => faultsIn(inner, path));
  }
  if (issue.code !== "invalid_key") return [{ path, problem: issue.message }];
  const key = stringifyJson(clip(path.pop()!, 80));
  return [{ path, problem: `has the key ${key}, which ${issue.issues[0]!.message}` }];
}

function unknownKeysIn(issues: z.core.$ZodIssue[]): number {
  return issues.filter(({ path }) => path.length === 0)
    .flatMap((one) => one.code === "unrecognized_keys" ? one.keys : []).length;
}

function isOtherForm({ code, path }: z.core.$ZodIssue): boolean {
  return path.length === 0 && (code === "invalid_type" || code === "invalid_value");
}

function problemOf(issue: z.core.$ZodRawIssue): string {
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys((issue.inst as z.ZodObject).shape ?? {});
    return issue.keys.slice(0, MAX_FAULTS).map((key) => clip(writtenKey(key), 80))
      .map((key) => `has no key ${key}${didYouMean(key, known)}`).join("; it ");
  }
  const tag = issue.code === "invalid_union" && issue.discriminator;
  if ((tag ? (issue.input as JsonObject)[tag] : issue.input) === undefined) return "is required";
  return `must ${tag ? oneOf(spelled(issue.options as unknown[])) : ruleOf(issue)}`;
}

function ruleOf(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "too_small":
      return boundOf(issue.inclusive ? "at least" : "more than", issue.minimum, issue.origin);
    case "too_big":
      return boundOf(issue.inclusive ? "at most" : "less than", issue.maximum, issue.origin);
    case "invalid_format":
      return issue.format === "regex" ? `match ${issue.pattern}` : `be a valid ${issue.format}`;
    default:
      return oneOf(formsOf(issue.inst as z.ZodType));
  }
}

function oneOf(forms: string[]): string {
  return `be ${clip(listOf(forms, "or"), 300)}`;
}

function spelled(values: Iterable<unknown>): string[] {
  return [...new Set([...values].filter((one) => one !== undefined).map(String))];
}

function boundOf(relation: string, bound: number | bigint, origin: string): string {
  const unit = { string: "character", array: "item" }[origin];
  if (!unit) return `be ${relation} ${bound}`;
  if (relation === "at least" && bound === 1) return "not be empty";
  return `have ${relation} ${bound} ${unit}${bound === 1 ? "" : "s"}`;
}

/** What a schema takes, in words: `["an integer", "an object"]`, `["open", "closed"]`. */
function formsOf(schema: z.core.$ZodType): string[] {
  const { def, values } = schema._zod;
  if (values) return spelled(values);
  const { type, format, options, innerType } = def as typeof def & {
    format?: string;
    options?: z.ZodType[];
    innerType?: z.ZodType;
  };
  if (options || innerType) return [...new Set((options ?? [innerType!]).flatMap(formsOf))];
  if (format === "safeint") return ["an integer"];
  return [FORM_NAMES[type] ?? "something else"];
}

const FORM_NAMES: Record<string, string> = {
  string: "a string",
  number: "a number",
  boolean: "a boolean",
  array: "an array",
  tuple: "an array",
  object: "an object",
  record: "an object",
};
