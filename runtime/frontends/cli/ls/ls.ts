import { list } from "../../../api/workspace.ts";
import { byteSize, table } from "../../../base/format.ts";
import { parseJson } from "../../../base/json.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { responseFlags, responseSubject } from "../../../workspace/descriptions.ts";
import type { Response } from "../../../workspace/trace.ts";
import { command } from "../command.ts";

export default command({
  summary: "List the responses and variables of the workspace",
  examples: ["rote ls"],
  async run(_words, _flags, { ask, workspaceFor }) {
    const { name, responses, bindings } = await ask(list, {});
    const { pendingReminder } = await import("../../../lifecycle/drafts/pending.ts");
    const workspace = await workspaceFor(list);
    const reminder = workspace && pendingReminder(workspace);
    const variables = Object.fromEntries(bindings.map((one) => [one.name, parseJson(one.value)]));
    const lines = [
      `workspace ${name}`,
      responses.length > 0 ? table(responses.map(responseRow)) : "no responses",
      ...bindings.map(({ name, value }) => `$${name} = ${clip(value, 80)}`),
      ...reminder ? [reminder] : [],
    ];
    const data = { workspace: name, responses: responses.map(responseEntry), variables, reminder };
    return { data, text: lines.join("\n") };
  },
});

export function responseEntry(response: Response): object {
  const { id, kind, status, skipped, bytes } = response;
  const basic = { id, kind, status, skipped, bytes };
  if (response.kind === "flow") {
    return { ...basic, request: response.request, problem: response.problem };
  }
  if (response.kind === "play") {
    const { play, run: run_id, arguments: given, write, problem } = response;
    return { ...basic, play, run_id, arguments: given, write, problem };
  }
  if (response.kind === "browser") {
    const { op, arguments: given, to: url, page, profile, write, problem } = response;
    return { ...basic, op, arguments: given, url, page, profile, write, problem };
  }
  if (response.kind === "process") {
    const { argv, cwd, write, lease, problem } = response;
    return { ...basic, argv, cwd, write, lease, problem };
  }
  if (response.kind === "step") {
    const { type, arguments: given, write, problem } = response;
    return { ...basic, type, arguments: given, write, problem };
  }
  const common = { ...basic, adapter: response.adapter };
  if (response.kind === "probe") return { ...common, query: response.query };
  if (response.kind === "batch") {
    return { ...common, calls: response.calls.length, problem: response.problem };
  }
  const { operation, arguments: sent, write, problem } = response;
  return { ...common, operation, arguments: sent, write, problem };
}

export function responseRow(response: Response): string[] {
  const [what, detail] = responseSubject(response);
  const flags = clip(responseFlags(response).join(", "), 60);
  return [`@${response.id}`, what, clip(oneLine(detail), 70), byteSize(response.bytes), flags];
}
