import { secretCheck } from "../../api/wiring.ts";
import { checkName } from "../../base/home.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Pending } from "../../lifecycle/drafts/pending.ts";
import { adapterOf } from "../../plays/format/play.ts";
import { command, type Context } from "./command.ts";
import { table } from "../../base/format.ts";

const stubs = () => import("../../lifecycle/drafts/pending.ts");

export const commands = [
  command({
    name: "play pending write",
    takes: "[WORKSPACE]",
    summary: "Note that a workspace's work could become a Play, until the user has decided",
    flags: {
      name: { value: "NAME", help: "The Play's name; by default the workspace's" },
      adapter: { value: "ID", list: true, help: "An adapter that it needs, beyond those called" },
      "response-path": { value: "QUERY", help: "The query that finds its result in a response" },
      description: { value: "TEXT", help: "What it does" },
      notes: { value: "TEXT", help: "What whoever takes it up should know" },
    },
    examples: [
      "rote play pending write triage --name latest-comments --response-path 'map(.body)'",
    ],
    async run([name], flags, context) {
      const workspace = await workspaceOf(name, context);
      const { checkPlayName } = await import("../../lifecycle/drafts/template.ts");
      const { description, notes, "response-path": path } = flags;
      const adapters = flags.adapter.map((one) => checkName("adapter", adapterOf(one)));
      await secretCheck(context.home)(Object.values(flags).join("\n"), "a pending Play");
      const { resultAt } = await import("../../lifecycle/drafts/scaffold_command.ts");
      if (path !== undefined) await resultAt(workspace, path, context.warn);
      const pending = (await stubs()).writePending(workspace, {
        name: flags.name && checkPlayName(flags.name),
        adapters: adapters.length > 0 ? adapters : undefined,
        response_path: path,
        description,
        notes,
      });
      const text = `${pending.name} is pending in workspace ${workspace.name}`;
      return { data: pending, text, hints: [`rote play pending save ${workspace.name}`] };
    },
  }),
  command({
    name: "play pending save",
    takes: "[WORKSPACE]",
    summary: "Print the command that makes the pending Play, and create nothing",
    examples: ["rote play pending save triage"],
    async run([name], _flags, context) {
      const workspace = await workspaceOf(name, context);
      const pending = (await stubs()).requirePending(workspace);
      const { scaffoldCommand } = await import("../../lifecycle/drafts/scaffold_command.ts");
      const text = await scaffoldCommand(workspace, pending, context.warn);
      const note = "run that once the user agrees; either way, end with " +
        `rote play pending discard ${workspace.name}`;
      return { data: { ...pending, command: text }, text, note };
    },
  }),
  command({
    name: "play pending show",
    takes: "[WORKSPACE]",
    summary: "Show the pending Play of a workspace",
    examples: ["rote play pending show triage"],
    async run([name], _flags, context) {
      const pending = (await stubs()).requirePending(await workspaceOf(name, context));
      const rows = Object.entries(pending)
        .map(([key, value]) => [key.replace("_", " "), [value ?? []].flat().join(", ")]);
      return { data: pending, text: table(rows.filter(([, value]) => value !== "")) };
    },
  }),
  command({
    name: "play pending list",
    summary: "List the workspaces that have a pending Play, the newest first",
    examples: ["rote play pending list"],
    async run(_words, _flags, { home }) {
      const pending = (await stubs()).listPending(home);
      return { data: { pending }, text: table(pending.map(rowOf)) || "no Play is pending" };
    },
  }),
  command({
    name: "play pending discard",
    takes: "[WORKSPACE]",
    summary: "Drop the pending Play and its reminder; the trace stays",
    examples: ["rote play pending discard triage"],
    async run([name], _flags, context) {
      const workspace = await workspaceOf(name, context);
      const { findPending, settlePending } = await stubs();
      const pending = findPending(workspace);
      settlePending(workspace);
      return {
        data: { workspace: workspace.name, discarded: pending?.name ?? null },
        text: pending
          ? `${pending.name} is no longer pending; workspace ${workspace.name} keeps its trace`
          : `no Play was pending in workspace ${workspace.name}`,
      };
    },
  }),
];

async function workspaceOf(name: string | undefined, { home, workspace }: Context) {
  return (await import("../../workspace/locate.ts")).currentWorkspace(home, name ?? workspace);
}

function rowOf({ workspace, name, written_at, description, notes }: Pending): string[] {
  return [workspace, name, written_at, clip(oneLine(description ?? notes ?? ""), 70)];
}
