import { openAdapter } from "../../../adapters/adapter.ts";
import { call } from "../../../api/call.ts";
import { callOutcome } from "../call/call.ts";
import { command, IGNORED_SESSION } from "../command.ts";

export default command({
  takes: "ENDPOINT",
  summary: "List the resources of an MCP server, as @N",
  flags: { session: IGNORED_SESSION },
  examples: ["rote resources adapter/docs"],
  async run([endpoint], _flags, { home, ask }) {
    const adapter = await openAdapter(home, endpoint!);
    if (!adapter.operation("resources/list")?.auxiliary) {
      return { data: { id: null }, text: `${adapter.id} has no resources` };
    }
    const input = { adapter: adapter.id, operation: "resources/list" };
    return callOutcome(adapter.id, await ask(call, input));
  },
});
