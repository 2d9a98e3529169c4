/** Reads the recipes for adapters that come with a Play. */
import { Ajv } from "ajv";
import { isAddress, type Recipe } from "../../adapters/recipe.ts";
import { reasonOf, RoteError } from "../../base/errors.ts";
import { mapValues } from "../../base/json.ts";
import { adapterOf, type Play, RECIPES_FILE } from "./play.ts";

export const TEXT = { type: "string" };
export const TEXTS = { type: "array", items: TEXT };
export const ONE_LINE = { type: "string", pattern: "^\\P{C}{1,2000}$" };

export const RECIPES = mapOf(
  recordOf({
    protocol: ONE_LINE,
    spec: orNull(ONE_LINE),
    base_url: orNull(ONE_LINE),
    auth: ONE_LINE,
  }, {
    hosts: TEXTS,
    headers: mapOf(TEXT),
    error_when: TEXT,
    paging: mapOf({ type: "object" }),
    command: recordOf({ argv: TEXTS, env: TEXTS, secrets: TEXTS }),
  }),
  { type: "string", pattern: "^(adapter/)?[A-Za-z0-9][\\w.-]{0,63}$" },
);

/** By the Play's names for its adapters. Only a package can bring a spec as a file of its own. */
export function recipesOf(play: Play): Record<string, Recipe> {
  if (play.package) return play.package.manifest.adapters;
  if (!play.files.includes(RECIPES_FILE)) return {};
  const path = `${play.folder}/${RECIPES_FILE}`;
  try {
    const { adapters } = checked<{ adapters: Record<string, Recipe> }>(
      recordOf({ format: { const: 1 }, adapters: RECIPES }),
      JSON.parse(new TextDecoder().decode(Deno.readFileSync(path))),
      "it",
    );
    const named = Object.entries(adapters).map(([name, recipe]) =>
      [adapterOf(name), recipe] as const
    );
    return mapValues(Object.fromEntries(named), (recipe) => ({
      ...recipe,
      spec: recipe.spec !== null && isAddress(recipe.spec) ? recipe.spec : null,
    }));
  } catch (error) {
    throw new RoteError("invalid_play", `cannot read ${path}: ${reasonOf(error)}`);
  }
}

export function mapOf(values: object, keys: object = TEXT): object {
  return { type: "object", propertyNames: keys, additionalProperties: values };
}

export function recordOf(
  required: Record<string, object>,
  optional: Record<string, object> = {},
): object {
  return {
    type: "object",
    required: Object.keys(required),
    properties: { ...required, ...optional },
  };
}

export function orNull(schema: object): object {
  return { ...schema, nullable: true };
}

/** Throws a plain error that starts with `what`. */
export function checked<Shape>(schema: object, value: unknown, what: string): Shape {
  const ajv = new Ajv();
  if (ajv.validate<Shape>(schema, value)) return value;
  throw new Error(ajv.errorsText(ajv.errors, { dataVar: what }));
}
