import { explore } from "../../../api/probe.ts";
import { RoteError } from "../../../base/errors.ts";
import { shellQuote } from "../../../base/text.ts";
import { ask } from "../ask.ts";
import { command } from "../command.ts";
import { wholeNumber } from "../input.ts";
import { countOf, describeMatch } from "../probe/probe.ts";

export default command({
  takes: "QUERY...",
  summary: "Find operations in all the installed adapters",
  flags: { limit: { value: "N", help: "How many matches to show (5)" } },
  examples: ['rote explore "create a calendar event"'],
  async run(words, flags, context) {
    const query = words.join(" ").trim();
    if (query === "") {
      throw new RoteError("usage", "explore needs words to look for", {
        hint: "rote inventory lists what is installed",
      });
    }
    const matches = await ask(
      explore,
      { query, limit: wholeNumber("limit", flags.limit) },
      context,
    );
    const blocks = matches.map((one) =>
      `${one.score.toFixed(2)} ${one.adapter} ${describeMatch(one)}`
    );
    const catalog = `rote adapter catalog search ${shellQuote(query)}`;
    return {
      data: { matches },
      text: [countOf(matches), ...blocks].join("\n"),
      hints: matches[0]
        ? [`rote ${matches[0].adapter}_probe ${shellQuote(matches[0].name)}`, catalog]
        : [catalog],
    };
  },
});
