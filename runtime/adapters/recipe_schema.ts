/** A recipe as a Play or a package holds it. */
import * as z from "zod";
import type { Settings } from "./adapter.ts";

export const oneLineText = z.string().regex(/^\P{C}{1,2000}$/u, "must be one line of text");

const texts = z.array(z.string());
type Paging = Settings["paging"];

export const RECIPE = z.object({
  protocol: oneLineText,
  /** A URL, a live source such as `graphql+https://…`, or a path within a package. */
  spec: oneLineText.nullable(),
  base_url: oneLineText.nullable(),
  /** The servers that single operations have in place of that. */
  hosts: texts.optional(),
  auth: oneLineText,
  headers: z.record(z.string(), z.string()).optional(),
  error_when: z.string().optional(),
  paging: (z.record(z.string(), z.object({})) as z.ZodType<Paging, Paging>).optional(),
  /** For a local MCP server: its command, and the names of the variables that it was given. */
  command: z.object({ argv: texts, env: texts, secrets: texts }).optional(),
});

/** By the names that Plays use for them. */
export const RECIPES = z.record(z.string().regex(/^(adapter\/)?[A-Za-z0-9][\w.-]{0,63}$/), RECIPE);
