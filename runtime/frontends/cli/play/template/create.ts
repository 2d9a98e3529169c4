import { findAdapter } from "../../../../adapters/adapter.ts";
import { checkName } from "../../../../base/home.ts";
import { isNeeded } from "../../../../plays/format/parameters.ts";
import { adapterOf } from "../../../../plays/format/play.ts";
import { command, type Context, type FlagValues, usageError } from "../../command.ts";
import { exportEntry } from "../../export/export.ts";
import { reportOutcome } from "../../shared/compile_report.ts";
import { DECISION_FLAGS, decisionsOf } from "../../shared/decision_flags.ts";
import { beforeRelease } from "../../shared/next_steps.ts";

export default command({
  summary: "Write a draft that runs at once; with --workspace, compile that workspace's trace",
  flags: {
    name: { value: "NAME", help: "The Play's name" },
    description: { value: "TEXT", help: "What it does, for searches to find it by" },
    adapter: { value: "ID", list: true, help: "An adapter that its code will call" },
    param: {
      value: "NAME:TYPE:REQUIRED:DEFAULT:TEXT",
      repeats: true,
      help: "A parameter; any part but the name can be empty",
    },
    tag: { value: "TAG", list: true, help: "A word for searches to find it by" },
    workspace: { value: "NAME", help: "Compile its trace, if it holds one" },
    ...DECISION_FLAGS,
    force: { help: "Replace a different Play of that name" },
  },
  examples: [
    "rote play template create --name inbox --adapter adapter/gmail --param 'count:number:false:10:How many'",
    "rote play template create --name latest-comments --workspace triage --param repo",
  ],
  async run(_words, flags, context) {
    const name = flags.name ?? context.workspace;
    if (name === undefined) throw usageError("play template create needs --name NAME");
    const { readParameterSpecs } = await import("../../../../lifecycle/drafts/parameter_spec.ts");
    const { createFromTemplate } = await import("../../../../lifecycle/drafts/template.ts");
    const trace = await traceOf(flags, context);
    const { play, report } = await createFromTemplate(context.home, {
      name,
      description: flags.description,
      adapters: adaptersOf(flags.adapter, context),
      parameters: readParameterSpecs(flags.param),
      tags: flags.tag,
      force: flags.force,
      trace,
    });
    const data = { ...report, ...exportEntry(play, play.entry), compiled: report !== undefined };
    const created = `created the draft ${name} at ${play.entry}`;
    if (report) {
      const heading = `${created}, from the trace of ${context.workspace}`;
      return { data, ...reportOutcome(report, { heading, target: name }) };
    }
    const run = `rote play run ${name}${play.parameters.some(isNeeded) ? " --help" : ""}`;
    return { data, text: created, hints: [run], note: beforeRelease([]) };
  },
});

/** Only a workspace that is named counts: the current one may hold any other work. */
async function traceOf(
  flags: FlagValues<typeof DECISION_FLAGS>,
  { home, workspace: name, warn }: Context,
) {
  const { openWorkspace } = await import("../../../../workspace/locate.ts");
  const { workIn } = await import("../../../../lifecycle/drafts/pending.ts");
  const workspace = name === undefined ? undefined : await openWorkspace(home, name);
  if (workspace && workIn(workspace).length > 0) {
    return { workspace, decisions: { ...decisionsOf(flags), warn } };
  }
  if (flags.result !== undefined || [flags.keep, flags.bind, flags.const].flat().length > 0) {
    const hint = "--workspace NAME names the workspace that holds it";
    throw usageError("--result, --keep, --bind and --const need a trace to apply to", hint);
  }
  if (workspace) warn(`workspace ${name} holds no work to compile, so this is a scaffold`);
}

function adaptersOf(endpoints: string[], { home, warn }: Context): string[] {
  const ids = [...new Set(endpoints.map((endpoint) => checkName("adapter", adapterOf(endpoint))))];
  for (const id of ids.filter((id) => !findAdapter(home, id))) {
    warn(`there is no adapter ${id} yet; rote adapter new ${id} installs it`);
  }
  return ids;
}
