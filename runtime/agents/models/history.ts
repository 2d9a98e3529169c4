/** Puts what was said into messages that every provider accepts when they are sent back. */
import type { AssistantContent, ModelMessage } from "ai";
import { isObject } from "../../base/json.ts";
import type { ModelTurn, ToolResult } from "./conversation.ts";

export type AssistantPart = Exclude<AssistantContent, string>[number];

export function messageOf(message: string | ToolResult[]): ModelMessage {
  if (typeof message === "string") return { role: "user", content: sendable(message) };
  return {
    role: "tool",
    content: message.map(({ call, text, isError }) => ({
      type: "tool-result",
      toolCallId: call.id,
      toolName: call.name,
      output: { type: isError ? "error-text" : "text", value: sendable(text) },
    })),
  };
}

/**
 * Only the words are kept of a turn that was cut short or has nothing but thoughts. Providers refuse
 * a call with no result, a thought with no signature, and a thought that nothing follows.
 */
export function assistantMessage(turn: ModelTurn, parts: AssistantPart[]): ModelMessage {
  const isWhole = turn.stop === "tools" || (turn.stop === "end" && turn.text.trim() !== "");
  if (!isWhole) return { role: "assistant", content: sendable(turn.text) };
  const content = parts
    .filter((part) => part.type !== "text" || part.text.trim() !== "")
    .map((part) =>
      part.type === "tool-call" && !isObject(part.input) ? { ...part, input: {} } : part
    );
  return { role: "assistant", content };
}

/** Blank text is refused, and so is half of a surrogate pair, which cutting a text can leave. */
function sendable(text: string): string {
  return text.trim() === "" ? "(empty)" : text.toWellFormed();
}
