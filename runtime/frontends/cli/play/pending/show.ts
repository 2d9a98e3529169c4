import { table } from "../../../../base/format.ts";
import { command } from "../../command.ts";
import { stubs, workspaceOf } from "./stubs.ts";

export default command({
  takes: "[WORKSPACE]",
  summary: "Show the pending Play of a workspace",
  examples: ["rote play pending show triage"],
  async run([name], _flags, context) {
    const pending = (await stubs()).requirePending(await workspaceOf(name, context));
    const rows = Object.entries(pending)
      .map(([key, value]) => [key.replace("_", " "), [value ?? []].flat().join(", ")]);
    return { data: pending, text: table(rows.filter(([, value]) => value !== "")) };
  },
});
