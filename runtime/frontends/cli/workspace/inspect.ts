import { table } from "../../../base/format.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { describeRule, edgesIn, ruleLine } from "../../../workspace/descriptions.ts";
import { command } from "../command.ts";
import { responseEntry, responseRow } from "../ls/ls.ts";

export default command({
  takes: "[NAME]",
  summary: "Show a trace as a graph: each response with what it read, and each query",
  examples: ["rote workspace inspect triage"],
  async run([name], _flags, { openWorkspace }) {
    const workspace = await openWorkspace(name);
    const trace = workspace.trace();
    const edges = edgesIn(trace);
    const responses = trace.responses.map((one) => ({
      ...responseEntry(one),
      reads: edges.get(one.id)!,
    }));
    const saved = new Map(trace.bindings.map(({ query, name }) => [query, name]));
    const queries = trace.queries.map(({ id, response, query }) => ({
      response,
      query,
      saved_as: saved.get(id),
    }));
    const rules = trace.rules.map(describeRule);
    const rows = trace.responses.map((one) => {
      const reads = edges.get(one.id)!;
      return [...responseRow(one), reads.length > 0 ? `reads ${reads.join(" ")}` : ""];
    });
    const lines = [
      `workspace ${workspace.name} at ${workspace.path}`,
      table(rows),
      ...queries.map(({ response, query, saved_as }) =>
        `query @${response} ${clip(oneLine(query), 100)}${saved_as ? ` as $${saved_as}` : ""}`
      ),
      ...rules.map(ruleLine),
    ];
    const text = lines.filter(Boolean).join("\n");
    const data = { workspace: workspace.name, path: workspace.path, responses, queries, rules };
    return { data, text };
  },
});
