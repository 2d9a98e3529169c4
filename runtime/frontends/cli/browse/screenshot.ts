import { command } from "../command.ts";
import { act, COMMON } from "./action.ts";

export default command({
  takes: "[FILE]",
  summary: "Keep the page with a PNG of it in the workspace, and copy that to a file",
  flags: { "full-page": { help: "All of the page, and not only the window" }, ...COMMON },
  examples: ["rote browse screenshot page.png --full-page"],
  run: ([copy], flags, context) =>
    act("screenshot", { full_page: flags["full-page"] }, { flags, context, copy }),
});
