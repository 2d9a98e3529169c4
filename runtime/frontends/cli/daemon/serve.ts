import * as browser from "../../../actions/browser/messages.ts";
import { BrowserSession } from "../../../actions/browser/session.ts";
import * as mcp from "../../../adapters/mcp/messages.ts";
import { McpSession } from "../../../adapters/mcp/session.ts";
import { Daemon } from "../../../daemon/server.ts";
import { command } from "../command.ts";

export default command({
  summary: "Run the daemon in the foreground; rote starts it by itself when it needs it",
  examples: ["rote daemon serve"],
  async run(_words, _flags, { home }) {
    const daemon = await Daemon.start(home, {
      [mcp.SERVICE]: () => new McpSession(),
      [browser.SERVICE]: () => new BrowserSession(),
    });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      Deno.addSignalListener(signal, () => daemon.stop());
    }
    // One connection's stray failure must not leave the servers of all others without an owner.
    addEventListener("unhandledrejection", (event) => event.preventDefault());
    await daemon.finished;
    return { data: { stopped: true } };
  },
});
