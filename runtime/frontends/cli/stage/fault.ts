import { withReason } from "./tool.ts";

export default withReason("fault", "End the stage, since its tools are broken", "the disk is full");
