import { requirePending } from "../../../../lifecycle/drafts/pending.ts";
import { command } from "../../command.ts";

export default command({
  takes: "[WORKSPACE]",
  summary: "Show the pending Play of a workspace",
  examples: ["rote play pending show triage"],
  async run([name], _flags, { openWorkspace }) {
    const pending = requirePending(await openWorkspace(name));
    const rows = Object.entries(pending)
      .map(([key, value]) => [key.replace("_", " "), [value ?? []].flat().join(", ")]);
    return { data: pending, rows: rows.filter(([, value]) => value !== "") };
  },
});
