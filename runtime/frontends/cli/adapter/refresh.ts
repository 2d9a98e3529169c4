import { refreshAdapter } from "../../../adapter_admin/manage.ts";
import { plural } from "../../../base/text.ts";
import { command } from "../command.ts";

export default command({
  takes: "ID",
  summary: "Read the spec from its source again, and index it if it has changed",
  examples: ["rote adapter refresh gitea"],
  async run([id], _flags, { home, warn }) {
    const info = await refreshAdapter(home, id!, warn);
    const state = info.changed ? "changed" : "unchanged";
    return { data: info, text: `${info.id}: ${plural(info.operations, "operation")}, ${state}` };
  },
});
