import { plural } from "../../../base/text.ts";
import {
  isReleased,
  listSummaries,
  rebuildSummaries,
} from "../../../lifecycle/search/summaries.ts";
import { command } from "../command.ts";

export default command({
  summary: "Count the Plays in the index, which keeps itself up to date",
  flags: { rebuild: { help: "Read every Play's name, status and tags from its file again" } },
  examples: ["rote play index --rebuild"],
  async run(_words, { rebuild }, { home, warn }) {
    const cards = await (rebuild ? rebuildSummaries : listSummaries)(home, warn);
    const released = cards.filter(isReleased).length;
    return {
      data: { plays: cards.length, released, rebuilt: rebuild },
      text: `indexed ${plural(cards.length, "Play")}; a search finds the ${released} released`,
    };
  },
});
