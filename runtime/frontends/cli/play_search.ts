import { clip, oneLine, plural, shellQuote } from "../../base/text.ts";
import type { Card } from "../../lifecycle/search/summaries.ts";
import { command } from "./command.ts";
import { table } from "../../base/format.ts";
import { wholeNumber } from "./input.ts";

const MATCHES_SHOWN = 10;

export const commands = [
  command({
    name: "play list",
    summary: "List the Plays that can be run by name, drafts too",
    examples: ["rote play list"],
    async run(_words, _flags, { home, warn }) {
      const plays = await (await import("../../lifecycle/search/summaries.ts")).listCards(
        home,
        warn,
      );
      const rows = plays.map((play) => [play.name, play.status, ...cellsOf(play)]);
      return { data: { plays }, text: table(rows) };
    },
  }),
  command({
    name: "play search",
    takes: "[WORDS...]",
    summary: "Find released Plays by what they do; with no words, list them all",
    flags: { limit: { value: "N", help: `The most matches to show (${MATCHES_SHOWN})` } },
    examples: ['rote play search "latest comments of a repository"'],
    async run(words, flags, { home, warn }) {
      const { isReleased, listCards } = await import("../../lifecycle/search/summaries.ts");
      const { rank } = await import("../../lifecycle/search/search.ts");
      const query = words.join(" ").trim();
      const limit = wholeNumber("limit", flags.limit) ?? (query ? MATCHES_SHOWN : Infinity);
      const found = rank((await listCards(home, warn)).filter(isReleased), query);
      const matches = found.slice(0, limit);
      const data = { query, total: found.length, matches };
      if (!matches[0]) {
        const hints = query ? [`rote explore ${shellQuote(query)}`] : [];
        return { data, text: "no released Play matches", hints };
      }
      const hints = [
        `rote play run ${shellQuote(matches[0].name)} --help`,
        ...found.length > limit
          ? [`rote play search ${shellQuote(query)} --limit ${found.length}`]
          : [],
      ];
      return { data, text: table(matches.map((play) => [play.name, ...cellsOf(play)])), hints };
    },
  }),
  command({
    name: "play index",
    summary: "Count the Plays in the index, which keeps itself up to date",
    flags: { rebuild: { help: "Read every Play's name, status and tags from its file again" } },
    examples: ["rote play index --rebuild"],
    async run(_words, { rebuild }, { home, warn }) {
      const { isReleased, listCards, rebuildCards } = await import(
        "../../lifecycle/search/summaries.ts"
      );
      const cards = await (rebuild ? rebuildCards : listCards)(home, warn);
      const released = cards.filter(isReleased).length;
      return {
        data: { plays: cards.length, released, rebuilt: rebuild },
        text: `indexed ${plural(cards.length, "Play")}; a search finds the ${released} released`,
      };
    },
  }),
];

function cellsOf({ version, parameters, description }: Card): string[] {
  return [oneLine(version ?? ""), parameters.join(" "), clip(oneLine(description), 90)];
}
