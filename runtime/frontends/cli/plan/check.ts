import { command } from "../command.ts";
import { outlineOf } from "./outcome.ts";
import { IN_FLAG, planTarget } from "./target.ts";

export default command({
  takes: "PLAN",
  summary: "Check a plan file, or spec for the spec note, and show its tasks; nothing runs",
  flags: IN_FLAG,
  examples: ["rote plan check .plans/dates.md", "rote plan check spec"],
  run([typed], flags, context) {
    const { source } = planTarget(typed, flags, context, { isNew: true });
    return outlineOf(source.read());
  },
});
