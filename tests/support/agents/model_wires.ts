/**
 * The four wire protocols. `read` gives a request in neutral terms, and throws where the real
 * service answers 400. `events` gives the stream for an answer whose calls have `id` and `json`.
 */

export class Malformed extends Error {}

function demand(condition, message) {
  if (!condition) throw new Malformed(message);
}

const signatureOf = (id) => btoa(`signed ${id}`);
const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map(({ text }) => text ?? "").join("");
const bearer = (headers) => headers.get("authorization")?.replace(/^Bearer /, "");
const isMap = (value) => value?.constructor === Object;

function spoken(role, text, calls = []) {
  return calls.length > 0 ? { role, text, calls } : { role, text };
}

/** Each call is answered before anything else is said, and each result answers a call. */
export function checkPairs(messages) {
  let open = [];
  for (const { role, id, calls = [] } of messages) {
    if (role === "tool") {
      demand(open.includes(id), `the result ${id} answers no tool call`);
      open.splice(open.indexOf(id), 1);
    } else {
      demand(open.length === 0, `the tool call ${open[0]} has no result`);
      open = calls.map((call) => call.id);
    }
  }
  demand(open.length === 0, `the tool call ${open[0]} has no result`);
  demand(messages[0]?.role === "user", "the first message must be the user's");
  demand(messages.at(-1).role !== "assistant", "the last message must not be the assistant's");
}

const chat = {
  prefix: "/v1",
  path: /^\/v1\/chat\/completions$/,
  key: bearer,
  error: (status, message) => ({ error: { message, type: "invalid_request_error", code: status } }),
  read: ({ model, messages, tools = [] }) => ({
    model,
    system: textOf(messages.find(({ role }) => role === "system")?.content),
    tools: tools.map((tool) => tool.function.name),
    messages: messages.filter(({ role }) => role !== "system").map(chatMessage),
  }),
  *events({ text, calls, isCut, usage }) {
    const chunk = (delta, finish_reason = null) => ({
      object: "chat.completion.chunk",
      choices: [{ index: 0, delta, finish_reason }],
    });
    yield chunk({ role: "assistant", content: "" });
    for (const content of halves(text)) yield chunk({ content });
    for (const [index, { id, name, json }] of calls.entries()) {
      yield chunk({
        tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }],
      });
      for (const piece of halves(json)) {
        yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
      }
    }
    yield chunk({}, isCut ? "length" : calls.length > 0 ? "tool_calls" : "stop");
    yield {
      choices: [],
      usage: {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        prompt_tokens_details: { cached_tokens: usage.cache_read },
      },
    };
    yield "[DONE]";
  },
};

function chatMessage({ role, content, tool_calls = [], tool_call_id }) {
  if (role === "tool") return { role, text: textOf(content), id: tool_call_id };
  demand(textOf(content) !== "" || tool_calls.length > 0, "a message needs content or tool_calls");
  const calls = tool_calls.map(({ id, function: call }) => (
    { id, name: call.name, input: JSON.parse(call.arguments) }
  ));
  return spoken(role, textOf(content), calls);
}

const responses = {
  ...chat,
  path: /^\/v1\/responses$/,
  read({ model, input, tools = [], store }) {
    const isSystem = ({ role }) => role === "system" || role === "developer";
    const messages = [];
    for (const [index, item] of input.entries()) {
      demand(store !== false || item.type !== "item_reference", `item ${item.id} was not stored`);
      if (item.type === "reasoning") checkReasoning(item, input[index + 1]);
      else if (!isSystem(item)) addItem(messages, item, input[index - 1]);
    }
    const system = textOf(input.find(isSystem)?.content);
    return { model, system, tools: tools.map(({ name }) => name), messages };
  },
  *events({ id, text, calls, isCut, usage }, { model }) {
    yield { type: "response.created", response: { id: `resp_${id}`, created_at: 1, model } };
    const thought = { type: "reasoning", id: `rs_${id}`, summary: [] };
    const items = [
      { ...thought, encrypted_content: signatureOf(thought.id) },
      ...text ? [{ type: "message", id: `msg_${id}`, role: "assistant" }] : [],
      ...calls.map(({ id, name, json }) => (
        { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: json }
      )),
    ];
    for (const [output_index, item] of items.entries()) {
      yield { type: "response.output_item.added", output_index, item };
      const kind = { message: "output_text", function_call: "function_call_arguments" }[item.type];
      for (const delta of kind ? halves(item.arguments ?? text) : []) {
        yield { type: `response.${kind}.delta`, item_id: item.id, output_index, delta };
      }
      const done = { ...item, status: "completed" };
      yield { type: "response.output_item.done", output_index, item: done };
    }
    yield {
      type: isCut ? "response.incomplete" : "response.completed",
      response: {
        incomplete_details: isCut ? { reason: "max_output_tokens" } : null,
        usage: {
          input_tokens: usage.input,
          output_tokens: usage.output,
          input_tokens_details: { cached_tokens: usage.cache_read },
        },
      },
    };
  },
};

function checkReasoning({ id, encrypted_content }, next) {
  demand(encrypted_content === signatureOf(id), `the content of ${id} could not be verified`);
  demand(
    next?.role === "assistant" || next?.type === "function_call",
    `item ${id} of type reasoning was provided without its required following item`,
  );
}

function addItem(messages, item, previous) {
  if (item.type === "function_call_output") {
    return messages.push({ role: "tool", text: textOf(item.output), id: item.call_id });
  }
  const isCall = item.type === "function_call";
  const opensTurn = messages.at(-1)?.role !== "assistant";
  demand(
    !(opensTurn && (isCall || item.id)) || previous?.type === "reasoning",
    `item ${item.id ?? item.call_id} was provided without its required reasoning item`,
  );
  if (!isCall) return messages.push(spoken(item.role, textOf(item.content)));
  if (opensTurn) messages.push(spoken("assistant", ""));
  const call = { id: item.call_id, name: item.name, input: JSON.parse(item.arguments) };
  (messages.at(-1).calls ??= []).push(call);
}

