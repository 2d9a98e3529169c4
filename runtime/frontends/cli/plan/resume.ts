import { RoteError } from "../../../base/errors.ts";
import { command } from "../command.ts";
import { planTarget } from "./target.ts";
import { carry, CREW_FLAGS } from "./execute.ts";

export default command({
  takes: "[PLAN]",
  summary: "Resume an interrupted plan, with its attempt counts and its deadline",
  flags: CREW_FLAGS,
  examples: ["rote plan resume"],
  run([typed], flags, context) {
    const target = planTarget(typed, flags, context);
    if (target.earlier) return carry(target, flags, { context });
    throw new RoteError("not_found", `${typed} has not run yet`, {
      hint: `rote plan run ${typed}`,
    });
  },
});
