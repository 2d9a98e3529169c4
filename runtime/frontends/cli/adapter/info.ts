import { adapterInfo } from "../../../adapter_admin/manage.ts";
import { openAdapter } from "../../../adapters/adapter.ts";
import { table } from "../../../base/format.ts";
import { command } from "../command.ts";
import { settingText } from "./catalog/info.ts";

export default command({
  takes: "ID",
  summary: "Show an adapter's API and settings",
  examples: ["rote adapter info gitea"],
  async run([id], _flags, { home }) {
    const info = adapterInfo(home, await openAdapter(home, id!));
    const rows = Object.entries(info).map(([key, value]) => [key, settingText(value)]);
    return { data: info, text: table(rows.filter(([, text]) => text !== "")) };
  },
});
