/** Decides which workspace a command works in. */
import { RoteError, unlessMissing } from "../base/errors.ts";
import { checkName, type Home, isPlainName } from "../base/home.ts";
import { chooseWorkspace, chosenName, withdrawChoicesOf } from "./choices.ts";
import { metered } from "./usage.ts";
import { Workspace, WORKSPACES, workspaceStorePath } from "./workspace.ts";

/** Creates a workspace, or opens it with all that it holds if it exists. */
export function initWorkspace(home: Home, name: string) {
  const created = !home.has(workspaceStorePath(checkName("workspace", name)));
  return { workspace: metered(new Workspace(home, name)), created };
}

export async function openWorkspace(home: Home, name: string): Promise<Workspace> {
  if (home.has(workspaceStorePath(checkName("workspace", name)))) {
    return metered(new Workspace(home, name));
  }
  const { didYouMean } = await import("../base/nearest.ts");
  const suggestion = didYouMean(name, home.list(WORKSPACES));
  throw new RoteError("not_found", `there is no workspace ${name}${suggestion}`, {
    hint: `rote init ${name} creates it`,
  });
}

export function workspaceNames(home: Home): string[] {
  return home.list(WORKSPACES).filter(isPlainName).filter((name) =>
    home.has(workspaceStorePath(name))
  );
}

/** Closes each workspace at once, since there may be more than a process can have open. */
export function summarizeWorkspaces(home: Home) {
  return workspaceNames(home).map((name) => {
    using workspace = new Workspace(home, name);
    return { name, path: workspace.path, ...workspace.summary() };
  });
}

/** Renames the folder before deleting it, so that a crash cannot leave half a workspace. */
export function removeWorkspace({ home, name, path }: Workspace): void {
  home.accounts.delete("workspace");
  home.close(`${WORKSPACES}/${name}`);
  const aside = home.prepare(`cache/removed-${crypto.randomUUID()}`);
  Deno.renameSync(path, aside);
  withdrawChoicesOf(home, name);
  Deno.removeSync(aside, { recursive: true });
}

/** Makes this the default workspace of the caller's later commands. */
export function enterWorkspace(workspace: Workspace): void {
  chooseWorkspace(workspace.home, workspace.name);
}

/** The name that was asked for, else the environment's, the current directory's, or the one entered. */
export function currentWorkspaceName(home: Home, asked?: string): string | undefined {
  return asked ?? (Deno.env.get("ROTE_WORKSPACE") || undefined) ?? nameOfDirectory(home) ??
    chosenName(home);
}

export function currentWorkspace(home: Home, asked?: string): Promise<Workspace> {
  const name = currentWorkspaceName(home, asked);
  if (name !== undefined) return openWorkspace(home, name);
  const hint = "rote init NAME creates one";
  throw new RoteError("usage", "there is no workspace to record in", { hint });
}

function nameOfDirectory(home: Home): string | undefined {
  const directory = unlessMissing(() => Deno.cwd()) ?? "";
  if (!directory.includes("/workspaces/")) return undefined;
  const folder = unlessMissing(() => Deno.realPathSync(home.path(WORKSPACES)));
  if (!folder || !directory.startsWith(`${folder}/`)) return undefined;
  return directory.slice(folder.length + 1).split("/")[0];
}
