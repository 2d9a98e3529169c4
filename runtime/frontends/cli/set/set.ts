import { set } from "../../../api/workspace.ts";
import { command, usageError } from "../command.ts";

export default command({
  takes: "NAME=VALUE...",
  summary: "Set variables, which arguments and queries read as $NAME",
  examples: ["rote set owner=lab repo=alpha"],
  async run(words, _flags, { ask }) {
    const given = Object.fromEntries(words.map(assignmentOf));
    const { variables } = await ask(set, { variables: given });
    return { data: { variables }, text: `set ${Object.keys(variables).join(", ")}` };
  },
});

function assignmentOf(word: string): [string, string] {
  const at = word.indexOf("=");
  if (at > 0) return [word.slice(0, at), word.slice(at + 1)];
  const hint = "rote set owner=lab 'title=Two words'";
  throw usageError("each word must be NAME=VALUE, with no space around the =", hint);
}
