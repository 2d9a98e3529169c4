/** The tools that make a Play of a trace, try it and release it. */
import { openPlay } from "../../api/wiring.ts";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { asText, type JsonObject, mapValues } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { isReleased, listCards } from "../../lifecycle/search/summaries.ts";
import { compilePlay } from "../../lifecycle/compile/compile_play.ts";
import { settlePending } from "../../lifecycle/drafts/pending.ts";
import { release } from "../../lifecycle/release/release.ts";
import { inputsOf } from "../../lifecycle/drafts/scaffold_command.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { FLOWS, listPlays } from "../../plays/library/names.ts";
import { openWorkspace } from "../../workspace/locate.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { withoutShell } from "./results.ts";
import { runPlay } from "./run_play.ts";
import {
  ADDRESS,
  argument,
  list,
  MAY_WRITE,
  numberOf,
  STRING,
  tool,
  type ToolContext,
} from "./tool.ts";
import { selectionOf } from "./workspace_tools.ts";

const CONSTANTS = list(STRING, 'Literals to accept as fixed, by argument or value, or "all"');

interface Compiling {
  workspace: string;
  name: string;
  description?: string;
  params?: string[];
  param?: JsonObject;
  const?: string[];
  bind?: string[];
  keep?: string[];
  result?: string;
  force?: boolean;
}

export const compilePlayTool = tool<Compiling>({
  name: "compile_play",
  description: "Save a workspace's trace as a draft Play. Ask the user first.",
  annotations: { destructiveHint: true, openWorldHint: false },
  takes: {
    workspace: STRING,
    name: STRING,
    description: argument("string", "What searches find it by"),
    params: list(STRING, "Variables that become parameters; by default all that you set"),
    param: argument("object", "Literals that become parameters, as name: value"),
    const: CONSTANTS,
    bind: list(STRING, "Where values come from, as @3.id=@1{.[0].id}"),
    keep: list(ADDRESS, "Reads to keep though unused"),
    result: argument("string", "@N{jq}; by default the last query"),
    force: argument("boolean", "Replace the Play of that name"),
  },
  required: ["workspace", "name"],
  async run({ workspace: source, const: constants, ...given }, context) {
    const workspace = await openWorkspace(context.home, source);
    refuseProcesses(workspace);
    if (given.force) await askBeforeReplacing(given.name, workspace, context);
    const options = {
      ...given,
      constants,
      param: mapValues(given.param ?? {}, (value) => asText(value)),
      keep: given.keep?.map(numberOf),
      result: selectionOf("result", given.result),
    };
    const params = given.params ?? await inputsOf(workspace, options, () => {});
    const { name, parameters, steps, result, omitted, undecided, notes } = await compilePlay(
      workspace,
      { ...options, params },
    );
    settlePending(workspace);
    for (const { step, message } of notes) context.warn(`${step} ${withoutShell(message)}`);
    const decide = undecided.length > 0 ? "; each undecided literal needs param or const" : "";
    const hint = `before a release, try it with run_play on two other inputs${decide}`;
    return { name, parameters, steps, result, omitted, undecided, hint };
  },
});

export const runPlayTool = tool<
  { play: string; parameters?: JsonObject; rehearse?: boolean; workspace?: string }
>({
  name: "run_play",
  description: "Run any Play by name, drafts too. One that writes needs the user's approval.",
  annotations: MAY_WRITE,
  takes: {
    play: STRING,
    parameters: { type: "object" },
    rehearse: argument("boolean", "Do the reads, and only show the writes"),
    workspace: argument("string", "The workspace that this run is a part of"),
  },
  required: ["play"],
  async run({ play, parameters: values = {}, rehearse, workspace: name }, context) {
    const workspace = name === undefined ? undefined : await openWorkspace(context.home, name);
    return runPlay(
      { path: await pathOf(context.home, play), values, rehearse, workspace },
      context,
    );
  },
});

export const releasePlay = tool<{ play: string; const?: string[] }>({
  name: "release_play",
  description: "Release a draft that has run well on two new inputs, which makes it a tool. " +
    "Ask the user first.",
  annotations: { destructiveHint: false, idempotentHint: true },
  takes: { play: STRING, const: CONSTANTS },
  required: ["play"],
  async run({ play: target, const: constants = [] }, { home, warn, signal }) {
    const setting = await openPlay(home, await pathOf(home, target), { warn, signal });
    await using _gateway = setting.gateway;
    const { play: { name, version }, changed } = await release(setting, { target, constants });
    return { name, version, status: "released", changed };
  },
});

/** Looks only among the installed Plays, so that no name is ever taken for a path. */
async function pathOf(home: Home, name: string): Promise<string> {
  const plays = await listPlays(home);
  const [found, ...others] = plays.filter((play) => play.name === name);
  if (found && others.length === 0) return found.path;
  if (found) {
    throw new RoteError("usage", `${others.length + 1} Plays are named ${name}`, {
      hint: "the user can rename all but one of them",
    });
  }
  const suggestion = didYouMean(name, plays.map((play) => play.name));
  throw new RoteError("not_found", `there is no Play named ${name}${suggestion}`, {
    hint: "search_plays with drafts lists them all",
  });
}

/** With a parameter in the right place, a recorded process would run any program. */
function refuseProcesses(workspace: Workspace): void {
  const process = workspace.responses().find(({ kind, skipped }) => kind === "process" && !skipped);
  if (!process) return;
  throw new RoteError("not_granted", `@${process.id} is a process, and this server compiles none`, {
    hint: `in a terminal, the user can run rote play compile ${workspace.name}`,
  });
}

async function askBeforeReplacing(name: string, source: Workspace, { home, ask }: ToolContext) {
  const path = home.path(`${FLOWS}/${name}/main.ts`);
  const old = (await listCards(home, () => {})).find((card) => card.path === path);
  if (!old || !isReleased(old)) return;
  await ask({
    lines: [`Replace the released Play ${name}, edits and all, with a draft from ${source.name}?`],
    subject: [(await loadPlay(home, path)).digest, source.name],
    refusal: {
      code: "approval_required",
      what: `${name} is released`,
      instead:
        "choose another name, or the user can replace it with rote play compile in a terminal",
    },
  });
}
