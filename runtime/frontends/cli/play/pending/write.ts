import { checkName } from "../../../../base/home.ts";
import { writePending } from "../../../../lifecycle/drafts/pending.ts";
import { adapterOf } from "../../../../plays/format/play.ts";
import { refuseSecret } from "../../../../vault/refuse_secret.ts";
import { command } from "../../command.ts";

export default command({
  takes: "[WORKSPACE]",
  summary: "Note that a workspace's work could become a Play, until the user has decided",
  flags: {
    name: { value: "NAME", help: "The Play's name; by default the workspace's" },
    adapter: { value: "ID", list: true, help: "An adapter that it needs, beyond those called" },
    "response-path": { value: "QUERY", help: "The query that finds its result in a response" },
    description: { value: "TEXT", help: "What it does" },
    notes: { value: "TEXT", help: "Notes for whoever resumes the work" },
  },
  examples: ["rote play pending write triage --name latest-comments --response-path 'map(.body)'"],
  async run([name], flags, { openWorkspace, home, warn }) {
    const workspace = await openWorkspace(name);
    const { checkPlayName } = await import("../../../../lifecycle/compile/compile_play.ts");
    const { description, notes, "response-path": path } = flags;
    const adapters = flags.adapter.map((one) => checkName("adapter", adapterOf(one)));
    await refuseSecret(home, Object.values(flags).join("\n"), "a pending Play");
    const { resultAt } = await import("../../../../lifecycle/drafts/scaffold_command.ts");
    if (path !== undefined) await resultAt(workspace, path, warn);
    const pending = writePending(workspace, {
      name: flags.name && checkPlayName(flags.name),
      adapters: adapters.length > 0 ? adapters : undefined,
      response_path: path,
      description,
      notes,
    });
    const text = `${pending.name} is pending in workspace ${workspace.name}`;
    return { data: pending, text, hints: [`rote play pending save ${workspace.name}`] };
  },
});
