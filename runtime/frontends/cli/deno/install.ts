import { command } from "../command.ts";
import status from "./status.ts";

export default command({
  summary: "Do nothing: Deno ships with rote",
  examples: ["rote deno install"],
  run: status.run,
});
