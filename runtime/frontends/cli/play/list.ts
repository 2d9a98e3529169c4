import { clip, oneLine } from "../../../base/text.ts";
import { listSummaries, type PlaySummary } from "../../../lifecycle/search/summaries.ts";
import { command } from "../command.ts";

export default command({
  summary: "List the Plays that can be run by name, drafts too",
  examples: ["rote play list"],
  async run(_words, _flags, { home, warn }) {
    const plays = await listSummaries(home, warn);
    const rows = plays.map((play) => [play.name, play.status, ...cellsOf(play)]);
    return { data: { plays }, rows };
  },
});

export function cellsOf({ version, parameters, description }: PlaySummary): string[] {
  return [oneLine(version ?? ""), parameters.join(" "), clip(oneLine(description), 90)];
}
