/** One request through the `ai` SDK, read to its end. */
import {
  type FinishReason,
  jsonSchema,
  type LanguageModelUsage,
  type ModelMessage,
  streamText,
  type ToolSet,
  wrapLanguageModel,
} from "ai";
import { RoteError } from "../../base/errors.ts";
import { isJsonText, type Json, parseJson } from "../../base/json.ts";
import type { ConversationOptions, ModelTurn, TokenUsage, ToolCall } from "./conversation.ts";
import { cutOff, ModelFailure, toModelFailure } from "./failures.ts";
import { assistantMessage, type AssistantPart } from "./history.ts";
import type { ModelProtocol, SdkModel } from "./protocols.ts";

// The SDK announces its warnings on standard output, which belongs to the result.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

/** What servers of open models say in place of "stop". */
const ORDINARY_END = /^(eos|eos_token|end_turn|stop_sequence)$/;

interface ModelSession extends Pick<ConversationOptions, "system" | "tools"> {
  model: SdkModel;
  protocol: ModelProtocol;
  options: ReturnType<ModelProtocol["options"]>;
}

/** Gives the turn, and the message that stands for it in the history. */
export async function step(
  session: ModelSession,
  messages: ModelMessage[],
  signal: AbortSignal,
): Promise<{ turn: ModelTurn; reply: ModelMessage }> {
  try {
    const { turn, parts } = await stream(session, messages, signal);
    return { turn, reply: assistantMessage(turn, parts) };
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof RoteError ? error : toModelFailure(error);
  }
}

async function stream(session: ModelSession, messages: ModelMessage[], signal: AbortSignal) {
  const made: ToolCall[] = [];
  const result = streamText({
    model: noting(session.model, made),
    system: session.system.trim() === "" ? undefined : session.system.toWellFormed(),
    messages,
    tools: toolsOf(session),
    providerOptions: session.options,
    abortSignal: signal,
    maxRetries: 0,
    // Errors are read from the stream. By default they are printed too.
    onError() {},
  });
  const errors: unknown[] = [];
  for await (const part of result.fullStream) if (part.type === "error") errors.push(part.error);
  if (errors.length > 0) throw errors[0];
  const { text, finishReason, rawFinishReason, usage, response } = (await result.steps)[0]!;
  const isCut = wasCutShort(finishReason, rawFinishReason);
  const calls = isCut ? [] : made;
  const stop = isCut ? "length" : calls.length > 0 ? "tools" : "end";
  // The SDK answers a call that it finds invalid by itself. That answer is left out.
  const parts = response.messages.flatMap(({ role, content }) =>
    role === "assistant" ? content as AssistantPart[] : []
  );
  return { turn: { text, calls, stop, usage: usageOf(usage) } satisfies ModelTurn, parts };
}

function toolsOf({ tools, protocol }: ModelSession): ToolSet {
  const strict = protocol.isStrictByDefault ? false : undefined;
  return Object.fromEntries(tools.map(({ name, description, input }) => [
    name,
    { description, inputSchema: jsonSchema(input), strict },
  ]));
}

/** Takes the calls as the provider spelled them, before the SDK rounds their long numbers. */
function noting(model: SdkModel, calls: ToolCall[]): SdkModel {
  return wrapLanguageModel({
    model,
    middleware: {
      specificationVersion: "v3",
      async wrapStream({ doStream }) {
        const { stream, ...rest } = await doStream();
        const noted = stream.pipeThrough(
          new TransformStream({
            transform(part, controller) {
              if (part.type === "tool-call") {
                const { toolCallId: id, toolName: name, input } = part;
                calls.push({ id, name, input: inputOf(input) });
              }
              controller.enqueue(part);
            },
          }),
        );
        return { ...rest, stream: noted };
      },
    },
  });
}

/** Input that is not JSON is passed on as the text that it is. */
function inputOf(text: string): Json {
  if (text.trim() === "") return {};
  return isJsonText(text) ? parseJson(text) : text;
}

/** Throws for an end that gives no turn at all. */
function wasCutShort(reason: FinishReason, raw: string | undefined): boolean {
  if (raw === "model_context_window_exceeded") {
    throw new ModelFailure("lasting", "the conversation has filled the model's context window");
  }
  if (reason === "length") return true;
  if (reason === "stop" || reason === "tool-calls" || ORDINARY_END.test(raw ?? "")) return false;
  if (reason === "content-filter") {
    const message = `its content filter stopped the answer (${raw ?? "a refusal"})`;
    throw new ModelFailure("lasting", message);
  }
  if (raw === undefined) throw cutOff();
  const kind = reason === "error" ? "passing" : "lasting";
  throw new ModelFailure(kind, `the answer ended with ${raw}`);
}

function usageOf(usage: LanguageModelUsage): TokenUsage {
  const { inputTokens: input = 0, outputTokens: output = 0, inputTokenDetails: cache } = usage;
  return {
    input,
    output,
    cache_read: cache.cacheReadTokens ?? 0,
    cache_write: cache.cacheWriteTokens ?? 0,
    total: input + output,
  };
}
