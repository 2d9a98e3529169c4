import { findEntry, type ListedEntry } from "../../../../adapters/catalog/store.ts";
import { table } from "../../../../base/format.ts";
import { shellQuote } from "../../../../base/text.ts";
import { type Advice, command } from "../../command.ts";
import { settingText } from "../info.ts";

export const UNCHECKED = "The catalog's URLs were not checked live.";

export default command({
  takes: "ID",
  summary: "Show what installing a catalog entry would fetch and set",
  examples: ["rote adapter catalog info stripe"],
  async run([id], _flags, { home }) {
    const entry = await findEntry(home, id!);
    const rows = Object.entries(entry).map(([key, value]) => [key, settingText(value)]);
    const data = { ...entry, urls_checked: false };
    return { data, text: `${table(rows)}\n${UNCHECKED}`, ...installAdvice(entry) };
  },
});

function installAdvice({ id, base_url_example: example }: ListedEntry): Advice {
  const install = `rote adapter new ${id} --yes`;
  if (!example) return { hints: [install] };
  const withAddress = `${install} --base-url ${shellQuote(example)}`;
  return { note: `with the address of your own site: ${withAddress}` };
}
