import { withReason } from "./tool.ts";

export default withReason("stop", "Within a loop: have it stop", "nothing is left to change");
