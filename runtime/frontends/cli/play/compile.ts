import { compile } from "../../../api/plays.ts";
import { command } from "../command.ts";
import { reportOutcome } from "../shared/compile_report.ts";
import { compileOptionsOf, DECISION_FLAGS, PARAMETER_FLAGS } from "../shared/decision_flags.ts";

export default command({
  takes: "[WORKSPACE...]",
  summary: "Turn the traces of one job into a Play, with no model, and prove it against each",
  flags: {
    name: { value: "NAME", help: "The Play's name; by default the first workspace's" },
    ...PARAMETER_FLAGS,
    ...DECISION_FLAGS,
    description: { value: "TEXT", help: "By default, the summaries of its operations" },
    "share-fixture": {
      help: "Put the recorded responses into the package, and not only beside it",
    },
    force: { help: "Replace a different Play of that name" },
  },
  examples: [
    "rote play compile triage --name latest-comments",
    "rote play compile no-bugs one-bug many-bugs --name triage",
    "rote play compile triage --param repo=alpha --const owner --bind '@3.index=@2{.[0].number}'",
  ],
  async run([workspace, ...moreWorkspaces], flags, { ask, openWorkspace }) {
    const input = {
      ...compileOptionsOf(flags),
      moreWorkspaces,
      shareFixture: flags["share-fixture"],
    };
    const play = await ask(compile, input, { workspace: await openWorkspace(workspace) });
    const heading = `compiled ${play.name} to ${play.path}`;
    return { data: play, ...reportOutcome(play, { heading, target: play.name }) };
  },
});
