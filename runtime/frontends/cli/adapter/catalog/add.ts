import { addCatalog, listCatalogs, overlapsOf } from "../../../../adapters/catalog/store.ts";
import { plural } from "../../../../base/text.ts";
import { command } from "../../command.ts";

export default command({
  takes: "[NAME] SOURCE",
  summary: "Copy a catalog of your own from a JSON or YAML file or URL, or update the copy",
  examples: ["rote adapter catalog add team https://example.com/apis.yaml"],
  async run(words, _flags, { home, warn }) {
    const from = words.at(-1)!;
    const others = await listCatalogs(home);
    const added = await addCatalog(home, words.length > 1 ? words[0]! : nameFor(from), from);
    for (const { id, used, hidden } of overlapsOf(added, others)) {
      warn(`${id} in the catalog ${used} hides the one in ${hidden}`);
    }
    const { name, source, entries } = added;
    return {
      data: { name, source, adapters: entries.length },
      text: `${name}: ${plural(entries.length, "adapter")}`,
      hints: ["rote adapter catalog search"],
    };
  },
});

/** The file's name, without its suffix. */
function nameFor(source: string): string {
  const file = source.replace(/^(https?:[^?#]*).*/i, "$1").split("/").findLast(Boolean) ?? "";
  return file.replace(/\.\w+$/, "").replace(/[^\w.-]+/g, "-");
}
