import { command } from "../command.ts";
import { act, ACTING } from "./action.ts";

export default command({
  takes: "REF",
  summary: "Click an element, by the ref that a snapshot gives it",
  flags: ACTING,
  examples: ["rote browse click e12", "rote browse click '@4{.[0].ref}'"],
  run: ([ref], flags, context) => act({ op: "click", ref: ref! }, flags, context),
});
