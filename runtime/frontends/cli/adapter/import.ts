import { command } from "../command.ts";
import { YES } from "./new-from-mcp.ts";

export default command({
  takes: "FILE",
  summary: "Add the MCP servers of another client's config; their secrets go into the vault",
  flags: { yes: YES },
  examples: ["rote adapter import .mcp.json"],
  run: async ([file], _flags, context) =>
    (await import("./mcp_import.ts")).importServers(file!, context),
});
