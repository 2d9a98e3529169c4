/** Keeps an agent from the files whose commands git would later run with the user's own rights. */
import { basename, dirname } from "node:path";
import { orUndefined } from "../../base/errors.ts";
import { configValues, type GitConfig, readGitConfig, userGitConfigFiles } from "./config.ts";
import { entriesIn, expandPath, isWithin, linksTo, realPathOf } from "../paths.ts";
import { linkedGitFolder, readGitPointer, repositoryAround } from "./repositories.ts";

/** How many folders are searched for repositories, nearest first. */
const MAX_FOLDERS = 20_000;
/** `commondir` would make git take its settings and hooks from another folder. */
const SETTINGS = ["config", "config.worktree", "commondir"];

export interface GitGuard {
  /** Real paths, which the sandbox makes read-only. */
  readOnly: string[];
  /**
   * Paths that a mount cannot protect, to check afterwards: a link with its target, or with null a
   * path that must stay absent.
   */
  watched: Record<string, string | null>;
  /** Where a command could make a repository. */
  folders: string[];
  /** Paths that the user allowed. */
  opened: string[];
}

/** The guard for the repositories that exist in the writable folders now. */
export function gitGuardFor(writable: string[], opened: string[]): GitGuard {
  const isWritable = (path: string) => writable.some((folder) => isWithin(path, folder));
  const user = readGitConfig(userGitConfigFiles());
  const { trees, gitFolders } = search(writable);
  const paths = [
    ...user.files,
    ...configValues(user, ["core.hookspath"]).filter((path) => /^[~/]/.test(path))
      .flatMap((path) => hooksIn(expandPath(path, "/"))),
    ...[...trees, ...writable.flatMap((folder) => repositoryAround(folder) ?? [])]
      .flatMap((root) => pathsOfTree(root, user)),
    ...gitFolders.flatMap((folder) => pathsOfGitFolder(folder, isWritable)),
  ];
  const guard: GitGuard = { readOnly: [], watched: {}, folders: writable, opened };
  for (const path of new Set(paths)) {
    const real = realPathOf(path);
    if (opened.includes(real ?? path)) continue;
    for (const [place, target] of linksTo(path)) {
      if (isWritable(place)) guard.watched[place] = target;
    }
    if (!isWritable(real ?? path) || writable.includes(real!)) continue;
    if (real === undefined) guard.watched[path] ??= null;
    else guard.readOnly.push(real);
  }
  return guard;
}

/**
 * Restores the watched paths that a process changed, and lists them. What the process put there is
 * kept as `PATH.refused-…`.
 */
export function undoChanges({ watched }: GitGuard): string[] {
  const changed = Object.entries(watched).filter(([path, target]) =>
    target === null
      ? orUndefined(() => Deno.lstatSync(path))
      : orUndefined(() => Deno.readLinkSync(path)) !== target
  );
  for (const [path, target] of changed) {
    setAside(path);
    if (target !== null) orUndefined(() => Deno.symlinkSync(target, path));
  }
  return changed.map(([path]) => path);
}

export function setAside(path: string): void {
  orUndefined(() => Deno.renameSync(path, `${path}.refused-${crypto.randomUUID().slice(0, 8)}`));
}

/** Whether a process seems to have failed on one of the guarded paths. Git renames a new config into place. */
export function isGitRefusal(stderr: string, { readOnly }: GitGuard): boolean {
  return /read-only file system|resource busy|EROFS|EBUSY/i.test(stderr) &&
    (/\.git\b/.test(stderr) ||
      readOnly.some((path) => stderr.includes(`${basename(path)}/`) || stderr.includes(path)));
}

/** Working trees, and the folders in which git keeps a repository, a bare one or a submodule's. */
function search(folders: string[]): { trees: string[]; gitFolders: string[] } {
  const [queue, trees, gitFolders] = [[...folders], [] as string[], [] as string[]];
  for (let at = 0; at < Math.min(queue.length, MAX_FOLDERS); at++) {
    const folder = queue[at]!;
    const entries = entriesIn(folder);
    const has = (name: string) => entries.some((entry) => entry.name === name);
    if (has(".git")) trees.push(folder);
    const isGitFolder = ["HEAD", "objects", "refs"].every(has);
    if (isGitFolder) gitFolders.push(folder);
    for (const { name, isDirectory } of entries) {
      const isSearched = isGitFolder ? name === "modules" : name !== "node_modules";
      if (isDirectory && isSearched) queue.push(`${folder}/${name}`);
    }
  }
  return { trees, gitFolders };
}

function pathsOfTree(root: string, user: GitConfig): string[] {
  const linked = linkedGitFolder(root);
  const folder = linked ? readGitPointer(`${linked}/commondir`) ?? linked : `${root}/.git`;
  const own = readGitConfig([`${folder}/config`]);
  const hooks = [user, own].flatMap((config) => configValues(config, ["core.hookspath"]))
    .map((path) => expandPath(path, root));
  const hookFiles = [`${folder}/hooks`, ...hooks].flatMap(hooksIn);
  return [...linked ? [`${root}/.git`] : [], ...own.files, ...hookFiles];
}

function pathsOfGitFolder(folder: string, isWritable: (path: string) => boolean): string[] {
  orUndefined(() => Deno.mkdirSync(`${folder}/hooks`));
  // Git would take a worktree that the sandbox hides for a deleted one, and prune its record.
  const worktrees = entriesIn(`${folder}/worktrees`).flatMap(({ name }) => {
    const record = `${folder}/worktrees/${name}`;
    return isWritable(readGitPointer(`${record}/gitdir`) ?? "") ? settingsIn(record) : record;
  });
  return [...settingsIn(folder), ...hooksIn(`${folder}/hooks`), ...worktrees];
}

function settingsIn(folder: string): string[] {
  return SETTINGS.map((name) => `${folder}/${name}`);
}

/** A hook may be a link to a script elsewhere, and husky's `.husky/_/pre-commit` runs `.husky/pre-commit`. */
function hooksIn(folder: string): string[] {
  const linked = entriesIn(folder).filter(({ isSymlink }) => isSymlink);
  const own = basename(folder) === "_" ? dirname(folder) : folder;
  return [own, ...linked.map(({ name }) => `${folder}/${name}`)];
}
