import { join } from "node:path";
import { execute, ROOT } from "../cli.ts";
import { DaemonCli } from "../daemon.ts";
import { Answers } from "./answers.ts";
import { jsonText, Web } from "../servers.ts";

const script = (
  name,
) => [
  Deno.execPath(),
  "run",
  "-A",
  "--no-config",
  "--no-lock",
  join(ROOT, "tests/support/mcp", name),
];

/** The command lines of the stdio servers. */
export const ITEMS = script("items.ts");
export const QUIRKS = script("quirks.ts");
export const READER = script("reader.ts");

export class McpCli extends DaemonCli {
  /** Adds the adapter "shop", and opens the workspace "w". */
  async add(...words) {
    await this.ok("adapter", "new-from-mcp", "shop", ...words);
    await this.ok("adapter", "set", "shop", "write_guard", "audit");
    await this.ok("init", "w");
    return this;
  }

  async payload(operation, args = {}, ...flags) {
    const address = await this.call(operation, args, ...flags);
    return JSON.parse(await this.ok(address, ".", ...flags));
  }
}

/** A process that has ended and that nobody has reaped yet does not count. */
export async function isRunning(pid) {
  const stat = await Deno.readTextFile(`/proc/${pid}/stat`).catch(() => undefined);
  if (Deno.build.os === "linux") return stat !== undefined && !/\) Z /.test(stat);
  return /^[^Z]/.test((await execute("ps", ["-o", "stat=", "-p", String(pid)])).stdout.trim());
}

const event = (data, name = "message") => `event: ${name}\r\ndata: ${data}\r\n\r\n`;
const EVENTS = { "content-type": "text/event-stream" };

/** An HTTP server of the `initialize` era. It answers as "json", as "events", or by old "sse". */
export class McpWeb extends Web {
  answers = new Answers();
  sessions = new Set();
  started = 0;
  tokens = undefined;
  forgets = false;
  #streams = new Map();

  constructor(style = "json") {
    super((request) => {
      const token = request.headers.get("authorization")?.replace("Bearer ", "");
      if (this.tokens && !this.tokens.includes(token)) return jsonText('{"error":"who?"}', 401);
      return style === "sse" ? this.#old(request) : this.#streamable(request, style);
    });
    this.address = `${this.url}/mcp`;
  }

  #streamable({ method, headers, body }, style) {
    if (method === "GET") return new Response(null, { status: 405 });
    let session = headers.get("mcp-session-id");
    if (method === "DELETE") return this.sessions.delete(session);
    const asked = JSON.parse(body).method;
    if (asked === "initialize") this.sessions.add(session = `s${++this.started}`);
    if (this.forgets && asked === "tools/call") this.sessions.clear();
    if (!this.sessions.has(session)) return jsonText("{}", session ? 404 : 400);
    const answer = this.answers.to(body);
    if (!answer) return new Response(null, { status: 202 });
    const type = style === "json" ? { "content-type": "application/json" } : EVENTS;
    return new Response(style === "json" ? answer : event(answer), {
      headers: { ...type, "mcp-session-id": session },
    });
  }

  #old({ method, query, body }) {
    if (method === "GET") {
      const id = `1234567890123456789${++this.started}`;
      const start = (controller) => {
        this.#streams.set(id, controller);
        controller.enqueue(event(`messages?id=${id}`, "endpoint"));
      };
      const stream = new ReadableStream({ start }).pipeThrough(new TextEncoderStream());
      return new Response(stream, { headers: EVENTS });
    }
    if (!this.#streams.has(query.id)) return new Response(null, { status: 405 });
    const answer = this.answers.to(body);
    if (answer) this.#streams.get(query.id).enqueue(event(answer));
    return new Response(null, { status: 202 });
  }
}
