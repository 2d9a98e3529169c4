/** Has a script's own interpreter parse it. A shell would otherwise run every line above the fault. */
import type { Play } from "../../plays/format/play.ts";
import { findProgram } from "../../sandbox/tools.ts";
import { shellOf } from "./script.ts";

const PARSE_PYTHON = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";

/** The words that parse a file and run nothing. A script may turn extglob on for its later lines. */
const PARSERS: Record<string, string[]> = {
  python3: ["-I", "-S", "-c", PARSE_PYTHON],
  bash: ["-O", "extglob", "-n"],
  dash: ["-n"],
  sh: ["-n"],
};

export async function scriptFault(play: Play): Promise<string | undefined> {
  const name = play.body === "python" ? "python3" : shellOf(play)[0]!;
  const program = findProgram(name, "/");
  if (!program || !PARSERS[name]) return undefined;
  const { success, stderr } = await new Deno.Command(program, {
    args: [...PARSERS[name], play.entry],
    cwd: "/",
    env: { BASH_ENV: "", ENV: "" },
    stdin: "null",
    stdout: "null",
  }).output();
  if (success) return undefined;
  const report = new TextDecoder().decode(stderr).replaceAll(`${play.entry}: `, "").trim();
  const lines = report.split("\n");
  if (name !== "python3") return lines[0];
  return `line ${/.*, line (\d+)/s.exec(report)?.[1] ?? "?"}: ${lines.at(-1)}`;
}
