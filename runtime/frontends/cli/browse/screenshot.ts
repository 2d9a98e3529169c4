import { command } from "../command.ts";
import { act, COMMON } from "./action.ts";

export default command({
  takes: "[FILE]",
  summary: "Keep a snapshot and a PNG of the page; FILE gets a copy of the PNG",
  flags: { "full-page": { help: "All of the page, and not only the window" }, ...COMMON },
  examples: ["rote browse screenshot page.png --full-page"],
  run: ([file], flags, context) =>
    act({ op: "screenshot", fullPage: flags["full-page"], file }, flags, context),
});
