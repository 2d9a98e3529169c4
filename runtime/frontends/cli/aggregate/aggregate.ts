import { parseJson } from "../../../base/json.ts";
import { aggregate } from "../../../workspace/aggregate.ts";
import { command, responseNumber, usageError } from "../command.ts";
import { SAVE, showValues, VALUE_FLAGS } from "../query/values.ts";

const ADDRESSES = /^@\d+(\.\.@?\d+)?(,@\d+(\.\.@?\d+)?)*$/;

export default command({
  takes: "@A..@B... [QUERY]",
  summary: "Run one query on several responses, and give a list in @N order",
  flags: {
    filter: {
      value: "TEST",
      help: "Keep what passes: FIELD == VALUE, or jq that starts with a dot",
    },
    unique: { help: "Keep the first of each value" },
    sum: { help: "Add the values up" },
    avg: { help: "Give their mean" },
    count: { help: "Give their number" },
    save: SAVE,
    ...VALUE_FLAGS,
  },
  examples: [
    "rote aggregate @2..@50 '.amount' --sum",
    "rote aggregate @2 @5 '.contact' --filter 'status == active'",
  ],
  async run(words, flags, { openWorkspace }) {
    const query = ADDRESSES.test(words.at(-1)!) || words.length === 1 ? "." : words.pop()!;
    const [reducer, ...others] = (["sum", "avg", "count"] as const).filter((name) => flags[name]);
    if (others.length > 0) throw usageError("give only one of --sum, --avg and --count");
    const reduce = reducer === "count" ? "length" as const : reducer;
    const request = { ...flags, query, ranges: words.flatMap(rangesOf), reduce };
    const { ids, output } = await aggregate(await openWorkspace(), request);
    const text = showValues([output], flags);
    return { data: () => ({ ids, values: [parseJson(output)] }), text };
  },
});

function rangesOf(word: string): [number, number][] {
  return word.split(",").map((range) => {
    const [first, last = first] = range.split("..").map(responseNumber);
    return [first!, last!];
  });
}
