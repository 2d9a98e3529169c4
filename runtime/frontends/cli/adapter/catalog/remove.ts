import { removeCatalog } from "../../../../adapters/catalog/store.ts";
import { command } from "../../command.ts";

export default command({
  takes: "NAME",
  summary: "Remove a catalog of your own; adapters that came from it stay",
  examples: ["rote adapter catalog remove team"],
  run([name], _flags, { home }) {
    removeCatalog(home, name!);
    return { data: { name }, text: `removed the catalog ${name}` };
  },
});
