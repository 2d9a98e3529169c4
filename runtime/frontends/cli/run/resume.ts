import { findRun, LATEST } from "../../../engine/runs/history.ts";
import { command, usageError } from "../command.ts";
import { parseCommandLine } from "../parse.ts";
import { ANSWER_FLAG } from "../shared/answer_flags.ts";
import { KEEP_GOING_FLAG } from "../shared/rule_flags.ts";
import { loadCommand } from "../table.ts";
import { running, RUNNING_FLAGS } from "./start.ts";

export default command({
  takes: "[RUN]",
  summary: "Resume a run of an assembly, a plan or a Play; finished work is not repeated",
  flags: {
    ...RUNNING_FLAGS,
    "force-resume": { help: "Retry a write that may have happened, and accept changed files" },
    "assume-done": { value: "STEP", list: true, help: "For a Play: this step's write did happen" },
    ...ANSWER_FLAG,
    ...KEEP_GOING_FLAG,
  },
  examples: ["rote run resume latest"],
  async run([id = LATEST], flags, context) {
    const earlier = findRun(context.home, id);
    const { kind, play, entry } = earlier.row;
    if (kind !== "play" && flags.answer.length > 0) {
      throw usageError(`--answer is for a run of a Play, which ${earlier.row.id} is not`);
    }
    if (kind === "play" || kind === "plan") {
      const [name, ...line] = kind === "play"
        ? ["play run", entry, "--resume", earlier.row.id]
        : ["plan resume", earlier.row.id];
      const resume = await loadCommand(name);
      const { flags: defaults } = await parseCommandLine(resume, line);
      return resume.run(line.slice(0, 1), Object.assign(defaults, flags), context);
    }
    if (kind !== "assembly") {
      const hint = `rote run resume ${earlier.given.labels!.parent} goes on with that`;
      throw usageError(`${earlier.row.id} is a part of another run`, hint);
    }
    const { resumeAssembly } = await import("../../../agents/assemblies/run/run_assembly.ts");
    const force = flags["force-resume"];
    return running(play, flags, context, (hooks) => resumeAssembly(earlier, { ...hooks, force }));
  },
});
