/** One session with a model, whether a provider or a script answers. It runs no tool itself. */
import type { Json } from "../../base/json.ts";

export interface ToolListing {
  name: string;
  description: string;
  /** A JSON Schema of its input. */
  input: object;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model sent it, and so not checked. Its name may be no tool's. */
  input: Json;
}

export interface ToolResult {
  call: ToolCall;
  text: string;
  isError: boolean;
}

/** Tokens. `input` includes those that were read from a cache or written to one. */
export interface TokenUsage {
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
  total: number;
}

export interface ModelTurn {
  text: string;
  calls: ToolCall[];
  /** With `length` it was cut short, and has no calls. */
  stop: "end" | "tools" | "length";
  usage: TokenUsage;
}

export interface Conversation {
  /**
   * Sends words, or the results of all the last turn's calls, and gives the next turn. Throws a
   * `RoteError` if the provider fails for good, and the signal's reason if that is aborted.
   */
  next(message: string | ToolResult[], signal: AbortSignal): Promise<ModelTurn>;
}

export interface ConversationOptions {
  system: string;
  tools: ToolListing[];
  /** What a script may call this session, the most particular first. */
  names: string[];
  /** Is told before each pause for another try. */
  onRetry(retry: { reason: string; milliseconds: number }): void;
}

export interface Model {
  provider: string;
  model: string;
  open(opening: ConversationOptions): Conversation;
}
