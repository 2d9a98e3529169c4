/** The tools that make a Play of a trace, try it and release it. */
import * as z from "zod";
import { invoke } from "../../api/operation.ts";
import { compile, learn, release } from "../../api/plays.ts";
import { responseQueryOf } from "../../api/rules.ts";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { asText, mapValues } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { jsonObject } from "../../base/schema.ts";
import { shellQuote } from "../../base/text.ts";
import { isReleased, listSummaries } from "../../lifecycle/search/summaries.ts";
import { proposeParameters } from "../../lifecycle/drafts/scaffold_command.ts";
import { startsProcesses } from "../../plays/format/play.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { FLOWS, listPlays } from "../../plays/library/names.ts";
import { openWorkspace } from "../../workspace/locate.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { withoutShell } from "./results.ts";
import { runPlay } from "./run_play.ts";
import {
  ADDRESS,
  described,
  FLAG,
  inWorkspace,
  MAY_WRITE,
  numberOf,
  STRING,
  tool,
  type ToolContext,
} from "./tool.ts";

const STRINGS = z.array(STRING).optional();
const CONSTANTS = STRINGS.describe('Literals to accept as fixed, by argument or value, or "all"');

export const compilePlayTool = tool({
  name: "compile_play",
  description: "Save a workspace's trace as a draft Play. Ask the user first.",
  annotations: { destructiveHint: true, openWorldHint: false },
  takes: {
    workspace: STRING,
    more_workspaces: STRINGS.describe("The same job on other inputs"),
    name: STRING,
    description: described("What searches find it by"),
    params: STRINGS.describe("Variables that become parameters; by default all that you set"),
    param: jsonObject.optional().describe("Literals that become parameters, as name: value"),
    const: CONSTANTS,
    bind: STRINGS.describe("Where values come from, as @3.id=@1{.[0].id}"),
    keep: z.array(ADDRESS).optional().describe("Reads to keep though unused"),
    result: described("@N{jq}; by default the last query"),
    force: FLAG.describe("Replace the Play of that name"),
  },
  async run(
    { workspace: source, more_workspaces: moreWorkspaces, const: constants, ...given },
    context,
  ) {
    const session = await inWorkspace(source, context);
    const { workspace } = session;
    const others = await Promise.all(
      (moreWorkspaces ?? []).map((name) => openWorkspace(context.home, name)),
    );
    [workspace, ...others].forEach(refuseProcesses);
    const path = context.home.path(`${FLOWS}/${given.name}/main.ts`);
    if (given.force) {
      await askBeforeReplacing({ name: given.name, path, verb: "compile" }, workspace, context);
    }
    const options = {
      ...given,
      constants,
      param: mapValues(given.param ?? {}, (value) => asText(value)),
      keep: given.keep?.map(numberOf),
      result: responseQueryOf("result", given.result, "mcp"),
    };
    const params = given.params ??
      (await proposeParameters(workspace, { ...options, others }, () => {})).params;
    const compiled = await invoke(compile, { ...options, params, moreWorkspaces }, session);
    const { name, parameters, steps, result, omitted, undecided, notes } = compiled;
    for (const { step, message } of notes) context.warn(`${step} ${withoutShell(message)}`);
    const decide = undecided.length > 0 ? "; each undecided literal needs param or const" : "";
    const hint = `before a release, try it with run_play on two other inputs${decide}`;
    const demonstrations = others.length > 0 ? compiled.demonstrations : undefined;
    return { name, parameters, steps, result, omitted, demonstrations, undecided, hint };
  },
});

export const runPlayTool = tool({
  name: "run_play",
  description: "Run any Play by name, drafts too. One that writes needs the user's approval.",
  annotations: MAY_WRITE,
  takes: {
    play: STRING,
    parameters: jsonObject.optional(),
    rehearse: FLAG.describe("Do the reads, and only show the writes"),
    resume: STRING.optional(),
    answers: jsonObject.optional(),
    workspace: described("Records the run"),
  },
  async run({ play, parameters: values = {}, workspace: name, ...more }, context) {
    const session = name === undefined ? context : await inWorkspace(name, context);
    return runPlay({ play: await pathOf(context.home, play), values, ...more }, session);
  },
});

export const learnPlay = tool({
  name: "learn_play",
  description: "Teach a Play the work that finished its stopped run.",
  annotations: { destructiveHint: true, openWorldHint: false },
  takes: {
    play: STRING,
    workspace: STRING,
    nothing_to_do: FLAG.describe("Doing nothing more was right"),
  },
  async run({ play: target, workspace: source, nothing_to_do: nothingToDo }, context) {
    const [path, { workspace }] = [
      await pathOf(context.home, target),
      await inWorkspace(source, context),
    ];
    const play = await loadPlay(context.home, path);
    if (startsProcesses(play) || processIn(workspace)) {
      throw new RoteError("not_granted", "this server teaches no Play that runs a process", {
        hint: `in a terminal, the user can run rote play learn ${shellQuote(target)} ${source}`,
      });
    }
    await askBeforeReplacing({ path, name: target, verb: "learn" }, workspace, context);
    const learnt = await invoke(learn, { play: path, workspaces: [source], nothingToDo }, context);
    const { name, changed, changes: { diff: _diff, ...changes }, demonstrations, unreleased } =
      learnt;
    return { name, changed, changes, demonstrations, unreleased };
  },
});

export const releasePlay = tool({
  name: "release_play",
  description: "Release a draft that has run well on two new inputs, which makes it a tool. " +
    "Ask the user first.",
  annotations: { destructiveHint: false, idempotentHint: true },
  takes: { play: STRING, const: CONSTANTS },
  async run({ play, const: constants }, context) {
    const input = { play: await pathOf(context.home, play), name: play, constants };
    const { play: { name, version }, changed } = await invoke(release, input, context);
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

/** A model could make the program of a recorded process a parameter, and then run any program. */
function refuseProcesses(workspace: Workspace): void {
  const process = processIn(workspace);
  if (!process) return;
  throw new RoteError("not_granted", `@${process.id} is a process, and this server compiles none`, {
    hint: `in a terminal, the user can run rote play compile ${workspace.name}`,
  });
}

function processIn(workspace: Workspace) {
  return workspace.responses().find(({ kind, skipped }) => kind === "process" && !skipped);
}

async function askBeforeReplacing(
  { name, path, verb }: { name: string; path: string; verb: "compile" | "learn" },
  source: Workspace,
  { home, ask }: ToolContext,
) {
  const old = (await listSummaries(home, () => {})).find((card) => card.path === path);
  if (!old || !isReleased(old)) return;
  await ask({
    lines: [
      verb === "learn"
        ? `Teach the released Play ${name} what was done in ${source.name}, which makes it a draft?`
        : `Replace the released Play ${name}, edits and all, with a draft from ${source.name}?`,
    ],
    subject: [(await loadPlay(home, path)).digest, source.name],
    refusal: {
      code: "approval_required",
      what: `${name} is released`,
      instead: verb === "learn"
        ? "the user can teach it in a terminal"
        : "choose another name, or the user can replace it with rote play compile in a terminal",
    },
  });
}
