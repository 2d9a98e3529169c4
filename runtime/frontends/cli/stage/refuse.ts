import { withReason } from "./tool.ts";

export default withReason(
  "refuse",
  "End the stage, since its task cannot be done",
  "there is no change here",
);
