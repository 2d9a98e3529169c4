import { isRef } from "../../../actions/browser/snapshot/elements.ts";
import { command } from "../command.ts";
import { act, ACTING } from "./action.ts";

export default command({
  takes: "KEY [REF]",
  summary: "Press a key, on an element or where the focus is",
  flags: ACTING,
  examples: ["rote browse press Enter", "rote browse press Control+a e7"],
  run(words, flags, context) {
    const [key, ref] = words.length === 2 && isRef(words[0]!) ? words.toReversed() : words;
    return act({ op: "press", key: key!, ref }, flags, context);
  },
});
