import { setModel } from "../../../workspace/usage.ts";
import { command } from "../command.ts";
import { modelOutcome } from "./show.ts";

export default command({
  takes: "MODEL",
  summary: "Say which model works in the workspace, for the Plays made and run there",
  flags: { provider: { value: "NAME", help: "The model's provider" } },
  examples: ["rote model set claude-sonnet-4-5 --provider anthropic"],
  async run([model], { provider }, { openWorkspace }) {
    const workspace = await openWorkspace();
    await setModel(workspace, { model: model!, provider });
    return modelOutcome(workspace);
  },
});
