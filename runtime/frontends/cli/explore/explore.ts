import { explore } from "../../../api/probe.ts";
import { shellQuote } from "../../../base/text.ts";
import { command, usageError } from "../command.ts";
import { countOf, describeMatch } from "../probe/probe.ts";

export default command({
  takes: "QUERY...",
  summary: "Find operations in all the installed adapters",
  flags: { limit: { value: "N", help: "How many matches to show (5)" } },
  examples: ['rote explore "create a calendar event"'],
  async run(words, { limit }, { ask }) {
    const query = words.join(" ").trim();
    if (query === "") {
      throw usageError("explore needs words to look for", "rote inventory lists what is installed");
    }
    const matches = await ask(explore, { query, limit });
    const blocks = matches.map((one) =>
      `${one.score.toFixed(2)} ${one.adapter} ${describeMatch(one)}`
    );
    const hints = [`rote adapter catalog search ${shellQuote(query)}`];
    if (matches[0]) {
      hints.unshift(`rote ${matches[0].adapter}_probe ${shellQuote(matches[0].name)}`);
    }
    return { data: { matches }, text: [countOf(matches), ...blocks].join("\n"), hints };
  },
});
