/** What differs between the wire protocols. Each loads its package only when it is used. */
import type { JSONValue, LanguageModel } from "ai";
import type { Credential } from "../../adapters/protocol.ts";
import type { ModelProtocolName, ModelRow } from "./config.ts";
import { claudeReasoning, geminiReasoning, gptReasoning } from "./reasoning.ts";
import { chunkOfCompletion } from "./whole_answer.ts";

/** Never a model's name alone, which the SDK would send to its makers' own gateway. */
export type SdkModel = Extract<LanguageModel, { specificationVersion: "v3" }>;

export interface ModelProtocol {
  auth: Credential["auth"];
  load(
    model: string,
    settings: { baseURL: string; apiKey: string; fetch: typeof fetch },
  ): Promise<SdkModel>;
  options(row: ModelRow, session: string): Record<string, Record<string, JSONValue | undefined>>;
  /** Set where a tool that does not say otherwise has all its arguments made required. */
  isStrictByDefault?: boolean;
  /** Makes the one event of a stream from an answer that was sent whole, if it is one. */
  eventOf?(answer: unknown): object | undefined;
}

export const PROTOCOLS: Record<ModelProtocolName, ModelProtocol> = {
  "openai-chat": {
    auth: { kind: "bearer" },
    async load(model, settings) {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      // Under any other name the SDK loses the signatures of a Gemini model behind this protocol.
      return createOpenAICompatible({ ...settings, name: "google", includeUsage: true })(model);
    },
    options: ({ reasoning }) => ({ openaiCompatible: { reasoningEffort: reasoning } }),
    eventOf: chunkOfCompletion,
  },
  "openai-responses": {
    auth: { kind: "bearer" },
    async load(model, settings) {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return createOpenAI(settings).responses(model);
    },
    options: ({ model, reasoning }, session) => ({
      openai: {
        store: false,
        promptCacheKey: session,
        ...reasoning && gptReasoning(model, reasoning),
      },
    }),
    isStrictByDefault: true,
  },
  anthropic: {
    auth: { kind: "header", name: "x-api-key" },
    async load(model, settings) {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return createAnthropic(settings)(model);
    },
    options: ({ model, reasoning }) => ({
      anthropic: {
        cacheControl: { type: "ephemeral" },
        ...reasoning && claudeReasoning(model, reasoning),
      },
    }),
  },
  google: {
    auth: { kind: "header", name: "x-goog-api-key" },
    async load(model, settings) {
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
      return createGoogleGenerativeAI(settings)(model);
    },
    options: ({ model, reasoning }) => ({
      google: { ...reasoning && geminiReasoning(model, reasoning) },
    }),
  },
};
