/** Finds the ignored files that stand where a task has put its own. Git would delete them unasked. */
import { posix } from "node:path";
import { orUndefined } from "../../../base/errors.ts";
import type { FileChange, FileTree } from "./trees.ts";

/** `tree` is a snapshot of `folder`, and all paths are from there. */
export function ignoredFileConflicts(
  folder: string,
  changes: FileChange[],
  tree: FileTree,
): string[] {
  const added = changes.filter(({ path, after }) => after !== null && !tree.has(path));
  const displaced = added.flatMap(({ path }) => displacedBy(folder, path));
  const removed = changes.filter(({ after }) => after === null).map(({ path }) => path);
  return [...new Set(displaced)].filter((path) => !tree.has(path))
    .filter((path) => !removed.some((other) => isSameFile(folder, path, other)));
}

/** A new file displaces a file where it needs a folder, or else all that is at its path. */
function displacedBy(folder: string, path: string): string[] {
  const names = path.split("/");
  for (let depth = 1; depth <= names.length; depth++) {
    const place = names.slice(0, depth).join("/");
    const info = orUndefined(() => Deno.lstatSync(posix.join(folder, place)));
    if (!info) return [];
    if (!info.isDirectory) return [place];
  }
  return filesIn(folder, path);
}

function filesIn(folder: string, path: string): string[] {
  return [...Deno.readDirSync(posix.join(folder, path))].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(folder, `${path}/${name}`) : `${path}/${name}`
  );
}

/** Where the file system ignores case, a file that is renamed to capitals stands in its own way. */
function isSameFile(folder: string, path: string, other: string): boolean {
  if (path.toLowerCase() !== other.toLowerCase()) return false;
  const inodeOf = (one: string) => orUndefined(() => Deno.lstatSync(posix.join(folder, one)).ino);
  return inodeOf(path) === inodeOf(other);
}
