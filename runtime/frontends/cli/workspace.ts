import { variableSealer } from "../../api/wiring.ts";
import { RoteError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";
import { marksOf, subjectOf } from "../../workspace/descriptions.ts";
import {
  currentWorkspace,
  currentWorkspaceName,
  enterWorkspace,
  initWorkspace,
  openWorkspace,
} from "../../workspace/locate.ts";
import { setVariables } from "../../workspace/querying.ts";
import type { Binding, Response } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { command, type Context, responseNumber } from "./command.ts";
import { byteSize, table } from "../../base/format.ts";

export const commands = [
  command({
    name: "init",
    takes: "NAME",
    summary: "Create a workspace, or reopen it, and make it the current one",
    flags: {
      seq: { help: "Accepted and without effect: the compiler finds the order from the trace" },
      par: { help: "The same" },
    },
    examples: ["rote init triage"],
    run([name], _flags, context) {
      const { workspace, created } = initWorkspace(context.home, name!);
      const data = { ...enter(workspace, context), created };
      const kept = created ? "" : " (it exists already, and keeps what it holds)";
      return { data, text: `workspace ${name} at ${workspace.path}${kept}` };
    },
  }),
  command({
    name: "cd",
    takes: "NAME",
    summary: "Make a workspace the current one, and print its folder",
    examples: ["rote cd triage"],
    async run([name], _flags, context) {
      const data = enter(await openWorkspace(context.home, name!), context);
      return { data, text: data.path };
    },
  }),
  command({
    name: "set",
    takes: "NAME=VALUE...",
    summary: "Set variables, which arguments and queries read as $NAME",
    examples: ["rote set owner=lab repo=alpha"],
    async run(words, _flags, { home, workspace: asked }) {
      const given = Object.fromEntries(words.map(assignmentOf));
      const variables = await setVariables(
        await currentWorkspace(home, asked),
        given,
        variableSealer(home),
      );
      return { data: { variables }, text: `set ${Object.keys(variables).join(", ")}` };
    },
  }),
  command({
    name: "ls",
    summary: "List the responses and variables of the workspace",
    examples: ["rote ls"],
    async run(_words, _flags, { home, workspace: asked }) {
      const workspace = await currentWorkspace(home, asked);
      const { data, text } = listingOf({
        name: workspace.name,
        responses: workspace.responses(),
        bindings: workspace.bindings(),
      });
      const { pendingReminder } = await import("../../lifecycle/drafts/pending.ts");
      const reminder = pendingReminder(workspace);
      return {
        data: { ...data, reminder },
        text: [text, ...reminder ? [reminder] : []].join("\n"),
      };
    },
  }),
  command({
    name: "skip",
    takes: "@N...",
    summary: "Mark responses as dead ends, which the compiler leaves out",
    flags: { undo: { help: "Take the mark back" } },
    examples: ["rote skip @2 @5"],
    async run(words, { undo }, { home, workspace }) {
      const ids = words.map(responseNumber);
      (await currentWorkspace(home, workspace)).setSkipped(ids, !undo);
      const text = `${undo ? "restored" : "skipped"} ${ids.map((id) => `@${id}`).join(" ")}`;
      return { data: { ids, skipped: !undo }, text };
    },
  }),
];

export function enter(
  workspace: Workspace,
  { home, warn }: Context,
): { name: string; path: string } {
  enterWorkspace(workspace);
  const current = currentWorkspaceName(home);
  if (current !== workspace.name) {
    warn(
      `ROTE_WORKSPACE or the current directory still selects ${current}; -w ${workspace.name} overrides it`,
    );
  }
  return { name: workspace.name, path: workspace.path };
}

export function listingOf(
  { name, responses, bindings }: { name: string; responses: Response[]; bindings: Binding[] },
): { data: object; text: string } {
  const variables = Object.fromEntries(bindings.map(({ name, value }) => [name, parseJson(value)]));
  const lines = [
    `workspace ${name}`,
    responses.length > 0 ? table(responses.map(rowOf)) : "no responses",
    ...bindings.map(({ name, value }) => `$${name} = ${clip(value, 80)}`),
  ];
  return {
    data: { workspace: name, responses: responses.map(entryOf), variables },
    text: lines.join("\n"),
  };
}

export function assignmentOf(word: string): [string, string] {
  const at = word.indexOf("=");
  if (at > 0) return [word.slice(0, at), word.slice(at + 1)];
  throw new RoteError("usage", "each word must be NAME=VALUE, with no space around the =", {
    hint: "rote set owner=lab 'title=Two words'",
  });
}

export function entryOf(response: Response): object {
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
  const common = { ...basic, adapter: response.adapter };
  if (response.kind === "probe") return { ...common, query: response.query };
  if (response.kind === "batch") {
    return { ...common, calls: response.calls.length, problem: response.problem };
  }
  const { operation, arguments: sent, write, problem } = response;
  return { ...common, operation, arguments: sent, write, problem };
}

export function rowOf(response: Response): string[] {
  const { id, bytes } = response;
  const [what, detail] = subjectOf(response);
  return [
    `@${id}`,
    what,
    clip(oneLine(detail), 70),
    byteSize(bytes),
    clip(marksOf(response).join(", "), 60),
  ];
}
