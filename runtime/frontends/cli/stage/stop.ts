import { withReason } from "./tool.ts";

export default withReason(
  "stop",
  "Answer a loop's question with its end",
  "nothing is left to change",
);
