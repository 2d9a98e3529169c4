/** The commands about workspaces as wholes. */
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { clip, oneLine, plural } from "../../base/text.ts";
import { healthOf, verdictOn } from "../../compiler/health.ts";
import { pendingReminder } from "../../lifecycle/drafts/pending.ts";
import { readRecording } from "../../lifecycle/compile/recording.ts";
import { edgesIn } from "../../workspace/descriptions.ts";
import {
  currentWorkspace,
  currentWorkspaceName,
  openWorkspace,
  summarizeWorkspaces,
} from "../../workspace/locate.ts";
import { command, type Context } from "./command.ts";
import { byteSize, table } from "../../base/format.ts";
import { entryOf, rowOf } from "./workspace.ts";

export const commands = [
  command({
    name: "workspace health",
    takes: "[NAME]",
    summary:
      "Score a trace from 0 to 100, high being bad, and say what stands in the compiler's way",
    examples: ["rote workspace health triage"],
    async run([name], _flags, context) {
      const workspace = await named(name, context);
      const { score, findings } = healthOf(readRecording(workspace));
      const dirty = findings.some(({ blocks }) => blocks);
      const lines = findings.map(({ kind, message, way_out }) =>
        `  ${kind}: ${oneLine(message)}\n    way out: ${way_out}`
      );
      const reminder = pendingReminder(workspace);
      const text = [
        `workspace ${workspace.name}: ${score} of 100 (0 is best), ${verdictOn(findings)}`,
        ...lines,
        ...reminder ? [reminder] : [],
      ].join("\n");
      return { data: { workspace: workspace.name, score, dirty, findings, reminder }, text };
    },
  }),
  command({
    name: "workspace ls",
    aliases: ["workspace list"],
    summary: "List the workspaces",
    examples: ["rote workspace ls"],
    run(_words, _flags, { home, workspace }) {
      const workspaces = summariesOf(home, currentWorkspaceName(home, workspace));
      const rows = workspaces.map((
        { name, current, responses, bytes, last_used },
      ) => [
        current ? "*" : "",
        name,
        plural(responses, "response"),
        byteSize(bytes),
        last_used ?? "",
      ]);
      return { data: { workspaces }, text: table(rows) || "no workspaces" };
    },
  }),
  command({
    name: "workspace inspect",
    takes: "[NAME]",
    summary: "Show a trace as a graph: each response with what it read, and each query",
    examples: ["rote workspace inspect triage"],
    async run([name], _flags, context) {
      const workspace = await named(name, context);
      const trace = workspace.trace();
      const edges = edgesIn(trace);
      const responses = trace.responses.map((one) => ({
        ...entryOf(one),
        reads: edges.get(one.id)!,
      }));
      const saved = new Map(trace.bindings.map(({ query, name }) => [query, name]));
      const queries = trace.queries.map(({ id, response, query }) => ({
        response,
        query,
        saved_as: saved.get(id),
      }));
      const lines = [
        `workspace ${workspace.name} at ${workspace.path}`,
        table(
          trace.responses.map((
            one,
            at,
          ) => [...rowOf(one), responses[at]!.reads.join(" ").replace(/^(?=.)/, "reads ")]),
        ),
        ...queries.map(({ response, query, saved_as }) =>
          `query @${response} ${clip(oneLine(query), 100)}${saved_as ? ` as $${saved_as}` : ""}`
        ),
      ];
      return {
        data: { workspace: workspace.name, path: workspace.path, responses, queries },
        text: lines.filter(Boolean).join("\n"),
      };
    },
  }),
  command({
    name: "workspace remove",
    takes: "NAME",
    summary: "Delete a workspace and its trace; the Plays made from it stay",
    flags: { force: { help: "Also if its folder holds files of yours" } },
    examples: ["rote workspace remove triage"],
    async run([name], { force }, { home }) {
      const workspace = await openWorkspace(home, name!);
      const { discard, obstacleIn } = await import("../../gc/workspaces.ts");
      const { reason, hint } = obstacleIn(workspace, { force }) ?? {};
      if (reason) throw new RoteError("usage", `cannot remove ${name}: ${reason}`, { hint });
      await discard(workspace);
      return { data: { name }, text: `removed workspace ${name}` };
    },
  }),
];

function named(name: string | undefined, { home, workspace }: Context) {
  return currentWorkspace(home, name ?? workspace);
}

function summariesOf(home: Home, current: string | undefined) {
  return summarizeWorkspaces(home).map((one) => ({ ...one, current: one.name === current }));
}
