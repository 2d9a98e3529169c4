/** A grant as its author writes it, under `permissions`. */
import * as z from "zod";
import { text, variableName } from "../base/schema.ts";
import type { Grant } from "./grant.ts";

export const PERMISSIONS = z.strictObject({
  read: z.array(text),
  write: z.array(text),
  net: z.boolean(),
  env: z.array(variableName),
}).partial() satisfies z.ZodType<Partial<Grant>>;
