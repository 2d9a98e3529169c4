import { initWorkspace } from "../../../workspace/locate.ts";
import { enter } from "../cd/cd.ts";
import { command } from "../command.ts";

export default command({
  takes: "NAME",
  summary: "Create a workspace, or reopen it, and make it the current one",
  flags: {
    seq: { help: "Accepted and without effect: the compiler finds the order from the trace" },
    par: { help: "Accepted and without effect" },
  },
  examples: ["rote init triage"],
  run([name], _flags, context) {
    const { workspace, created } = initWorkspace(context.home, name!);
    const data = { ...enter(workspace, context), created };
    const kept = created ? "" : " (it exists already, and keeps what it holds)";
    return { data, text: `workspace ${name} at ${workspace.path}${kept}` };
  },
});
