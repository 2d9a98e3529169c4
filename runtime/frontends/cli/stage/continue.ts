import { withReason } from "./tool.ts";

export default withReason(
  "continue",
  "Within a loop: have it repeat once more",
  "the plan has no tests",
);
