import { command } from "../command.ts";
import playRun from "../play/run.ts";

export default command({
  ...playRun,
  summary: "The same as play run",
  examples: ["rote run latest-comments repo=beta", "rote run script.py"],
});
