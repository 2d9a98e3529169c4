import assert from "node:assert/strict";
import { readModelConfig } from "../../../runtime/agents/models/config.ts";
import { providerEndpoint } from "../../../runtime/agents/models/endpoints.ts";
import { openModel } from "../../../runtime/agents/models/providers.ts";
import { Home } from "../../../runtime/base/home.ts";
import { Gateway } from "../../../runtime/actions/call/gateway.ts";
import { Vault } from "../../../runtime/vault/vault.ts";
import { Cli, execute, ROOT, scratch, writeFiles } from "../../support/cli.ts";
import { example } from "../../support/manual.ts";
import {
  eventStream,
  eventText,
  ModelServer,
  PROTOCOLS,
} from "../../support/agents/model_server.ts";
import { Web } from "../../support/servers.ts";

const TOOLS = ["read", "write"].map((name) => ({
  name,
  description: `Can ${name} a file`,
  input: { type: "object", properties: { path: { type: "string" } } },
}));
const READ = { name: "read", input: { path: "a" } };

const homeWith = (text) => new Home(scratch({ "config.yaml": text }));
const resultsOf = ({ calls }, text = "ok", isError = false) =>
  calls.map((call) => ({ call, text, isError }));
const said = ({ messages }) => messages.map(({ role, text }) => `${role}: ${text}`);
const status = (status, message, headers) =>
  Response.json({ error: { message } }, { status, headers });
const events = (...all) => eventStream(eventText(all));

/** Gives the answers in order, and the last one from then on. A function makes its answer. */
function inTurn(...answers) {
  return (request) => {
    const answer = answers.length > 1 ? answers.shift() : answers[0];
    return typeof answer === "function" ? answer(request) : answer;
  };
}

async function contextOf(providers, secrets = {}) {
  const home = homeWith(JSON.stringify({ providers }));
  for (const [name, [value, origin = null]] of Object.entries(secrets)) {
    await new Vault(home).set(name, value, origin);
  }
  const gateway = await Gateway.open(home);
  return { config: readModelConfig(home), gateway, pause: () => Promise.resolve() };
}

async function converse(context, row) {
  const retries = [];
  const model = await openModel({ provider: "lab", model: "m1", ...row }, context);
  const onRetry = (retry) => retries.push(retry);
  const conversation = model.open({ system: "Be brief.", tools: TOOLS, names: [], onRetry });
  const next = (message = "go", signal = new AbortController().signal) =>
    conversation.next(message, signal);
  return { next, retries };
}

async function talk(server, protocol, { key = server.key, ...row } = {}) {
  const secrets = key === null ? {} : { mock: [key] };
  return converse(await contextOf({ lab: server.provider(protocol) }, secrets), row);
}

/** The events with which each protocol reports a failure after HTTP 200. */
const OVERLOADED = {
  "openai-chat": { error: { message: "busy now", type: "server_error" } },
  "openai-responses": {
    type: "error",
    sequence_number: 1,
    error: { type: "server_error", code: "server_error", message: "busy now" },
  },
  anthropic: { type: "error", error: { type: "overloaded_error", message: "busy now" } },
  google: { error: { code: 503, status: "UNAVAILABLE", message: "busy now" } },
};
const FILTERED = {
  "openai-chat": ['"length"', '"content_filter"'],
  "openai-responses": ["max_output_tokens", "content_filter"],
  anthropic: ["max_tokens", "refusal"],
  google: ["MAX_TOKENS", "SAFETY"],
};

