import { adapterInfo } from "../../../adapter_admin/manage.ts";
import { openAdapter } from "../../../adapters/adapter.ts";
import { SETTINGS } from "../../../adapters/settings.ts";
import { command } from "../command.ts";
import { settingText } from "./info.ts";

export default command({
  takes: "ID",
  summary: "List the settings that adapter set can change",
  examples: ["rote adapter keys gitea"],
  async run([id], _flags, { home }) {
    const info = adapterInfo(home, await openAdapter(home, id!));
    const keys = Object.entries(SETTINGS)
      .map(([key, { help }]) => ({ key, value: info[key as keyof typeof SETTINGS], help }));
    const lines = keys.map(({ key, value, help }) => `${key} = ${settingText(value)}\n  ${help}`);
    return { data: { keys }, text: lines.join("\n") };
  },
});
