import { command } from "../command.ts";
import { act, COMMON } from "./action.ts";

export default command({
  summary: "Go back one page, or close a tab that a link opened",
  flags: COMMON,
  examples: ["rote browse back"],
  run: (_words, flags, context) => act({ op: "back" }, flags, context),
});
