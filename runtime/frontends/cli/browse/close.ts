import { closeBrowser } from "../../../actions/browser/recording.ts";
import { currentWorkspace } from "../../../workspace/locate.ts";
import { command } from "../command.ts";

export default command({
  summary: "Close the workspace's browser, which forgets every login that was not saved",
  examples: ["rote browse close"],
  async run(_words, _flags, { home, workspace }) {
    const closed = await closeBrowser(await currentWorkspace(home, workspace));
    return { data: { closed }, text: closed ? "closed the browser" : "no browser is open" };
  },
});
