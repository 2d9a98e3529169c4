import { variableSealer } from "../../../api/wiring.ts";
import { RoteError } from "../../../base/errors.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import { setVariables } from "../../../workspace/querying.ts";
import { command } from "../command.ts";

export default command({
  takes: "NAME=VALUE...",
  summary: "Set variables, which arguments and queries read as $NAME",
  examples: ["rote set owner=lab repo=alpha"],
  async run(words, _flags, { home, workspace: asked }) {
    const given = Object.fromEntries(words.map(assignmentOf));
    const variables = await setVariables(
      await currentWorkspace(home, asked),
      given,
      variableSealer(home),
    );
    return { data: { variables }, text: `set ${Object.keys(variables).join(", ")}` };
  },
});

export function assignmentOf(word: string): [string, string] {
  const at = word.indexOf("=");
  if (at > 0) return [word.slice(0, at), word.slice(at + 1)];
  throw new RoteError("usage", "each word must be NAME=VALUE, with no space around the =", {
    hint: "rote set owner=lab 'title=Two words'",
  });
}
