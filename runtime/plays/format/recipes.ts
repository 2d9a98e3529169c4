/** Reads the recipes for adapters that come with a Play. */
import * as z from "zod";
import { isAddress, type Recipe } from "../../adapters/recipe.ts";
import { RECIPES } from "../../adapters/recipe_schema.ts";
import { reasonOf, RoteError } from "../../base/errors.ts";
import { assertShape } from "../../base/schema.ts";
import { adapterOf, type Play, RECIPES_FILE } from "./play.ts";

const RECIPES_DOCUMENT = z.object({ format: z.literal(1), adapters: RECIPES });

/** By the Play's names for its adapters. Only a package can bring a spec as a file of its own. */
export function recipesOf(play: Play): Record<string, Recipe> {
  if (play.package) return play.package.manifest.adapters;
  if (!play.files.includes(RECIPES_FILE)) return {};
  const path = `${play.folder}/${RECIPES_FILE}`;
  try {
    const document: unknown = JSON.parse(new TextDecoder().decode(Deno.readFileSync(path)));
    assertShape(RECIPES_DOCUMENT, document);
    return Object.fromEntries(
      Object.entries(document.adapters).map(([name, recipe]) => [
        adapterOf(name),
        { ...recipe, spec: recipe.spec !== null && isAddress(recipe.spec) ? recipe.spec : null },
      ]),
    );
  } catch (error) {
    throw new RoteError("invalid_play", `cannot read ${path}: ${reasonOf(error)}`);
  }
}
