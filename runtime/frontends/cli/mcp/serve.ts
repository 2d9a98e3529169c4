import { randomHex } from "../../../base/hash.ts";
import { outputFailureStatus } from "../../../base/standard_streams.ts";
import { delay } from "../../../base/time/delay.ts";
import type { McpTool } from "../../mcp/tool.ts";
import { command, type Context, PORT, usageError } from "../command.ts";
import { oneOf } from "../input.ts";
import { interruptible } from "../interrupt.ts";
import { log } from "../terminal.ts";

const TOKEN_VARIABLE = "ROTE_MCP_TOKEN";
const DEFAULT_PORT = 7683;
/** How long the calls that were cut off have to put their records in order. */
const GRACE_MILLISECONDS = 1000;

export default command({
  summary: "Give an MCP client the whole loop as tools, and each released Play as a tool",
  flags: {
    http: { help: `Serve on 127.0.0.1 and not on stdio, with ${TOKEN_VARIABLE} or a new token` },
    port: { ...PORT, help: `For --http: the port (${DEFAULT_PORT}), or 0 for any free one` },
    notes: { value: "MODE", help: "Add the tools for notes and tasks: essential or full" },
  },
  examples: [
    "rote mcp serve",
    "rote mcp serve --http --port 8700",
    "rote mcp serve --notes full",
  ],
  async run(_words, { http, port, notes }, context) {
    if (port !== undefined && !http) throw usageError("--port needs --http");
    const { McpService } = await import("../../mcp/service.ts");
    const { TOOLS } = await import("../../mcp/tools.ts");
    const tools = [...TOOLS, ...await toolsForNotes(notes, context)];
    const service = new McpService(context.home, tools);
    await interruptible(async (signal) => {
      if (http) {
        const { serveOverHttp } = await import("../../mcp/http.ts");
        await serveOverHttp(service, { port: port ?? DEFAULT_PORT, signal, ...access() });
      } else await (await import("../../mcp/stdio.ts")).serveOverStdio(service, signal);
      await Promise.race([service.settled(), delay(GRACE_MILLISECONDS)]);
    });
    // An outcome would be printed under --json, where only the protocol may be.
    Deno.exit(outputFailureStatus());
  },
});

/** The workspace is settled now, so that a later rote init does not take an agent's notes away. */
async function toolsForNotes(typed: string | undefined, context: Context): Promise<McpTool[]> {
  const mode = oneOf("notes", typed, ["essential", "full"]);
  if (mode === undefined) return [];
  const { noteTools } = await import("../../mcp/note_tools.ts");
  const { notesWorkspace } = await import("../../../agents/notes/store.ts");
  return noteTools(mode, notesWorkspace(context.home, context.workspace));
}

/** A token that the user chose is not printed. */
function access(): { token: string; onListen(url: string): void } {
  const chosen = Deno.env.get(TOKEN_VARIABLE)?.trim();
  if (chosen && !/^[!-~]{16,}$/.test(chosen)) {
    throw usageError(`${TOKEN_VARIABLE} must be at least 16 characters of ASCII, with no space`);
  }
  // No program that the server starts has a use for it.
  Deno.env.delete(TOKEN_VARIABLE);
  const token = chosen || randomHex(32);
  const shown = chosen ? `the value of ${TOKEN_VARIABLE}` : token;
  return { token, onListen: (url) => log(`serving MCP at ${url}\nbearer token: ${shown}\n`) };
}
