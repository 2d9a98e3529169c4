/** Finds the git repository of a folder, from what is on the disk. */
import { dirname, resolve } from "node:path";
import { isWithin, readTextIfAny, realHome, realPathOf } from "../paths.ts";

/** The top of the working tree that a real folder lies in. A home that is kept in git does not count. */
export function repositoryAround(folder: string): string | undefined {
  const home = realHome();
  for (let path = folder; !isWithin(home, path); path = dirname(path)) {
    if (realPathOf(`${path}/.git`)) return path;
  }
}

/** Where the `.git` file of a linked worktree or a submodule points. */
export function linkedGitFolder(root: string): string | undefined {
  return readGitPointer(`${root}/.git`, "gitdir: ");
}

/**
 * The folder with the history of a linked worktree or a submodule. Anyone can write a `.git` file,
 * so it counts only if that repository knows of this tree.
 */
export function historyFolder(root: string): string | undefined {
  const folder = linkedGitFolder(root);
  if (folder === undefined) return undefined;
  if (readGitPointer(`${folder}/gitdir`) === `${root}/.git`) {
    const common = dirname(dirname(folder));
    return readGitPointer(`${folder}/commondir`) === common ? common : undefined;
  }
  const tree = /^\s*worktree = (.*)$/m.exec(readTextIfAny(`${folder}/config`) ?? "")?.[1];
  return tree && realPathOf(resolve(folder, tree)) === root ? folder : undefined;
}

/** The real path that one of git's one-line files holds. */
export function readGitPointer(file: string, prefix = ""): string | undefined {
  const text = readTextIfAny(file);
  if (!text?.startsWith(prefix)) return undefined;
  return realPathOf(resolve(dirname(file), text.slice(prefix.length).trim()));
}
