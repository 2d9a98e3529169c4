import { searchEntries } from "../../../../adapters/catalog/search.ts";
import { listEntries } from "../../../../adapters/catalog/store.ts";
import { table } from "../../../../base/format.ts";
import { command } from "../../command.ts";
import { UNCHECKED } from "./info.ts";

const NO_ENTRY = "any API that has a spec can be installed: ask the user for its address";

export default command({
  takes: "[QUERY...]",
  summary: "Find an API that can be installed by name; with no query, list them all",
  examples: ["rote adapter catalog search weather"],
  async run(words, _flags, { home }) {
    const matches = searchEntries(await listEntries(home), words.join(" "));
    const data = { matches, urls_checked: false };
    if (!matches[0]) {
      return { data, text: "no matches", note: NO_ENTRY, hints: ["rote help adapter new"] };
    }
    const rows = matches.map(({ id, title = "", description = "" }) => [id, title, description]);
    const hints = [`rote adapter catalog info ${matches[0].id}`];
    return { data, text: `${table(rows)}\n${UNCHECKED}`, hints };
  },
});
