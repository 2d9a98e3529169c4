import { closeBrowser } from "../../../api/browser.ts";
import { command } from "../command.ts";

export default command({
  summary: "Close the workspace's browser, which forgets every login that was not saved",
  examples: ["rote browse close"],
  async run(_words, _flags, { ask }) {
    const { closed } = await ask(closeBrowser, {});
    return { data: { closed }, text: closed ? "closed the browser" : "no browser is open" };
  },
});
