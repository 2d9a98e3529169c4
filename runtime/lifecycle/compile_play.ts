/** Compiles a workspace and installs the Play in the home. */
import { RoteError, unlessMissing } from "../base/errors.ts";
import { checkName, type Home } from "../base/home.ts";
import { compile, type CompileReport } from "../compiler/compile.ts";
import { FLOW_FILE, FLOWS } from "../plays/names.ts";
import { Vault } from "../vault/vault.ts";
import { tryQuery } from "../workspace/querying.ts";
import type { Workspace } from "../workspace/workspace.ts";

export interface CompileOptions {
  /** By default, the workspace's. */
  name?: string;
  description?: string;
  /** The variables that become parameters. */
  params?: string[];
  /** The `@N` of each read to keep although nothing uses it. */
  keep?: number[];
  /** By default, the last query of the trace. */
  result?: { id: number; query: string };
  /** Replaces a different Play of the same name. */
  force?: boolean;
}

/** A compiled Play: where it is, and what went into it. */
export interface CompiledPlay extends CompileReport {
  name: string;
  path: string;
}

export async function compilePlay(
  workspace: Workspace,
  options: CompileOptions,
): Promise<CompiledPlay> {
  const { name, files, report } = await buildPlay(workspace, options);
  installPlay(workspace.home, { name, files, force: options.force ?? false });
  return { name, path: workspace.home.path(`${FLOWS}/${name}/main.ts`), ...report };
}

/** Gives the files of the package by their paths within it, and installs nothing. */
export async function buildPlay(
  workspace: Workspace,
  options: CompileOptions,
): Promise<{ name: string; files: Record<string, string>; report: CompileReport }> {
  const { home } = workspace;
  const name = checkName("Play", options.name ?? workspace.name);
  if (FLOW_FILE.test(name)) {
    throw new RoteError("usage", `${name} would be taken for a file's name`);
  }
  const result = options.result && (await tryQuery(workspace, options.result)).record;
  const { files, report } = compile(workspace.trace(), {
    name,
    description: options.description,
    params: [...new Set(options.params)],
    keep: options.keep ?? [],
    result,
  });
  await new Vault(home).refuseSecret(files["main.ts"]!, "a Play");
  return { name, files, report };
}

/** main.ts goes last: a folder without it is no Play, so a crash leaves none half installed. */
export function installPlay(
  home: Home,
  play: { name: string; files: Record<string, string>; force: boolean },
): void {
  const folder = `${FLOWS}/${play.name}`;
  const { "main.ts": main, ...resources } = play.files;
  const existing = unlessMissing(() => Deno.readTextFileSync(home.path(`${folder}/main.ts`)));
  if (existing !== undefined && existing !== main && !play.force) {
    throw new RoteError("already_exists", `a different Play named ${play.name} exists already`, {
      hint: "--force replaces it, edits and all; --name gives this one another name",
    });
  }
  for (const [path, text] of Object.entries(resources)) {
    home.writeFile(`${folder}/${path}`, text, 0o644);
  }
  home.writeFile(`${folder}/main.ts`, main!, 0o755);
}
