import { command } from "../command.ts";
import { act, ACTING } from "./action.ts";

export default command({
  takes: "REF OPTION...",
  summary: "Choose options of a list, by their labels or values",
  flags: ACTING,
  examples: ["rote browse select e5 Norway"],
  run: ([ref, ...options], flags, context) =>
    act({ op: "select", ref: ref!, options }, flags, context),
});
