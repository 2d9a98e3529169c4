import { adapterInfo } from "../../../adapter_admin/manage.ts";
import { openAdapter, removeAdapter } from "../../../adapters/adapter.ts";
import { endSessionsOf } from "../../../daemon/client.ts";
import { command, IGNORED_YES } from "../command.ts";

export default command({
  takes: "ID",
  summary: "Remove an adapter; its credential stays in the vault",
  flags: { yes: IGNORED_YES },
  examples: ["rote adapter remove gitea"],
  async run([id], _flags, { home }) {
    const adapter = await openAdapter(home, id!);
    const info = adapterInfo(home, adapter);
    removeAdapter(home, adapter);
    if (info.protocol === "mcp") await endSessionsOf(home, info.id);
    const hints = info.credential_set ? [`rote token remove ${info.credential}`] : [];
    return { data: { id: info.id }, text: `removed ${info.id}`, hints };
  },
});
