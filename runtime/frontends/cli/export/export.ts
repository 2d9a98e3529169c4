import type { Play } from "../../../plays/format/play.ts";
import { command, usageError } from "../command.ts";
import { reportOutcome } from "../shared/compile_report.ts";
import { compileOptionsOf, DECISION_FLAGS, PARAMETER_FLAGS } from "../shared/decision_flags.ts";

export default command({
  takes: "PATH",
  summary: "Compile the workspace to a .ts Play, a folder with its package, or a runnable .sh",
  flags: {
    ...PARAMETER_FLAGS,
    name: { value: "NAME", help: "The Play's name; by default that of the file or folder" },
    description: { value: "TEXT", help: "By default, the summaries of its operations" },
    ...DECISION_FLAGS,
    format: { value: "steps", help: "Accepted, since an export always has steps" },
    force: { help: "Replace different files" },
  },
  examples: [
    "rote export ~/.rote/flows/gitea/list-issues.sh --params owner,repo",
    "rote workspace export plays/latest-comments/main.ts --params repo",
  ],
  async run([target], flags, { openWorkspace, warn }) {
    if (flags.format !== undefined && flags.format !== "steps") {
      const hint = "leave it out: the ending of the path chooses the format";
      throw usageError("--format can only be steps", hint);
    }
    const { exportWorkspace } = await import("../../../lifecycle/compile/export.ts");
    const workspace = await openWorkspace();
    const options = { ...compileOptionsOf(flags), warn, path: target! };
    const { play, path, report } = await exportWorkspace(workspace, options);
    const link = path.split("/").at(-1) === play.entry.split("/").at(-1)
      ? ""
      : `, a link into its package ${play.folder}`;
    const data = { ...report, ...exportEntry(play, path), workspace: workspace.name };
    const heading = `exported ${play.name} to ${path}${link}`;
    return { data, ...reportOutcome(report, { heading, target: path }) };
  },
});

export function exportEntry({ name, parameters, version }: Play, path: string): object {
  const names = parameters.map((one) => one.name);
  return { name, path, status: "draft", version: version ?? null, parameters: names };
}
