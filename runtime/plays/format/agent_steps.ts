/** What an agent step may change, and how it reads in a consent. */
import { oneLine } from "../../base/text.ts";
import type { AgentStep, PlayDefinition } from "./play.ts";

export function agentAction({ intelligence = "default", prompt }: AgentStep): string {
  return `agent ${oneLine(intelligence)}, with a shell, for: ${oneLine(prompt)}`;
}

/** With no grant to write, an agent changes only its scratch folder. */
export function mayChangeFiles({ permissions }: PlayDefinition): boolean {
  return (permissions?.write ?? []).length > 0;
}
