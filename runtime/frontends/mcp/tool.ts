/** What a tool declares, and what it is handed for one call. */
import type { Tool as Listing } from "@modelcontextprotocol/server";
import type { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Ask } from "./consent.ts";

export interface ToolContext {
  /** Open for this call alone. */
  home: Home;
  /** The name that the client gives itself. */
  client: string | undefined;
  signal: AbortSignal;
  ask: Ask;
  warn(message: string): void;
  progress(message: string): void;
}

export interface McpTool {
  listing: Listing;
  /** Gives what is sent as JSON. Work that was done and failed has a {@link RoteError} as `error`. */
  run(given: JsonObject, context: ToolContext): object | Promise<object>;
}

export type Failed = { error?: RoteError };

type Annotations = NonNullable<Listing["annotations"]>;

/** The protocol takes a tool to be destructive and to reach other systems, unless it is told otherwise. */
export const READS_HOME: Annotations = { readOnlyHint: true, openWorldHint: false };
export const ADDS_TO_HOME: Annotations = { destructiveHint: false, openWorldHint: false };
export const MAY_WRITE: Annotations = { destructiveHint: true, openWorldHint: true };

export interface Definition<Given> {
  name: string;
  description: string;
  annotations: Annotations;
  /** The JSON Schema of each argument. They are checked before `run` sees them. */
  takes: { [Name in keyof Given]-?: JsonObject };
  required?: (keyof Given & string)[];
  run(given: Given, context: ToolContext): object | Promise<object>;
}

export function tool<Given>({ takes, required, run, ...rest }: Definition<Given>): McpTool {
  const inputSchema = { type: "object", properties: takes, required, additionalProperties: false };
  const listing = { ...rest, inputSchema } as Listing;
  return {
    listing,
    async run(given, context) {
      const { checked } = await import("./validate.ts");
      return run(checked(listing, given) as Given, context);
    },
  };
}

export const STRING = { type: "string" };
export const COUNT = { type: "integer", minimum: 1 };
export const ADDRESS = { type: "string", pattern: "^@\\d{1,15}$" };

export function argument(type: string, description: string): JsonObject {
  return { type, description };
}

export function list(items: JsonObject, description: string): JsonObject {
  return { type: "array", items, description };
}

/** The number of an {@link ADDRESS}. */
export function numberOf(address: string): number {
  return Number(address.slice(1));
}
