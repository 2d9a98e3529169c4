import type { ListedEntry } from "../../../../adapters/catalog/store.ts";
import { table } from "../../../../base/format.ts";
import { shellQuote } from "../../../../base/text.ts";
import { type Advice, command } from "../../command.ts";
import { loadStore, UNCHECKED } from "./store.ts";

export default command({
  takes: "ID",
  summary: "Show what installing a catalog entry would fetch and set",
  examples: ["rote adapter catalog info stripe"],
  async run([id], _flags, { home }) {
    const entry = (await loadStore()).findEntry(home, id!);
    const rows = Object.entries(entry).map(([key, value]) => [key, settingText(value)]);
    return {
      data: { ...entry, urls_checked: false },
      text: `${table(rows)}\n${UNCHECKED}`,
      ...installAdvice(entry),
    };
  },
});

function installAdvice({ id, base_url_example: example }: ListedEntry): Advice {
  const install = `rote adapter new ${id} --yes`;
  if (!example) return { hints: [install] };
  return {
    note: `with the address of your own site: ${install} --base-url ${shellQuote(example)}`,
  };
}

/** A setting as `adapter set` takes it. */
export function settingText(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  if (value === null || typeof value !== "object") return String(value ?? "");
  return Object.keys(value).length === 0 ? "" : JSON.stringify(value);
}
