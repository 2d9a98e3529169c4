import { parseJson } from "../../../base/json.ts";
import { isJsonTooDeep, TOO_DEEP } from "../../../base/nesting.ts";
import { emptyScope, evaluate } from "../../../query/evaluate.ts";
import { command, usageError } from "../command.ts";
import { readText } from "../input.ts";
import { showValues, VALUE_FLAGS } from "../query/values.ts";

export default command({
  takes: "[QUERY]",
  summary: "Run jq on JSON from standard input; nothing is recorded",
  flags: VALUE_FLAGS,
  examples: ["rote query-stdin '.items[].name' -r < page.json"],
  async run([query = "."], flags, { home }) {
    const input = await readText("-");
    if (isJsonTooDeep(input)) throw usageError(`standard input is ${TOO_DEEP}`);
    const outputs = await evaluate(input, query, emptyScope(home));
    return { data: () => ({ values: outputs.map(parseJson) }), text: showValues(outputs, flags) };
  },
});
