import { list } from "../../../api/workspace.ts";
import { byteSize, table } from "../../../base/format.ts";
import { parseJson } from "../../../base/json.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { responseFlags, responseSubject, ruleLine } from "../../../workspace/descriptions.ts";
import type { CallRecord, Response } from "../../../workspace/trace.ts";
import { command } from "../command.ts";

export default command({
  summary: "List the responses, variables and rules of the workspace",
  examples: ["rote ls"],
  async run(_words, _flags, { ask, workspaceFor }) {
    const { name, responses, bindings, rules } = await ask(list, {});
    const { pendingReminder } = await import("../../../lifecycle/drafts/pending.ts");
    const workspace = await workspaceFor(list);
    const reminder = workspace && pendingReminder(workspace);
    const variables = Object.fromEntries(bindings.map((one) => [one.name, parseJson(one.value)]));
    const lines = [
      `workspace ${name}`,
      responses.length > 0 ? table(responses.map(responseRow)) : "no responses",
      ...bindings.map(({ name, value }) => `$${name} = ${clip(value, 80)}`),
      ...rules.map(ruleLine),
      ...reminder ? [reminder] : [],
    ];
    const entries = responses.map(responseEntry);
    const data = { workspace: name, responses: entries, variables, rules, reminder };
    return { data, text: lines.join("\n") };
  },
});

export function responseEntry(response: Response): object {
  const { id, kind, status, skipped, bytes } = response;
  const { write, problem } = response as Partial<CallRecord>;
  return { id, kind, status, skipped, bytes, ...fieldsOfKind(response), write, problem };
}

function fieldsOfKind(one: Response): object {
  switch (one.kind) {
    case "flow":
      return { request: one.request };
    case "play":
      return { play: one.play, run_id: one.run, arguments: one.arguments };
    case "browser": {
      const { op, to: url, page, profile } = one;
      return { op, arguments: one.arguments, url, page, profile };
    }
    case "process":
      return { argv: one.argv, cwd: one.cwd, lease: one.lease };
    case "step":
      return { type: one.type, arguments: one.arguments };
    case "probe":
      return { adapter: one.adapter, query: one.query };
    case "batch":
      return { adapter: one.adapter, calls: one.calls.length };
    case "call":
      return { adapter: one.adapter, operation: one.operation, arguments: one.arguments };
  }
}

export function responseRow(response: Response): string[] {
  const [what, detail] = responseSubject(response);
  const flags = clip(responseFlags(response).join(", "), 60);
  return [`@${response.id}`, what, clip(oneLine(detail), 70), byteSize(response.bytes), flags];
}
