/** The options as a file gives them. They are apart from options.ts, which `play run` loads. */
import * as z from "zod";
import { countOrZero, text } from "../base/schema.ts";
import { LOCAL_CONTEXTS, MAX_SECONDS } from "./options.ts";

export const OPTIONS = z.strictObject({
  intelligence: text,
  /** In seconds. */
  timeout: z.int().min(1).max(MAX_SECONDS),
  retries: countOrZero,
  "local-context": z.enum(LOCAL_CONTEXTS),
}).partial();
