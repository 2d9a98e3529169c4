import { adapterInfo } from "../../../adapter_admin/manage.ts";
import { listAdapters } from "../../../adapters/adapter.ts";
import { plural } from "../../../base/text.ts";
import { command } from "../command.ts";
import { lacksCredential } from "../shared/next_steps.ts";

export default command({
  summary: "List the installed adapters",
  examples: ["rote adapter list"],
  run(_words, _flags, { home }) {
    const adapters = listAdapters(home).map((adapter) => adapterInfo(home, adapter));
    const rows = adapters.map((info) => [
      info.id,
      plural(info.operations, "operation"),
      info.base_url ?? "no base URL",
      lacksCredential(info) ? "no credential" : "",
    ]);
    const hints = rows.length > 0 ? [] : ["rote adapter catalog search", "rote help adapter new"];
    return { data: { adapters }, rows, ifEmpty: "no adapters", hints };
  },
});
