/** A tool that a stage's agent can call, with the check of its input. */
import * as z from "zod";
import { RoteError } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { checked, jsonSchemaOf, withoutNulls } from "../../base/schema.ts";
import type { ToolListing } from "../models/conversation.ts";

export interface StageTool extends ToolListing {
  /** Throws a `RoteError` for what the agent can mend. */
  run(input: Json): string | Promise<string>;
}

export function tool<Shape extends z.ZodRawShape>(
  { takes, run, ...listing }: Pick<ToolListing, "name" | "description"> & {
    takes: Shape;
    run(input: z.input<z.ZodObject<Shape>>): string | Promise<string>;
  },
): StageTool {
  const schema = z.strictObject(takes);
  const refusal = { code: "invalid_arguments", prefix: `cannot use ${listing.name}` } as const;
  const input = jsonSchemaOf(schema);
  return { ...listing, input, run: (sent) => run(checked(schema, withoutNulls(sent), refusal)) };
}

export function findTool(tools: StageTool[], name: string): StageTool {
  const found = tools.find((one) => one.name === name);
  if (found) return found;
  const suggestion = didYouMean(name, tools.map((one) => one.name));
  throw new RoteError("not_found", `this stage has no tool ${name}${suggestion}`);
}
