import { withReason } from "./tool.ts";

export default withReason(
  "continue",
  "Answer a loop's question with another repeat",
  "the plan has no tests",
);
