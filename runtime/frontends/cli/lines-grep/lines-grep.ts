import { reasonOf } from "../../../base/errors.ts";
import { command, usageError } from "../command.ts";
import { readText } from "../input.ts";

const COUNT = { value: "N", range: [0] } as const;

export default command({
  takes: "PATTERN",
  summary: "Print the lines of standard input that match a regular expression; exit 1 if none does",
  flags: {
    after: { short: "A", ...COUNT, help: "Also print N lines after each match" },
    before: { short: "B", ...COUNT, help: "Also print N lines before each match" },
    context: { short: "C", ...COUNT, help: "Also print N lines before and after each match" },
    "ignore-case": { short: "i", help: "Ignore letter case" },
    invert: { short: "v", help: "Print the lines that do not match" },
    "line-number": { short: "n", help: "Print line numbers" },
  },
  examples: ["rote lines-grep results -A 5 < page.txt"],
  async run([source], flags) {
    const pattern = patternOf(source!, flags["ignore-case"]);
    const { context = 0, before = context, after = context } = flags;
    const all = (await readText("-")).split(/\r?\n/);
    if (all.at(-1) === "") all.pop();
    const lines = select(all, (text) => pattern.test(text) !== flags.invert, { before, after });
    const shown = lines.flatMap(({ number, text, match }, at) => {
      const isGap = at > 0 && lines[at - 1]!.number < number - 1 && before + after > 0;
      const line = flags["line-number"] ? `${number}${match ? ":" : "-"}${text}` : text;
      return isGap ? ["--", line] : line;
    });
    if (lines.length === 0) return { data: { lines }, status: 1 };
    return { data: { lines }, text: shown.join("\n") };
  },
});

function patternOf(source: string, anyCase: boolean): RegExp {
  try {
    return new RegExp(source, anyCase ? "i" : "");
  } catch (error) {
    throw usageError(reasonOf(error), "put \\ before a character that stands for itself");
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
