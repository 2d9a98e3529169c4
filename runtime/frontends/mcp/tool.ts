/** What a tool declares, and what it is handed for one call. */
import type { Tool as Listing } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { ApiSession } from "../../api/operation.ts";
import type { RoteError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { checked, jsonSchemaOf, withoutNulls } from "../../base/schema.ts";
import { openWorkspace } from "../../workspace/locate.ts";
import type { Ask } from "./consent.ts";

/** Its `home` is closed when the call ends. */
export interface ToolContext extends ApiSession {
  /** The name that the client gives itself. */
  client: string | undefined;
  signal: AbortSignal;
  ask: Ask;
  progress(message: string): void;
}

export interface McpTool {
  listing: Listing;
  /** Gives what is sent as JSON. Work that was done and failed has a {@link RoteError} as `error`. */
  run(given: JsonObject, context: ToolContext): object | Promise<object>;
}

export type Failed = { error?: RoteError };

export type ToolAnnotations = NonNullable<Listing["annotations"]>;

/** The protocol takes a tool to be destructive and to reach other systems, unless it is told otherwise. */
export const READS_HOME: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
export const ADDS_TO_HOME: ToolAnnotations = { destructiveHint: false, openWorldHint: false };
export const MAY_WRITE: ToolAnnotations = { destructiveHint: true, openWorldHint: true };

export function tool<Shape extends z.ZodRawShape>(
  { takes, run, ...about }: Pick<Listing, "name" | "description" | "annotations"> & {
    /** The schema of each argument. They are checked before `run` sees them. */
    takes: Shape;
    run(given: z.input<z.ZodObject<Shape>>, context: ToolContext): object | Promise<object>;
  },
): McpTool {
  const schema = z.strictObject(takes);
  const hint = `its arguments are ${Object.keys(takes).join(", ")}`;
  const onFault = { code: "invalid_arguments", prefix: `cannot use ${about.name}`, hint } as const;
  return {
    listing: { ...about, inputSchema: jsonSchemaOf(schema) as Listing["inputSchema"] },
    run: (sent, context) => run(checked(schema, withoutNulls(sent), onFault), context),
  };
}

/** Each tool names its workspace, so no call depends on another or on the command line. */
export async function inWorkspace(name: string, context: ToolContext) {
  return { ...context, workspace: await openWorkspace(context.home, name) };
}

export const [STRING, FLAG] = [z.string(), z.boolean().optional()];
export const LIMIT = z.int().min(1).optional();
export const ADDRESS = STRING.regex(/^@\d{1,15}$/, "must be an address such as @3");

/** A string that may be left out. */
export function described(description: string) {
  return STRING.optional().describe(description);
}

/** The number of an {@link ADDRESS}. */
export function numberOf(address: string): number {
  return Number(address.slice(1));
}