const anthropic = {
  prefix: "/v1",
  path: /^\/v1\/messages$/,
  key: (headers) => headers.get("x-api-key"),
  error: (_status, message) => (
    { type: "error", error: { type: "invalid_request_error", message } }
  ),
  read({ model, system, messages, tools = [], max_tokens, thinking }) {
    demand(max_tokens > (thinking?.budget_tokens ?? 0), "max_tokens must exceed budget_tokens");
    checkBlocks(system ?? []);
    return {
      model,
      system: textOf(system),
      tools: tools.map(({ name }) => name),
      messages: messages.flatMap(anthropicMessages),
    };
  },
  *events({ id, text, calls, isCut, usage }, { model }) {
    const tokens = {
      input_tokens: usage.input - usage.cache_read - usage.cache_write,
      cache_read_input_tokens: usage.cache_read,
      cache_creation_input_tokens: usage.cache_write,
    };
    yield { type: "message_start", message: { id, model, role: "assistant", usage: tokens } };
    yield { type: "ping" };
    const thinking = `thought ${id}`;
    const blocks = [
      [
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature: signatureOf(thinking) },
      ],
      [{ type: "text", text: "" }, ...halves(text).map((text) => ({ type: "text_delta", text }))],
      ...calls.map(({ id, name, json }) => [
        { type: "tool_use", id, name, input: {} },
        ...halves(json).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ]),
    ];
    for (const [index, [content_block, ...deltas]] of blocks.entries()) {
      yield { type: "content_block_start", index, content_block };
      for (const delta of deltas) yield { type: "content_block_delta", index, delta };
      yield { type: "content_block_stop", index };
    }
    const stop_reason = isCut ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
    yield { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output } };
    yield { type: "message_stop" };
  },
};

function checkBlocks(blocks) {
  for (const { type, text, thinking, signature, input, is_error, content } of blocks) {
    demand(type !== "text" || text.trim(), "text content blocks must contain non-whitespace text");
    demand(type !== "thinking" || signature === signatureOf(thinking), "invalid signature");
    demand(type !== "tool_use" || isMap(input), "tool_use.input must be a dictionary");
    demand(!is_error || textOf(content), "content cannot be empty if is_error is true");
  }
}

function anthropicMessages({ role, content }) {
  demand(content.length > 0, "all messages must have non-empty content");
  checkBlocks(content);
  if (role === "user") {
    return content.map((block) =>
      block.type === "tool_result"
        ? { role: "tool", text: textOf(block.content), id: block.tool_use_id }
        : spoken(role, block.text)
    );
  }
  const calls = content.filter(({ type }) => type === "tool_use")
    .map(({ id, name, input }) => ({ id, name, input }));
  demand(calls.length === 0 || content[0].type === "thinking", "expected a thinking block first");
  demand(content.at(-1).type !== "thinking", "the final block cannot be thinking");
  return [spoken(role, textOf(content), calls)];
}

const google = {
  prefix: "/v1beta",
  path: /^\/v1beta\/models\/(.+):streamGenerateContent$/,
  key: (headers) => headers.get("x-goog-api-key"),
  error: (code, message) => ({ error: { code, message, status: "INVALID_ARGUMENT" } }),
  wrongKey: () =>
    Response.json({
      error: { code: 400, message: "API key not valid.", details: [{ reason: "API_KEY_INVALID" }] },
    }, { status: 400 }),
  read: ({ systemInstruction, contents, tools = [] }, path) => ({
    model: google.path.exec(path)[1],
    system: textOf(systemInstruction?.parts),
    tools: tools.flatMap((tool) => tool.functionDeclarations).map(({ name }) => name),
    messages: contents.flatMap(googleMessages),
  }),
  *events({ text, calls, isCut, usage }) {
    const chunk = (parts, more) => ({
      candidates: [{ content: { role: "model", parts }, ...more }],
    });
    for (const piece of halves(text)) yield chunk([{ text: piece }]);
    // This service parses the arguments itself, and never sends half of them.
    const parts = calls.map(({ name, input }, index) => ({
      functionCall: { name, args: isMap(input) ? input : {} },
      thoughtSignature: index === 0 ? signatureOf(name) : undefined,
    }));
    yield {
      ...chunk(parts, { finishReason: isCut ? "MAX_TOKENS" : "STOP" }),
      usageMetadata: {
        promptTokenCount: usage.input,
        candidatesTokenCount: usage.output,
        cachedContentTokenCount: usage.cache_read,
      },
    };
  },
};

/** Results are paired with calls by name. */
function googleMessages({ role, parts }) {
  demand(parts.length > 0, "contents.parts must not be empty");
  demand(parts.every(({ text }) => text !== ""), "a part must have a text parameter");
  if (role === "user") {
    return parts.map(({ text, functionResponse: result }) =>
      result ? { role: "tool", text: result.response.content, id: result.name } : spoken(role, text)
    );
  }
  const made = parts.filter((part) => part.functionCall);
  demand(
    made.length === 0 || made[0].thoughtSignature === signatureOf(made[0].functionCall.name),
    "a function call is missing its thought_signature",
  );
  const calls = made.map(({ functionCall: { name, args } }) => ({ id: name, name, input: args }));
  return [spoken("assistant", textOf(parts), calls)];
}

export const WIRES = { "openai-chat": chat, "openai-responses": responses, anthropic, google };
