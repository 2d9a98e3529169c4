import { command } from "../command.ts";
import { changeCommand } from "./shared.ts";

export default command({
  ...changeCommand("delete", "removed"),
  summary: "Delete a schedule; a run that is under way goes on",
  examples: ["rote schedule remove morning --temporal localhost:7233"],
});
