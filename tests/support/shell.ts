import { dirname } from "node:path";
import { commandsIn, nodesIn } from "../../runtime/base/shell_syntax.ts";
import { BIN, execute } from "./cli.ts";

/** Prints the words that the shell would give to rote. */
const PRINT_WORDS = `rote() { for word; do printf '%s\\0' "$word"; done; }`;

/**
 * Runs a line as a user's shell would, with rote on its PATH and `words` as "$@". If the line is one
 * rote command and nothing else, the shell only expands its words, and `Cli` runs it.
 */
export async function shell(rote, line, { words = [], env } = {}) {
  const variables = { ...rote.env, ...env };
  const PATH = `${dirname(BIN)}:${variables.PATH ?? Deno.env.get("PATH")}`;
  const sh = (script) =>
    execute("sh", ["-c", script, "sh", ...words], { cwd: rote.cwd, env: { ...variables, PATH } });
  if (!isLoneCommand(line)) return sh(line);
  const { stdout } = await sh(`${PRINT_WORDS}\n${line}`);
  return rote.run(stdout.split("\0").slice(0, -1), { exit: null, env: { ...env, PATH } });
}

function isLoneCommand(line) {
  const nodes = nodesIn(line);
  return line.startsWith("rote ") && commandsIn(nodes).length === 1 &&
    !nodes.some(({ type }) => /Redirect|HereDoc/.test(type));
}
