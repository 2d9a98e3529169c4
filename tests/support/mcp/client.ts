import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { fetchWhole } from "../../../runtime/base/content_encoding.ts";
import { randomHex } from "../../../runtime/base/hash.ts";
import { Home } from "../../../runtime/base/home.ts";
import { parseJson } from "../../../runtime/base/json.ts";
import { LineSplitter } from "../../../runtime/daemon/lines.ts";
import { serveOverHttp } from "../../../runtime/frontends/mcp/http.ts";
import { McpService } from "../../../runtime/frontends/mcp/service.ts";
import { TOOLS } from "../../../runtime/frontends/mcp/tools.ts";
import { BIN, playSource, writeFiles } from "../cli.ts";
import { IS_THOROUGH } from "../depth.ts";

export const STATELESS = "2026-07-28";
export const WAYS = ["stdio", "http"].flatMap((over) =>
  ["initialize", STATELESS].map((era) => ({ over, era }))
);
export const YES = { action: "accept", content: {} };

export async function* linesOf(stream) {
  const splitter = new LineSplitter();
  for await (const chunk of stream) yield* splitter.push(chunk);
}

export function spawn(rote, flags = [], env = {}) {
  return new Deno.Command(BIN, {
    args: ["mcp", "serve", ...flags],
    cwd: rote.cwd,
    env: { ...rote.env, ...env },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

export async function serveHttp(rote, env, flags = []) {
  const child = spawn(rote, ["--http", "--port", "0", ...flags], env);
  const log = linesOf(child.stderr);
  const lastWord = async () => (await log.next()).value.split(" ").at(-1);
  return {
    url: await lastWord(),
    token: await lastWord(),
    async [Symbol.asyncDispose]() {
      child.kill();
      await Promise.all([child.status, child.stdin.close(), child.stdout.cancel()]);
      assert.deepEqual(await Array.fromAsync(log), []);
    },
  };
}

/** The same server in the test's process, where the MCP SDK is loaded only once. */
async function hostHttp(rote) {
  const [stopper, listening, token] = [
    new AbortController(),
    Promise.withResolvers(),
    randomHex(16),
  ];
  const service = new McpService(new Home(rote.home), TOOLS);
  const options = { port: 0, token, signal: stopper.signal, onListen: listening.resolve };
  const served = serveOverHttp(service, options);
  return {
    url: await Promise.race([listening.promise, served]),
    token,
    async [Symbol.asyncDispose]() {
      stopper.abort();
      await served;
      await service.settled();
    },
  };
}

/**
 * The official client. With `asks`, its user gives `answer` to each question. The server is a
 * process of its own over stdio, with `flags` and with ROTE_ALL_TESTS.
 */
export async function connect(
  rote,
  { over = "http", era = STATELESS, asks = true, flags = [], ...more } = {},
) {
  const isHosted = flags.length === 0 && !IS_THOROUGH;
  const http = over === "http" && await (isHosted ? hostHttp(rote) : serveHttp(rote, {}, flags));
  const client = new Client({ name: "tester", version: "1" }, {
    capabilities: asks ? { elicitation: { form: {} } } : {},
    versionNegotiation: { mode: era === STATELESS ? { pin: era } : "legacy" },
    ...more,
  });
  const session = {
    client,
    questions: [],
    answer: () => YES,
    async call(name, given, options) {
      const { content, isError } = await client.callTool({ name, arguments: given }, options);
      const result = parseJson(content[0].text);
      assert.equal(isError ?? false, "error" in result);
      return result;
    },
    async ok(name, given) {
      const result = await session.call(name, given);
      assert.equal(result.error, undefined);
      return result;
    },
    async fails(code, name, given) {
      const { error } = await session.call(name, given);
      assert.equal(error?.code, code, error?.message);
      return `${error.message}\n${error.hint}`;
    },
    async [Symbol.asyncDispose]() {
      await client.close();
      if (http) await http[Symbol.asyncDispose]();
    },
  };
  if (asks) {
    client.setRequestHandler("elicitation/create", ({ params }) => {
      session.questions.push(params.message);
      return session.answer(params);
    });
  }
  await client.connect(
    http
      ? new StreamableHTTPClientTransport(new URL(http.url), {
        // With Deno's own, a call can no longer be cancelled once garbage has been collected.
        fetch: fetchWhole,
        requestInit: { headers: { authorization: `Bearer ${http.token}` } },
      })
      : new StdioClientTransport({
        command: BIN,
        args: ["mcp", "serve", ...flags],
        cwd: rote.cwd,
        env: { ...Deno.env.toObject(), ...rote.env },
      }),
  );
  return session;
}

/** The arguments of call_operation for the test shop. */
export function shopCall(operation, given = {}, more = {}) {
  return { workspace: "w", adapter: "shop", operation, arguments: given, ...more };
}

export function shopStep(method, params = {}, more = {}) {
  return { endpoint: "adapter/shop", method, params, ...more };
}

/** Puts a released Play into the home. */
export function install(rote, name, front = {}, body, folder = name) {
  const metadata = { execution_model: "steps_with_presentation", status: "released" };
  const source = playSource({ name, metadata, ...front }, body);
  writeFiles(rote.home, { [`flows/${folder}/main.ts`]: source });
}

export const NOTING = {
  parameters: [{ name: "text", required: true }],
  write_permissions: [{ adapter: "shop", tool: "addNote" }],
  steps: { note: shopStep("addNote", { text: "$text" }) },
};
