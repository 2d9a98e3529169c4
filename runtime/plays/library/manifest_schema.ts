/** What a package says about itself. */
import * as z from "zod";
import { oneLineText, RECIPES } from "../../adapters/recipe_schema.ts";
import { PACKAGE_FORMAT } from "./packaged.ts";

export const MANIFEST = z.object({
  format: z.literal<number>(PACKAGE_FORMAT),
  kind: z.enum(["play", "adapter"]),
  name: oneLineText,
  version: oneLineText.nullable(),
  /** The publisher's public key. What comes from git has none. */
  key: z.string().nullable(),
  /** The path of its Play. */
  entry: z.string().nullable(),
  /** For the entry of each Play that calls others, their entries by the names of its steps. */
  calls: z.record(z.string(), z.record(z.string(), z.string())),
  adapters: RECIPES,
  /** The SHA-256 of each file, by its path. */
  files: z.record(z.string(), z.string().regex(/^[0-9a-f]{64}$/)),
  executable: z.array(z.string()),
});
