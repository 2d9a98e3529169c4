import { rule } from "../../../api/stated_rules.ts";
import { ruleLine } from "../../../workspace/descriptions.ts";
import { command, usageError } from "../command.ts";

export default command({
  takes: "[@N...]",
  summary: "Say afterwards why work was done, with nothing sent again; alone, list the rules",
  flags: {
    "for-each": { value: "'@N QUERY'", help: "They were done for each of these items" },
    if: { value: "'@N QUERY'", help: "They were done because this was true" },
    bind: { value: "ARGUMENT=REFERENCE", repeats: true, help: "This value came from there" },
    const: { value: "ARGUMENT", repeats: true, help: "This literal belongs to the method" },
    remove: { value: "RULE", list: true, help: "Take back the rule with this number" },
  },
  examples: [
    "rote rule @2..@9 --for-each '@1 .[] | select(.state == \"open\")'",
    "rote rule @3 --if '@2 length == 0'",
    "rote rule @2 --bind 'index=@1 max_by(.comments).number' --const state",
  ],
  async run(targets, flags, { ask }) {
    const remove = flags.remove.map(ruleNumber);
    const { "for-each": forEach, bind, const: constants } = flags;
    const data = await ask(rule, { targets, forEach, if: flags.if, bind, constants, remove });
    const lines = [
      ...remove.map((id) => `removed rule ${id}`),
      ...data.rules.map(ruleLine),
      ...data.replaced.map((id) => `in place of rule ${id}`),
    ];
    return { data, text: lines.join("\n") || "no rules" };
  },
});

function ruleNumber(word: string): number {
  if (/^\d{1,15}$/.test(word)) return Number(word);
  throw usageError(`${JSON.stringify(word)} is not the number of a rule`, "rote rule lists them");
}
