import { sessionOf } from "../../../actions/call/workspace_call.ts";
import { openAdapter } from "../../../adapters/adapter.ts";
import { SERVICE } from "../../../adapters/mcp/messages.ts";
import { daemonStatus } from "../../../daemon/client.ts";
import { command, IGNORED_SESSION } from "../command.ts";
import { needsNoSession, sessionState } from "../init-session/session.ts";

export default command({
  takes: "ADAPTER",
  summary: "Exit 0 if the workspace has a session with the adapter or needs none, else 1",
  flags: { session: IGNORED_SESSION },
  examples: ["rote has-session adapter/notes"],
  async run([name], _flags, { home, openWorkspace }) {
    const adapter = (await openAdapter(home, name!)).state();
    if (adapter.protocol !== "mcp") return needsNoSession(adapter);
    const session = sessionOf(await openWorkspace());
    const isReady = (await daemonStatus(home))?.sessions.some((one) =>
      one.service === SERVICE && one.subject === adapter.id && one.session === session
    );
    return sessionState(adapter, session, isReady ?? false);
  },
});
