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
    return act({ op: "code", code }, flags, context);
  },
});
