import { command } from "../command.ts";
import { changeCommand } from "./shared.ts";

export default command({
  ...changeCommand("unpause", "resumed"),
  summary: "Let a paused schedule start runs again",
  examples: ["rote schedule resume morning --temporal localhost:7233"],
});
