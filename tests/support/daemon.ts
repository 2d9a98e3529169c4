import * as browser from "../../runtime/actions/browser/messages.ts";
import { BrowserSession } from "../../runtime/actions/browser/session.ts";
import * as mcp from "../../runtime/adapters/mcp/messages.ts";
import { McpSession } from "../../runtime/adapters/mcp/session.ts";
import { Home } from "../../runtime/base/home.ts";
import { Daemon } from "../../runtime/daemon/server.ts";
import { Cli } from "./cli.ts";
import { IS_THOROUGH } from "./depth.ts";

const SERVICES = {
  [browser.SERVICE]: () => new BrowserSession(),
  [mcp.SERVICE]: () => new McpSession(),
};

/** A Cli that stops its daemon. Declare it with `await using`, after the servers that it talks to. */
export class DaemonCli extends Cli {
  /** Runs the daemon in the test's process, where Playwright and the MCP SDK are loaded only once. */
  async hostDaemon() {
    if (!IS_THOROUGH) await Daemon.start(new Home(this.home), SERVICES, { emptySeconds: Infinity });
    return this;
  }

  async [Symbol.asyncDispose]() {
    await this.ok("daemon", "stop");
  }
}
