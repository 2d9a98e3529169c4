/** Queries over several responses, or over standard input. */
import { secretCheck } from "../../api/wiring.ts";
import { reasonOf, RoteError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { isTooDeep, TOO_DEEP } from "../../base/nesting.ts";
import { emptyScope, evaluate } from "../../query/evaluate.ts";
import { aggregate } from "../../workspace/aggregate.ts";
import { currentWorkspace } from "../../workspace/locate.ts";
import { command, responseNumber } from "./command.ts";
import { readText, wholeNumber } from "./input.ts";
import { SAVE, showValues, VALUE_FLAGS } from "./values.ts";

const ADDRESSES = /^@\d+(\.\.@?\d+)?(,@\d+(\.\.@?\d+)?)*$/;
const REDUCERS = { sum: "sum", avg: "avg", count: "length" } as const;

export const commands = [
  command({
    name: "aggregate",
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
    async run(words, flags, { home, workspace }) {
      const query = ADDRESSES.test(words.at(-1)!) || words.length === 1 ? "." : words.pop()!;
      const [reducer, ...others] = Object.entries(REDUCERS).filter(([flag]) =>
        flags[flag as keyof typeof REDUCERS]
      );
      if (others.length > 0) {
        throw new RoteError("usage", "give only one of --sum, --avg and --count");
      }
      const request = { ...flags, query, ranges: words.flatMap(rangesOf), reduce: reducer?.[1] };
      const { ids, output } = await aggregate(
        await currentWorkspace(home, workspace),
        request,
        secretCheck(home),
      );
      return {
        data: () => ({ ids, values: [parseJson(output)] }),
        text: showValues([output], flags),
      };
    },
  }),
  command({
    name: "query-stdin",
    takes: "[QUERY]",
    summary: "Run jq on JSON from standard input; nothing is recorded",
    flags: VALUE_FLAGS,
    examples: ["rote query-stdin '.items[].name' -r < page.json"],
    async run([query = "."], flags, { home }) {
      const input = await readText("-");
      if (isTooDeep(input)) throw new RoteError("usage", `standard input is ${TOO_DEEP}`);
      const outputs = await evaluate(input, query, emptyScope(home));
      return { data: () => ({ values: outputs.map(parseJson) }), text: showValues(outputs, flags) };
    },
  }),
  command({
    name: "lines-grep",
    takes: "PATTERN",
    summary:
      "Print the lines of standard input that match a regular expression; exit 1 if none does",
    flags: {
      after: { short: "A", value: "N", help: "Also the lines after each" },
      before: { short: "B", value: "N", help: "Also the lines before each" },
      context: { short: "C", value: "N", help: "Both" },
      "ignore-case": { short: "i", help: "In any letter case" },
      invert: { short: "v", help: "The lines that do not match" },
      "line-number": { short: "n", help: "With their numbers" },
    },
    examples: ["rote lines-grep results -A 5 < page.txt"],
    async run([source], flags) {
      const pattern = patternOf(source!, flags["ignore-case"]);
      const around = wholeNumber("context", flags.context, [0]) ?? 0;
      const reach = {
        before: wholeNumber("before", flags.before, [0]) ?? around,
        after: wholeNumber("after", flags.after, [0]) ?? around,
      };
      const all = (await readText("-")).split(/\r?\n/);
      if (all.at(-1) === "") all.pop();
      const lines = select(all, (text) => pattern.test(text) !== flags.invert, reach);
      const shown = lines.flatMap(({ number, text, match }, at) => {
        const isGap = at > 0 && lines[at - 1]!.number < number - 1 &&
          reach.before + reach.after > 0;
        return [
          ...isGap ? ["--"] : [],
          flags["line-number"] ? `${number}${match ? ":" : "-"}${text}` : text,
        ];
      });
      return lines.length > 0
        ? { data: { lines }, text: shown.join("\n") }
        : { data: { lines }, status: 1 };
    },
  }),
];

function rangesOf(word: string): [number, number][] {
  return word.split(",").map((range) => {
    const [first, last = first] = range.split("..").map(responseNumber);
    return [first!, last!];
  });
}

function patternOf(source: string, anyCase: boolean): RegExp {
  try {
    return new RegExp(source, anyCase ? "i" : "");
  } catch (error) {
    throw new RoteError("usage", reasonOf(error), {
      hint: "put \\ before a character that stands for itself",
    });
  }
}

function select(
  all: string[],
  test: (text: string) => boolean,
  { before, after }: { before: number; after: number },
): { number: number; text: string; match: boolean }[] {
  const matches = all.map(test);
  const shown: number[] = [];
  for (const [at, match] of matches.entries()) {
    if (!match) continue;
    const end = Math.min(at + after, all.length - 1);
    for (let line = Math.max(at - before, (shown.at(-1) ?? -1) + 1); line <= end; line++) {
      shown.push(line);
    }
  }
  return shown.map((at) => ({ number: at + 1, text: all[at]!, match: matches[at]! }));
}