for (const protocol of PROTOCOLS) {
  const test = (name, run) => Deno.test(`${protocol}: ${name}`, run);

  test("calls, their results and the signed reasoning go on from turn to turn", async () => {
    const calls = [READ, { name: "write", input: { path: "é\n😀" } }];
    const usage = { input: 100, output: 7, cache_read: 60 };
    await using server = new ModelServer(
      inTurn({ text: "Looking.", calls, usage }, { calls: [READ] }, { text: "Done." }),
    );
    const { next } = await talk(server, protocol, { reasoning: "high" });
    const first = await next("Start.");
    assert.deepEqual(first.calls.map(({ name, input }) => ({ name, input })), calls);
    assert.deepEqual([first.text, first.stop], ["Looking.", "tools"]);
    assert.deepEqual(first.usage, { ...usage, cache_write: 0, total: 107 });
    const last = await next(resultsOf(await next(resultsOf(first)), "no such file", true));
    assert.deepEqual([last.text, last.stop, last.calls], ["Done.", "end", []]);
    await next("Again.");
    const request = server.requests.at(-1);
    assert.deepEqual(
      [request.protocol, request.model, request.system, request.tools],
      [protocol, "m1", "Be brief.", ["read", "write"]],
    );
    assert.deepEqual(said(request), [
      ...["user: Start.", "assistant: Looking.", "tool: ok", "tool: ok"],
      ...["assistant: ", "tool: no such file", "assistant: Done.", "user: Again."],
    ]);
  });

  test("an unknown tool and unparsable input are passed on, and can be answered", async () => {
    const calls = [
      { name: "erase", input: { a: 1 } },
      ...['{"path": ', "[1]", "null", ""].map((input) => ({ name: "read", input })),
    ];
    await using server = new ModelServer(inTurn({ calls }, { text: "Sorry." }));
    const { next } = await talk(server, protocol);
    const turn = await next();
    assert.deepEqual(turn.calls.map(({ name }) => name), calls.map(({ name }) => name));
    if (protocol !== "google") {
      assert.deepEqual(turn.calls.map(({ input }) => input), [
        { a: 1 },
        '{"path": ',
        [1],
        null,
        {},
      ]);
    }
    assert.equal((await next(resultsOf(turn, "bad call", true))).text, "Sorry.");
    assert.deepEqual(said(server.requests[1]).slice(2), Array(5).fill("tool: bad call"));
  });

  test("a long integer in a call keeps its digits", async () => {
    const input = { id: 9007199254740993n };
    await using server = new ModelServer(() => ({ calls: [{ name: "read", input }] }));
    const { next } = await talk(server, protocol);
    // Google's arguments are doubles before they are sent.
    if (protocol !== "google") assert.deepEqual((await next()).calls[0].input, input);
  });

  test("a turn cut by length has no calls, and the conversation goes on", async () => {
    await using server = new ModelServer(inTurn(
      { text: "First I", calls: [READ, { name: "write", input: '{"pa' }], stop: "length" },
      { stop: "length" },
      { text: "Done." },
    ));
    const { next } = await talk(server, protocol);
    const turn = await next();
    assert.deepEqual([turn.text, turn.stop, turn.calls], ["First I", "length", []]);
    assert.equal((await next("Go on.")).stop, "length");
    assert.equal((await next("Go on.")).text, "Done.");
    assert.equal(said(server.requests[2])[1], "assistant: First I");
  });

  test("empty turns, results and messages leave a history that is accepted", async () => {
    await using server = new ModelServer(inTurn({ text: "\n", calls: [READ] }, {}));
    const { next } = await talk(server, protocol);
    const turn = await next(resultsOf(await next(), "", true));
    assert.deepEqual([turn.text, turn.stop], ["", "end"]);
    await next("");
    await next("half \ud83d");
    assert.equal(said(server.requests.at(-1)).at(-1), "user: half \ufffd");
  });

  test("a wrong key is rejected at once, and is not shown", async () => {
    await using server = new ModelServer();
    const { next, retries } = await talk(server, protocol, { key: "sk-wrong-0123456789" });
    const error = await next().catch((error) => error);
    assert.deepEqual([error.code, error.hint], [
      "credential_rejected",
      "rote token set mock < FILE",
    ]);
    assert.match(error.message, /provider lab rejected the credential mock: HTTP 40/);
    assert.doesNotMatch(error.message, /sk-wrong/);
    assert.deepEqual(retries, []);
  });

  test("a provider with no credential is sent no key, whatever the environment has", async () => {
    await using server = new ModelServer(undefined, { key: null });
    const row = { provider: "lab", model: "m1", reasoning: "low" };
    const program = `
      import { openModel } from "./runtime/agents/models/providers.ts";
      const config = { providers: { lab: ${JSON.stringify(server.provider(protocol))} } };
      const model = await openModel(${JSON.stringify(row)}, { config });
      const session = model.open({ system: "", tools: [], names: [] });
      console.log((await session.next("go", new AbortController().signal)).text);`;
    const names = ["ANTHROPIC", "OPENAI", "GOOGLE_GENERATIVE_AI", "AI_GATEWAY"];
    const env = Object.fromEntries(names.map((name) => [`${name}_API_KEY`, "from-outside"]));
    const done = await execute(Deno.execPath(), ["eval", program], { cwd: ROOT, env });
    assert.deepEqual(done, { code: 0, stdout: "done\n", stderr: "" });
    const sent = [...server.requests[0].headers.keys()];
    assert.deepEqual(sent.filter((name) => /key|authorization/.test(name)), []);
  });

  test("a redirect to another origin does not carry the key", async () => {
    await using other = new Web(() => status(404, "not here"));
    await using server = new ModelServer(() => Response.redirect(other.url, 307));
    await assert.rejects((await talk(server, protocol)).next(), { code: "stage_fault" });
    assert.ok(!JSON.stringify([...other.requests[0].headers]).includes(server.key));
  });

  test("limits, overload and broken streams are tried again, and leave no trace", async () => {
    const start = (request) => server.events(request, { text: "Lost words" }).slice(0, 2);
    await using server = new ModelServer(inTurn(
      status(429, "slow down", { "retry-after": "7" }),
      status(529, "overloaded"),
      events(OVERLOADED[protocol]),
      (request) => events(...start(request), OVERLOADED[protocol]),
      (request) => events(...start(request)),
      eventStream(""),
      { text: "Done." },
    ));
    const { next, retries } = await talk(server, protocol);
    assert.equal((await next()).text, "Done.");
    assert.deepEqual(retries[0], { reason: "HTTP 429: slow down", milliseconds: 7000 });
    assert.deepEqual(retries.slice(1).map(({ reason }) => reason), [
      ...["HTTP 529: overloaded", "busy now", "busy now"],
      ...Array(2).fill("the answer broke off before its end"),
    ]);
    assert.deepEqual(said(server.requests.at(-1)), ["user: go"]);
  });

  test("a connection that drops is tried again until the tries are spent", async () => {
    const head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ncontent-length: 99\r\n\r\n";
    const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const serving = (async () => {
      let count = 0;
      for await (using connection of listener) {
        await connection.read(new Uint8Array(65_536));
        if (count++ % 2) await connection.write(new TextEncoder().encode(`${head}data: {`));
      }
    })();
    const lab = { base_url: `http://127.0.0.1:${listener.addr.port}`, protocol };
    const { next, retries } = await converse(await contextOf({ lab }));
    await assert.rejects(next(), { code: "stage_fault", message: /7 tries, the connection broke/ })
      .finally(() => listener.close());
    await serving;
    assert.equal(retries.length, 6);
  });

  test("a lasting failure is a fault that names the provider and the reason", async () => {
    const page = "<!doctype html><title>Sign in</title>";
    const filtered = (request) =>
      eventStream(
        eventText(server.events(request, { text: "So", stop: "length" }))
          .replace(...FILTERED[protocol]),
      );
    await using server = new ModelServer();
    const { next, retries } = await talk(server, protocol);
    for (
      const [answer, reason] of [
        [status(400, `too long for ${server.key}`), /HTTP 400: too long for \[.*mock\]$/],
        [new Response(page, { status: 404 }), /HTTP 404: an HTML page, "Sign in"/],
        [new Response(page), /no model's answer, but an HTML page/],
        [status(200, "no such model"), /no such model/],
        [new Response('{"choices": ['), /no model's answer/],
        [events("{oops"), /its answer is malformed/],
        [filtered, /its content filter stopped the answer/],
      ]
    ) {
      server.answer = inTurn(answer);
      const error = await next().catch((error) => error);
      assert.equal(error.code, "stage_fault");
      assert.match(error.message, /^the provider lab failed for m1: /);
      assert.match(error.message, reason);
    }
    assert.deepEqual(retries, []);
  });

  test("an abort ends a request, before its answer or in the middle of it", async () => {
    for (const hasBegun of [false, true]) {
      const controller = new AbortController();
      const reason = new Error("time is up");
      const released = Promise.withResolvers();
      const stalled = async function* (request) {
        yield new TextEncoder().encode(eventText(server.events(request, {}).slice(0, 2)));
        await new Promise((resolve) => setTimeout(resolve, 20));
        controller.abort(reason);
        await released.promise;
      };
      await using server = new ModelServer((request) => {
        if (hasBegun) return eventStream(ReadableStream.from(stalled(request)));
        controller.abort(reason);
        return released.promise;
      });
      const { next, retries } = await talk(server, protocol);
      const error = await next("go", controller.signal).catch((error) => error);
      released.resolve({});
      assert.equal(error, reason);
      assert.deepEqual(retries, []);
    }
  });
}

Deno.test("a chat server that answers in one piece is understood", async () => {
  const call = (path) => ({ function: { name: "read", arguments: JSON.stringify({ path }) } });
  const signed = { ...call("a"), id: "c1", extra_content: { google: { thought_signature: "s" } } };
  const whole = (message, more) => Response.json({ choices: [{ message }], ...more });
  await using server = new ModelServer(inTurn(
    whole({ role: "assistant", content: null, tool_calls: [signed, call("b")] }, {
      usage: { prompt_tokens: 3, completion_tokens: 2 },
    }),
    whole({ content: "Done." }),
  ));
  const { next } = await talk(server, "openai-chat");
  const first = await next();
  assert.deepEqual(first.calls.map(({ input }) => input.path), ["a", "b"]);
  assert.equal(first.usage.total, 5);
  const last = await next(resultsOf(first));
  assert.deepEqual([last.text, last.stop, last.usage.total], ["Done.", "end", 0]);
  const [sentBack] = server.requests[1].raw.messages[2].tool_calls;
  assert.deepEqual(sentBack.extra_content, signed.extra_content);
});

Deno.test("pauses double, and a failure that outlasts them is a fault", async () => {
  await using server = new ModelServer(() => status(503, "down"));
  const { next, retries } = await talk(server, "openai-chat");
  await assert.rejects(next(), { code: "stage_fault", message: /after 7 tries, HTTP 503: down/ });
  assert.equal(server.requests.length, 7);
  for (const [index, { milliseconds }] of retries.entries()) {
    assert.ok(milliseconds >= 500 * 2 ** index && milliseconds <= 625 * 2 ** index);
  }
});

Deno.test("the wait that a provider asks for is taken in each of its forms", async () => {
  await using server = new ModelServer(inTurn(
    status(429, "a", { "retry-after-ms": "1500", "retry-after": "2" }),
    status(429, "b", { "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }),
    Response.json({ error: { details: [{ retryDelay: "31s" }] } }, { status: 429 }),
    status(429, "daily limit", { "retry-after": "7200" }),
  ));
  const { next, retries } = await talk(server, "openai-chat");
  await assert.rejects(next(), { code: "stage_fault", message: /wait of 7200.*daily limit/ });
  assert.deepEqual(retries.map(({ milliseconds }) => milliseconds), [1500, 0, 31_000]);
});

Deno.test("an account with no credit is not waited for", async () => {
  const error = { message: "check your plan", code: "insufficient_quota" };
  await using server = new ModelServer(() => Response.json({ error }, { status: 429 }));
  const { next, retries } = await talk(server, "openai-responses");
  await assert.rejects(next(), { code: "stage_fault", message: /check your plan/ });
  assert.deepEqual(retries, []);
});

Deno.test("a full context window is a fault, and a garbled call is asked for again", async () => {
  const ending = (usual, reason) => (request) =>
    eventStream(eventText(server.events(request, { text: "So" })).replace(usual, reason));
  await using server = new ModelServer(inTurn(
    ending("end_turn", "model_context_window_exceeded"),
    ending("STOP", "MALFORMED_FUNCTION_CALL"),
    ending("STOP", "LANGUAGE"),
    ending('"stop"', '"eos"'),
  ));
  await assert.rejects((await talk(server, "anthropic")).next(), { message: /context window/ });
  const { next, retries } = await talk(server, "google");
  await assert.rejects(next(), { code: "stage_fault", message: /ended with LANGUAGE/ });
  assert.match(retries[0].reason, /MALFORMED_FUNCTION_CALL/);
  assert.equal((await (await talk(server, "openai-chat")).next()).stop, "end");
});

Deno.test("an abort ends a pause", async () => {
  await using server = new ModelServer(() => status(429, "wait", { "retry-after": "500" }));
  const { config, gateway } = await contextOf({ lab: server.provider() }, { mock: [server.key] });
  const controller = new AbortController();
  const onRetry = () => setTimeout(() => controller.abort(new Error("stop")));
  const model = await openModel({ provider: "lab", model: "m1" }, { config, gateway });
  const conversation = model.open({ system: "", tools: [], names: [], onRetry });
  await assert.rejects(conversation.next("go", controller.signal), { message: "stop" });
});

Deno.test("reasoning is put in the terms that each model takes", async () => {
  const adaptive = (effort) => ({ thinking: { type: "adaptive" }, output_config: { effort } });
  const budget = (budget_tokens) => ({ thinking: { type: "enabled", budget_tokens } });
  const gemini = (thinkingConfig) => ({ generationConfig: { thinkingConfig } });
  await using server = new ModelServer(undefined, { key: null });
  for (
    const [protocol, model, reasoning, expected] of [
      ["anthropic", "claude-opus-5", "max", adaptive("max")],
      ["anthropic", "claude-opus-5", "minimal", adaptive("low")],
      ["anthropic", "claude-sonnet-4-6", "xhigh", adaptive("high")],
      ["anthropic", "claude-haiku-4-5", "medium", budget(8192)],
      ["anthropic", "claude-opus-4-20250514", "max", budget(24_576)],
      ["anthropic", "claude-opus-5", undefined, { thinking: undefined }],
      ["openai-responses", "gpt-5-mini", "minimal", { effort: "minimal" }],
      ["openai-responses", "gpt-6-sol", "minimal", { effort: "low" }],
      ["openai-responses", "alias", "xhigh", { effort: "xhigh" }],
      ["openai-chat", "qwen3", "high", { reasoning_effort: "high" }],
      ["openai-chat", "qwen3", undefined, { reasoning_effort: undefined }],
      ["google", "gemini-2.5-pro", "low", gemini({ thinkingBudget: 2048 })],
      ["google", "gemini-3-flash-preview", "minimal", gemini({ thinkingLevel: "minimal" })],
      ["google", "gemini-3.1-pro-preview", "max", gemini({ thinkingLevel: "high" })],
    ]
  ) {
    await (await talk(server, protocol, { model, reasoning })).next();
    const { raw } = server.requests.at(-1);
    const sent = { ...raw, ...raw.reasoning };
    for (const key of Object.keys(expected)) assert.deepEqual(sent[key], expected[key], model);
  }
});

Deno.test("Anthropic is asked to cache, and what it writes counts as input", async () => {
  const usage = { input: 100, output: 1, cache_read: 30, cache_write: 50 };
  await using server = new ModelServer(() => ({ usage }));
  const turn = await (await talk(server, "anthropic")).next();
  assert.deepEqual(turn.usage, { ...usage, total: 101 });
  assert.deepEqual(server.requests[0].raw.cache_control, { type: "ephemeral" });
});

Deno.test("OpenAI stores nothing, caches by session, and leaves arguments optional", async () => {
  await using server = new ModelServer();
  const { next } = await talk(server, "openai-responses", { model: "gpt-5.6" });
  await next();
  await next();
  const [first, second] = server.requests.map(({ raw }) => raw);
  assert.deepEqual([first.store, first.include], [false, ["reasoning.encrypted_content"]]);
  assert.ok(first.prompt_cache_key && first.prompt_cache_key === second.prompt_cache_key);
  assert.equal(first.tools[0].strict, false);
});

Deno.test("an unknown provider or a missing key is refused before any request", async () => {
  await using server = new ModelServer();
  const context = await contextOf({ lab: server.provider() });
  const open = (provider) => openModel({ provider, model: "m1" }, context);
  await assert.rejects(open("antropic"), { code: "invalid_config", message: /mean anthropic\?/ });
  await assert.rejects(open("constructor"), { code: "invalid_config" });
  for (const [provider, name] of [["lab", "mock"], ["google", "google"]]) {
    const hint = `rote token set ${name} < FILE`;
    await assert.rejects(open(provider), { code: "credential_missing", hint });
  }
  assert.deepEqual([server.requests, server.refusals], [[], []]);
});

Deno.test("an entry with a built-in name has its key if there is one, and its protocol", async () => {
  await using server = new ModelServer();
  const expected = { anthropic: "anthropic", google: "google", openai: "openai-chat" };
  for (const [provider, protocol] of Object.entries(expected)) {
    const providers = { [provider]: { base_url: `${server.provider(protocol).base_url}/` } };
    const keyed = await contextOf(providers, { [provider]: [server.key] });
    await (await converse(keyed, { provider })).next();
    assert.equal(server.requests.at(-1).protocol, protocol);
    const { next } = await converse(await contextOf(providers), { provider });
    await assert.rejects(next(), { code: "credential_rejected", message: /wants a key/ });
  }
  assert.equal(providerEndpoint("openai", { providers: {} }).protocol, "openai-responses");
});

Deno.test("a key belongs to the origin of its first use, though two start together", async () => {
  await using one = new ModelServer();
  await using other = new ModelServer();
  const providers = { lab: one.provider(), far: other.provider() };
  const context = await contextOf(providers, { mock: [one.key] });
  const [first, again, second] = await Promise.allSettled(
    ["lab", "lab", "far"].map((provider) => converse(context, { provider })),
  );
  assert.equal((await first.value.next()).text, "done");
  assert.equal(again.status, "fulfilled");
  assert.equal(second.reason.code, "credential_missing");
  assert.ok(
    second.reason.message.includes(`is for ${one.url}, and this is at ${other.url}`),
  );
  assert.equal(new Vault(context.gateway.home).find("mock").origin, one.url);
});

Deno.test("a key that is replaced for another origin in mid-run is not sent", async () => {
  await using server = new ModelServer();
  await using other = new Web();
  const context = await contextOf({ lab: server.provider() }, { mock: [server.key, server.url] });
  const { next } = await converse(context);
  const vault = new Vault(context.gateway.home);
  await vault.set("mock", "sk-of-the-other", other.url);
  context.gateway.vault.adopt(await vault.open());
  await assert.rejects(next(), { code: "credential_missing" });
  assert.deepEqual([server.requests, server.refusals], [[], []]);
});

Deno.test("a key of several lines is refused and not shown", async () => {
  await using server = new ModelServer();
  await assert.rejects(talk(server, "anthropic", { key: "one\ntwo" }), {
    code: "credential_missing",
    message: /mock has several lines, or characters that no key has$/,
  });
});

Deno.test("token set does not call a provider's key unused", async () => {
  const cli = new Cli();
  const set = async (name) =>
    (await cli.run(["token", "set", name], { stdin: "sk-0123456789" })).stderr;
  assert.equal(await set("anthropic"), "");
  assert.match(await set("mock"), /no adapter uses/);
  await using server = new ModelServer();
  writeFiles(cli.home, { "config.yaml": JSON.stringify({ providers: { a: server.provider() } }) });
  assert.equal(await set("mock"), "");
});

Deno.test("a fault in config.yaml is named with its place", () => {
  const faults = {
    "intelligences: {a: {provider: openai}}": /intelligences\.a.*model/,
    "intelligences: {a: {provider: p, model: m, reasoning: lots}}": /a\.reasoning .*minimal/,
    "intelligences: {a: {command: claude -p}}": /a\.command .*array/,
    "intelligences: {a: {command: [x], model: m}}": /model/,
    "providers: {a: {base_url: 'localhost:11434'}}": /a\.base_url must be an address/,
    "providers: {a: {base_url: 'http://'}}": /a\.base_url must be an address/,
    "providers: {a: {base_url: 'http://me:pw@a.test'}}": /no login, query or fragment; [a-z ]+$/,
    "providers: {a: {base_url: 'http://a.test', protocol: grpc}}": /protocol .*openai-chat/,
    "providers: {a: {base_url: 'http://a.test', api_key: k}}": /api_key/,
    "provider: {}": /provider/,
    "timeout: 1\ntimeout: 2": /line 2/,
  };
  for (const [text, message] of Object.entries(faults)) {
    assert.throws(() => readModelConfig(homeWith(text)), { code: "invalid_config", message }, text);
  }
});

Deno.test("config.yaml may be missing, empty, or saved on Windows", () => {
  const none = { options: {}, intelligences: {}, providers: {} };
  assert.deepEqual(readModelConfig(new Home(scratch())), none);
  for (const text of ["", "# later\n", "intelligences:\nproviders:\n  # local: …\n"]) {
    assert.deepEqual(readModelConfig(homeWith(text)), none);
  }
  const text = "\uFEFFintelligences:\r\n  default:\r\n    provider: p\r\n    model: qwen3:8b\r\n";
  assert.deepEqual(readModelConfig(homeWith(text)).intelligences, {
    default: { provider: "p", model: "qwen3:8b" },
  });
});

Deno.test("the manual's examples of config.yaml are valid", () => {
  for (const word of ["ollama", "codex"]) {
    const config = readModelConfig(homeWith(example("docs/models.md", "yaml", word)));
    assert.ok(Object.keys(config.intelligences).length > 1);
    for (const row of Object.values(config.intelligences)) {
      if (row.provider) providerEndpoint(row.provider, config);
    }
  }
});

Deno.test("the mock server refuses the histories that real services do", async () => {
  await using server = new ModelServer(undefined, { key: null });
  const user = { role: "user", content: [{ type: "text", text: "go" }] };
  const use = { type: "tool_use", id: "c", name: "read", input: {} };
  const call = { id: "c", function: { name: "read", arguments: "{}" } };
  const claude = (...content) => ({
    max_tokens: 9,
    messages: [user, { role: "assistant", content }, user],
  });
  for (
    const [path, body, reason] of [
      ["v1/messages", claude({ type: "text", text: "" }), /non-whitespace/],
      ["v1/messages", claude(use), /thinking block/],
      ["v1/messages", claude({ type: "thinking", thinking: "t" }, use), /signature/],
      ["v1/chat/completions", {
        messages: [user, { role: "assistant", tool_calls: [call] }, user],
      }, /no result/],
      ["v1/responses", { input: [user, { type: "function_call", call_id: "c" }] }, /reasoning/],
      ["v1beta/models/m:streamGenerateContent", {
        contents: [{ role: "model", parts: [{ functionCall: { name: "read" } }] }],
      }, /thought_signature/],
    ]
  ) {
    const options = { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(`${server.url}/${path}`, options);
    assert.match(await response.text(), reason);
    assert.equal(response.status, 400);
  }
});
