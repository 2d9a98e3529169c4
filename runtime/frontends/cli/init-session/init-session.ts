import { Gateway } from "../../../actions/call/gateway.ts";
import { sessionOf } from "../../../actions/call/workspace_call.ts";
import { baseUrlOf, openAdapter } from "../../../adapters/adapter.ts";
import { openSession } from "../../../adapters/mcp/request.ts";
import { askBroker } from "../../broker/client.ts";
import { frontEndHere } from "../ask.ts";
import { command, IGNORED_SESSION } from "../command.ts";
import { needsNoSession, sessionState } from "./session.ts";

export default command({
  takes: "ADAPTER",
  summary: "Start the workspace's session with an MCP server; the first call would do so too",
  flags: { session: IGNORED_SESSION },
  examples: ["rote init-session adapter/notes"],
  async run([name], _flags, { home, openWorkspace, warn }) {
    if (frontEndHere() === "script") {
      await askBroker({ type: "preflight", adapters: [name!] });
      return { data: {} };
    }
    const adapter = (await openAdapter(home, name!)).state();
    if (adapter.protocol !== "mcp") return needsNoSession(adapter);
    const session = sessionOf(await openWorkspace());
    await using gateway = await Gateway.open(home, { session, warn });
    await openSession(baseUrlOf(adapter)!, gateway.connection(adapter));
    return sessionState(adapter, session, true);
  },
});
