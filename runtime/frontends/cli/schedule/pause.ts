import { command } from "../command.ts";
import { changeCommand } from "./shared.ts";

export default command({
  ...changeCommand("pause", "paused"),
  summary: "Start no more runs of a schedule, until it is resumed",
  examples: ["rote schedule pause morning --temporal localhost:7233"],
});
