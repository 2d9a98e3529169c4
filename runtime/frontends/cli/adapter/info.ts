import { adapterInfo } from "../../../adapter_admin/manage.ts";
import { openAdapter } from "../../../adapters/adapter.ts";
import { command } from "../command.ts";

export default command({
  takes: "ID",
  summary: "Show an adapter's API and settings",
  examples: ["rote adapter info gitea"],
  async run([id], _flags, { home }) {
    const info = adapterInfo(home, await openAdapter(home, id!));
    const rows = Object.entries(info).map(([key, value]) => [key, settingText(value)]);
    return { data: info, rows: rows.filter(([, text]) => text !== "") };
  },
});

/** A setting as `adapter set` takes it. */
export function settingText(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  if (value === null || typeof value !== "object") return String(value ?? "");
  return Object.keys(value).length === 0 ? "" : JSON.stringify(value);
}
