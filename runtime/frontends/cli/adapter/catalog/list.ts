import { listCatalogs } from "../../../../adapters/catalog/store.ts";
import { plural } from "../../../../base/text.ts";
import { command } from "../../command.ts";

export default command({
  summary: "List the catalogs, in the order in which they are consulted",
  examples: ["rote adapter catalog list"],
  async run(_words, _flags, { home }) {
    const catalogs = (await listCatalogs(home))
      .map(({ name, source, entries }) => ({ name, source, adapters: entries.length }));
    const rows = catalogs
      .map(({ name, adapters, source }) => [name, plural(adapters, "adapter"), source ?? ""]);
    return { data: { catalogs }, rows, hints: ["rote adapter catalog search"] };
  },
});
