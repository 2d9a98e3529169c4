import { operationHeadings } from "../../../actions/call/probe.ts";
import { openAdapter } from "../../../adapters/adapter.ts";
import { shellQuote } from "../../../base/text.ts";
import { command, IGNORED_SESSION } from "../command.ts";
import { operationLine } from "../probe/probe.ts";

export default command({
  takes: "adapter/ID",
  summary: "List all the operations of an adapter, a line each",
  flags: { session: IGNORED_SESSION },
  examples: ["rote tools adapter/gitea"],
  async run([endpoint], _flags, { home }) {
    const adapter = await openAdapter(home, endpoint!.replace(/^\//, ""));
    const tools = operationHeadings(adapter);
    const lines = tools.map((tool) => `${operationLine(tool)}  ${tool.summary}`.trimEnd());
    return {
      data: { adapter: adapter.id, tools },
      text: lines.join("\n") || "no operations",
      hints: tools.slice(0, 1).map(({ name }) => `rote ${adapter.id}_probe ${shellQuote(name)}`),
    };
  },
});
