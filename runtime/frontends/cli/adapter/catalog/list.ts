import { table } from "../../../../base/format.ts";
import { plural } from "../../../../base/text.ts";
import { command } from "../../command.ts";
import { loadStore } from "./store.ts";

export default command({
  summary: "List the catalogs, in the order in which they are consulted",
  examples: ["rote adapter catalog list"],
  async run(_words, _flags, { home }) {
    const catalogs = (await loadStore()).listCatalogs(home)
      .map(({ name, source, entries }) => ({ name, source, adapters: entries.length }));
    const rows = catalogs.map((
      one,
    ) => [one.name, plural(one.adapters, "adapter"), one.source ?? ""]);
    return { data: { catalogs }, text: table(rows), hints: ["rote adapter catalog search"] };
  },
});
