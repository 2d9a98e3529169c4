import { command } from "../command.ts";
import { act, COMMON } from "./action.ts";

export default command({
  summary: "Keep a snapshot of the page as @N",
  flags: COMMON,
  examples: ["rote browse snapshot"],
  run: (_words, flags, context) => act({ op: "snapshot" }, flags, context),
});
