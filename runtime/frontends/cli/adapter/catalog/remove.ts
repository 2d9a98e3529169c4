import { command } from "../../command.ts";
import { loadStore } from "./store.ts";

export default command({
  takes: "NAME",
  summary: "Remove a catalog of your own; adapters that came from it stay",
  examples: ["rote adapter catalog remove team"],
  async run([name], _flags, { home }) {
    (await loadStore()).removeCatalog(home, name!);
    return { data: { name }, text: `removed the catalog ${name}` };
  },
});
