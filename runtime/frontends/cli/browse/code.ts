import { currentWorkspace } from "../../../workspace/locate.ts";
import { command } from "../command.ts";
import { readText } from "../input.ts";
import { act, ACTING } from "./action.ts";

export default command({
  takes: "CODE",
  tooMany: "the code is one word: put it in single quotes, or give - and pipe it in",
  summary:
    "As a last resort, run JavaScript in the page; $name is a variable, and - reads the code",
  flags: ACTING,
  examples: ["rote browse code 'document.querySelector($field).dataset.total'"],
  async run([word], flags, context) {
    const code = word === "-" ? await readText("-") : word!;
    const workspace = await currentWorkspace(context.home, context.workspace);
    const names = [...code.matchAll(/(?<![\w$.])\$([A-Za-z_]\w*)/g)].map(([, name]) => name!)
      .filter((name) => !flags.literal && workspace.binding(name));
    const values = names.length > 0 &&
      Object.fromEntries(names.map((name) => [name, `$${name}`]));
    return act("code", { code, values }, { flags, context });
  },
});
