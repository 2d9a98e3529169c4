/** Runs git for the host. It is told every folder, so that nothing a worker wrote can lead it elsewhere. */
import { RoteError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { findProgram } from "../../../sandbox/tools.ts";

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.quotePath=false",
  "gc.auto=0",
];

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  stdin?: string;
}

/** Gives what it prints, or nothing if it fails. */
export async function tryGit(args: string[], options: GitOptions): Promise<string | undefined> {
  try {
    return await git(args, options);
  } catch (error) {
    if (error instanceof RoteError && error.code === "step_failed") return undefined;
    throw error;
  }
}

export async function git(args: string[], { cwd, env, stdin = "" }: GitOptions): Promise<string> {
  if (!findProgram("git", "/")) {
    throw new RoteError("dependency_missing", "plans need git, which is not on PATH", {
      hint: "install git",
    });
  }
  // Drops the variables that git sets for a hook, which would point to another repository.
  const inherited = Object.entries(Deno.env.toObject())
    .filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/.test(name));
  const child = new Deno.Command("git", {
    args: [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args],
    cwd,
    clearEnv: true,
    env: { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: "0", ...env },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
  const { success, stdout, stderr } = await child.output();
  if (success) return new TextDecoder().decode(stdout);
  const message = `git ${args[0]} failed: ${oneLine(new TextDecoder().decode(stderr))}`;
  throw new RoteError("step_failed", message);
}
