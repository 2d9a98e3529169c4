import { command } from "../command.ts";
import { act, COMMON } from "./action.ts";

export default command({
  takes: "[FILE]",
  summary: "Keep the page with a PNG of it in the workspace, and copy that to a file",
  flags: { "full-page": { help: "All of the page, and not only the window" }, ...COMMON },
  examples: ["rote browse screenshot page.png --full-page"],
  run: ([file], flags, context) =>
    act({ op: "screenshot", fullPage: flags["full-page"], file }, flags, context),
});
