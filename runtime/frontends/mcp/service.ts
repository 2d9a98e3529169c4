/** What the server answers, for any transport and any version of the protocol. */
import {
  type CallToolRequest,
  type CallToolResult,
  type InputRequiredResult,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { unwrapNumbers, wrapNumbers } from "../../adapters/mcp/numbers.ts";
import { asRoteError } from "../../base/errors.ts";
import { Home } from "../../base/home.ts";
import { type JsonObject, parseJson, stringifyJson } from "../../base/json.ts";
import { byteLength } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { callerOf, type McpCaller } from "./caller.ts";
import { PATIENCE_MILLISECONDS, Questions, Unanswered } from "./consent.ts";
import { findPlayTool, listPlayTools } from "./play_tools.ts";
import { resultText } from "./results.ts";
import type { Failed, McpTool, ToolContext } from "./tool.ts";
import { INSTRUCTIONS } from "./tools.ts";

const PLAYS_IN_A_PAGE = 100;

export class McpService {
  readonly home: Home;
  readonly #tools: Map<string, McpTool>;
  readonly #questions = new Questions();
  readonly #calls = new Set<Promise<unknown>>();

  /** `tools` are listed before the Plays. */
  constructor(home: Home, tools: McpTool[]) {
    this.home = home;
    this.#tools = new Map(tools.map((tool) => [tool.listing.name, tool]));
  }

  /** The SDK wants one for each connection, session or stateless request. */
  server(): Server {
    const server = new Server({ name: "rote", version: VERSION }, {
      capabilities: { tools: { listChanged: true } },
      instructions: INSTRUCTIONS,
      inputRequired: { roundTimeoutMs: PATIENCE_MILLISECONDS },
    });
    server.setRequestHandler("tools/list", ({ params }) => this.#list(params?.cursor));
    server.setRequestHandler("tools/call", ({ params }, context) => {
      const call = this.#call(params, callerOf(server, context, this.#questions));
      this.#calls.add(call);
      return call.finally(() => this.#calls.delete(call));
    });
    return server;
  }

  /** Waits until the calls under way have ended, and have stored their outcome. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#calls);
  }

  async playTools(): Promise<ListToolsResult["tools"]> {
    using home = this.#freshHome();
    const listings = await listPlayTools(home, [...this.#tools.keys()]);
    return JSON.parse(wrapNumbers(stringifyJson(listings)));
  }

  /** The cursor is the last name that was listed, so a release meanwhile moves no other Play. */
  async #list(cursor: string | undefined): Promise<ListToolsResult> {
    const fixed = cursor ? [] : [...this.#tools.values()].map(({ listing }) => listing);
    const rest = (await this.playTools()).filter(({ name }) => name > (cursor ?? ""));
    const page = rest.slice(0, PLAYS_IN_A_PAGE);
    const next = rest.length > page.length && { nextCursor: page.at(-1)!.name };
    return { tools: [...fixed, ...page], ...next };
  }

  async #call(
    { name, arguments: wrapped = {} }: CallToolRequest["params"],
    caller: McpCaller,
  ): Promise<CallToolResult | InputRequiredResult> {
    const sent = unwrapNumbers(JSON.stringify(wrapped));
    const warnings = new Set<string>();
    using home = this.#freshHome();
    const warn = (message: string) => void warnings.add(message);
    const context = { ...caller, frontEnd: "mcp" as const, home, warn };
    const result = await this.#run(name, parseJson(sent) as JsonObject, context);
    if (result instanceof Unanswered) return result.result;
    const text = resultText(result, [...warnings]);
    home.charge({ sent: byteLength(sent), received: byteLength(text) });
    return { content: [{ type: "text", text }], ...result.error && { isError: true } };
  }

  async #run(name: string, given: JsonObject, context: ToolContext): Promise<Failed | Unanswered> {
    try {
      const tool = this.#tools.get(name) ??
        await findPlayTool(context.home, name, [...this.#tools.keys()]);
      if (tool) return await tool.run(given, context);
    } catch (error) {
      return error instanceof Unanswered ? error : { error: asRoteError(error) };
    }
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `there is no tool ${name}`);
  }

  /** Calls run at the same time, so each needs its own open stores and its own count of traffic. */
  #freshHome(): Home & Disposable {
    const home = new Home(this.home.root);
    for (const [adapter, secret] of this.home.lentSecrets) home.lentSecrets.set(adapter, secret);
    return Object.assign(home, { [Symbol.dispose]: () => home.close() });
  }
}
