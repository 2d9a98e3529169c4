import { command } from "../command.ts";
import { sdkStatus } from "./files.ts";

export default command({
  summary: "Show the SDKs, and whether their copy in the home is current",
  examples: ["rote sdk status"],
  run: (_words, _flags, { home }) => sdkStatus(home),
});
