import { searchPlays } from "../../../api/plays.ts";
import { shellQuote } from "../../../base/text.ts";
import { command } from "../command.ts";
import { cellsOf } from "./list.ts";

const MATCHES_SHOWN = 10;

export default command({
  takes: "[WORDS...]",
  summary: "Find released Plays by what they do; with no words, list them all",
  flags: { limit: { value: "N", help: `The most matches to show (${MATCHES_SHOWN})` } },
  examples: ['rote play search "latest comments of a repository"'],
  async run(words, flags, { ask }) {
    const query = words.join(" ").trim();
    const limit = flags.limit ?? (query ? MATCHES_SHOWN : Infinity);
    const found = await ask(searchPlays, { query });
    const matches = found.slice(0, limit);
    const data = { query, total: found.length, matches };
    if (!matches[0]) {
      const hints = query ? [`rote explore ${shellQuote(query)}`] : [];
      return { data, text: "no released Play matches", hints };
    }
    const hints = [`rote play run ${shellQuote(matches[0].name)} --help`];
    if (found.length > limit) {
      hints.push(`rote play search ${shellQuote(query)} --limit ${found.length}`);
    }
    return { data, rows: matches.map((play) => [play.name, ...cellsOf(play)]), hints };
  },
});
