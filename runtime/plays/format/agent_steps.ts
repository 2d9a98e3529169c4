/** What an agent step may hold, and how it reads in a consent. */
import type { Json, JsonObject } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import type { AgentStep, PlayDefinition } from "./play.ts";
import { count, text } from "./schema_parts.ts";

export interface AgentEntry {
  type: "agent";
  prompt: string;
  inputs?: JsonObject;
  intelligence?: string;
  schema?: Json;
  checklist?: string[];
  gates?: string[];
  retries?: number;
  cwd?: string;
  timeout_ms?: number;
}

export const AGENT_KEYS = {
  prompt: text,
  inputs: {
    description: "The files of its $INPUT, by name",
    type: "object",
    propertyNames: { pattern: "^\\w[\\w.-]{0,99}$" },
  },
  intelligence: { description: "A row of config.yaml", ...text },
  schema: { description: "The JSON Schema of its output", type: "object" },
  checklist: { type: "array", items: text },
  gates: { type: "array", items: { type: "string", pattern: "^@resource\\{[^{}]+\\}$" } },
  retries: { description: "How often a check may send it back", ...count, minimum: 0 },
  cwd: text,
  timeout_ms: count,
};

export function agentWork(entry: AgentEntry): Omit<AgentStep, "name" | "needs"> {
  const { prompt, inputs = {}, intelligence, schema, checklist = [], gates = [], retries, cwd } =
    entry;
  return {
    kind: "agent",
    prompt,
    inputs,
    intelligence,
    schema,
    checklist,
    gates,
    retries,
    cwd,
    timeoutMs: entry.timeout_ms,
  };
}

export function agentTemplates({ prompt, inputs = {}, gates = [], cwd = "" }: AgentEntry): Json {
  return [prompt, inputs, gates, cwd];
}

export function agentAction({ intelligence = "default", prompt }: AgentStep): string {
  return `agent ${oneLine(intelligence)}, with a shell, for: ${oneLine(prompt)}`;
}

/** With no grant to write, an agent changes only its scratch folder. */
export function mayChangeFiles({ permissions }: PlayDefinition): boolean {
  return (permissions?.write ?? []).length > 0;
}
