import { searchPlays } from "../../../api/plays.ts";
import { table } from "../../../base/format.ts";
import { shellQuote } from "../../../base/text.ts";
import { ask } from "../ask.ts";
import { command } from "../command.ts";
import { wholeNumber } from "../input.ts";
import { cellsOf } from "./list.ts";

const MATCHES_SHOWN = 10;

export default command({
  takes: "[WORDS...]",
  summary: "Find released Plays by what they do; with no words, list them all",
  flags: { limit: { value: "N", help: `The most matches to show (${MATCHES_SHOWN})` } },
  examples: ['rote play search "latest comments of a repository"'],
  async run(words, flags, context) {
    const query = words.join(" ").trim();
    const limit = wholeNumber("limit", flags.limit) ?? (query ? MATCHES_SHOWN : Infinity);
    const found = await ask(searchPlays, { query }, context);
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
});
