import { readServers } from "../../../adapter_admin/mcp_config.ts";
import { type ImportedServer, importServer } from "../../../adapter_admin/mcp_import.ts";
import { RoteError } from "../../../base/errors.ts";
import { oneLine, plural } from "../../../base/text.ts";
import { command, IGNORED_YES } from "../command.ts";

export default command({
  takes: "FILE",
  summary: "Add the MCP servers of another client's config; their secrets go into the vault",
  flags: { yes: IGNORED_YES },
  examples: ["rote adapter import .mcp.json"],
  async run([file], _flags, { home, warn }) {
    const servers: ImportedServer[] = [];
    for (const [name, server] of readServers(file!)) {
      servers.push(await importServer(name, server, { file: file!, home, warn }));
    }
    const rows = servers.map((one) => [one.id || oneLine(one.name), one.status, detailOf(one)]);
    const failures = servers.filter((one) => one.status === "failed");
    const names = failures.map(({ name }) => oneLine(name)).join(", ");
    const error = failures[0] && new RoteError(
      failures[0].error.code,
      `cannot import ${failures.length} of ${plural(servers.length, "server")}: ${names}`,
      { hint: failures[0].error.hint ?? undefined },
    );
    return { data: { servers }, rows, error };
  },
});

function detailOf(server: ImportedServer): string {
  if (server.status === "disabled") return "";
  if (server.status === "failed") return oneLine(server.error.message);
  const stored = server.credentials.join(", ");
  return plural(server.operations, "tool") + (stored && `; in the vault: ${stored}`);
}
