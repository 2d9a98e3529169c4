import { RoteError } from "../../../base/errors.ts";
import { plural } from "../../../base/text.ts";
import { settle } from "../../../lifecycle/drafts/capture.ts";
import { openWorkspace } from "../../../workspace/locate.ts";
import { command } from "../command.ts";
import { checkedText } from "./capture.ts";

export default command({
  takes: "HANDLE SUMMARY...",
  summary: "Turn what was recorded under a handle into a pending Play",
  flags: { name: { value: "NAME", help: "The Play's name; by default made from the intent" } },
  examples: ['rote play settle cap_3f9a1c77 "Lists the comments of the newest issue"'],
  async run([handle, ...words], flags, context) {
    const { checkPlayName } = await import("../../../lifecycle/compile/compile_play.ts");
    const workspace = await openWorkspace(context.home, handle!.trim()).catch((error) => {
      if (!(error instanceof RoteError) || error.code !== "not_found") throw error;
      const hint = "rote workspace ls lists the handles";
      throw new RoteError(error.code, error.message, { hint });
    });
    const pending = await settle(workspace, {
      summary: await checkedText(words, "summary", context),
      name: flags.name && checkPlayName(flags.name),
    });
    const count = plural(pending.responses.length, "recorded step");
    return {
      data: { handle: workspace.name, ...pending },
      text: `${pending.name} is pending in ${workspace.name}, with ${count}`,
      note: "ask the user whether to keep it",
      hints: [`rote play pending save ${workspace.name}`],
    };
  },
});
