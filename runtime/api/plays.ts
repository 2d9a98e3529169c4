/** Makes a Play of a trace, releases it, and finds it again. */
import type { Home } from "../base/home.ts";
import { rank } from "../lifecycle/search/search.ts";
import { isReleased, listSummaries } from "../lifecycle/search/summaries.ts";
import { openWorkspace } from "../workspace/locate.ts";
import { bindingInputs, openPlay } from "./open_play.ts";
import { operation, type SchemaKit } from "./operation.ts";

/** Gives all that match, the best first. With no words, all match. */
export const searchPlays = operation({
  name: "searchPlays",
  callers: { cli: "all", mcp: "all" },
  workspace: "none",
  input: ({ z }) => z.strictObject({ query: z.string(), drafts: z.boolean().optional() }),
  async run({ query, drafts }, { home, warn }) {
    const plays = await listSummaries(home, warn);
    return rank(plays.filter((play) => drafts || isReleased(play)), query.trim());
  },
});

/** What an author can say about a trace that is compiled. */
function decisionInputs({ z }: SchemaKit) {
  return z.strictObject({
    /** The variables that become parameters. */
    params: z.array(z.string()),
    /** Literals that become parameters, by name. */
    param: z.record(z.string(), z.string()),
    /** Accepts literals as they are, each by its argument, `step.argument` or value, or `all`. */
    constants: z.array(z.string()),
    /** Each `TARGET=REFERENCE` says where a value comes from, as in `@3.id=@1{.items[0].id}`. */
    bind: z.array(z.string()),
    /** The `@N` of each read to keep although nothing uses it. */
    keep: z.array(z.int()),
    /** By default, the last query of the trace. */
    result: z.strictObject({ id: z.int(), query: z.string() }),
  });
}

export const compile = operation({
  name: "compile",
  callers: { cli: "all", library: "all", mcp: "all" },
  workspace: "required",
  input: (kit: SchemaKit) =>
    decisionInputs(kit).extend({
      /** By default, the workspace's. */
      name: kit.text,
      /** Further demonstrations of the same job. An `@N` or a literal is one of the first. */
      moreWorkspaces: kit.z.array(kit.text),
      description: kit.z.string(),
      /** Puts the recorded responses into the package, and not only beside it. */
      shareFixture: kit.z.boolean(),
      /** Replaces a different Play of the same name. */
      force: kit.z.boolean(),
    }).partial(),
  async run({ moreWorkspaces = [], ...input }, { home, workspace, warn }) {
    const { compilePlay } = await import("../lifecycle/compile/compile_play.ts");
    const { settlePending } = await import("../lifecycle/drafts/pending.ts");
    const others = await openAll(home, moreWorkspaces.filter((name) => name !== workspace.name));
    const play = await compilePlay(workspace, { ...input, others, warn });
    [workspace, ...others].forEach(settlePending);
    return play;
  },
});

export const learn = operation({
  name: "learn",
  callers: { cli: "all", library: "all", mcp: ["play", "workspaces", "nothingToDo", "dryRun"] },
  workspace: "none",
  input: (kit: SchemaKit) =>
    decisionInputs(kit).extend({
      /** An `@N` is one of the first. With none, those that the Play was made from are read again. */
      workspaces: kit.z.array(kit.text),
      /** The workspaces whose demonstrations the Play is to forget. */
      drop: kit.z.array(kit.text),
      /** Accepts the workspace of a stopped run although nothing more was done in it. */
      nothingToDo: kit.z.boolean(),
      dryRun: kit.z.boolean(),
      /** Replaces what was edited by hand, and keeps a copy of it. */
      force: kit.z.boolean(),
    }).partial().extend({ play: kit.text }),
  async run({ play, workspaces = [], ...input }, { home, warn }) {
    const lifecycle = await import("../lifecycle/learning/learn.ts");
    return lifecycle.learn(home, play, {
      ...input,
      workspaces: await openAll(home, workspaces),
      warn,
    });
  },
});

export const release = operation({
  name: "release",
  callers: { cli: "all", mcp: ["play", "name", "constants"] },
  workspace: "none",
  input: (kit: SchemaKit) =>
    bindingInputs(kit).extend({
      play: kit.text,
      /** What hints call the Play. By default, `play`. */
      name: kit.text.optional(),
      constants: kit.z.array(kit.z.string()).optional(),
    }),
  async run({ play, name: target = play, constants = [], ...choices }, { home, warn, signal }) {
    await using setting = await openPlay(home, play, { ...choices, warn, signal });
    const lifecycle = await import("../lifecycle/release/release.ts");
    return await lifecycle.release(setting, { target, constants });
  },
});

function openAll(home: Home, names: string[]) {
  return Promise.all([...new Set(names)].map((name) => openWorkspace(home, name)));
}
