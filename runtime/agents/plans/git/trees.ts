/** The files of a working directory at one moment, and the differences between two such moments. */
import { createHash } from "node:crypto";
import { canonicalJson, type Json } from "../../../base/json.ts";

/** From each path to what identifies the file's mode and content. */
export type FileTree = ReadonlyMap<string, string>;

/** Null for a file that is not there. */
export type FileChange = { path: string; before: string | null; after: string | null };

export function changesBetween(before: FileTree, after: FileTree): FileChange[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path)).sort()
    .map((path) => ({ path, before: before.get(path) ?? null, after: after.get(path) ?? null }));
}

export function withChanges(tree: FileTree, changes: FileChange[]): FileTree {
  const changed = new Map(tree);
  for (const { path, after } of changes) {
    if (after === null) changed.delete(path);
    else changed.set(path, after);
  }
  return changed;
}

/** The changed paths that someone else has changed since. */
export function conflictsIn(tree: FileTree, changes: FileChange[]): string[] {
  return changes.filter(({ path, before, after }) =>
    ![before, after].includes(tree.get(path) ?? null)
  )
    .map(({ path }) => path);
}

export function revisionOf(tree: FileTree, includes = (_path: string) => true): string {
  return digestOf([...tree.keys()].filter(includes).sort().map((path) => [path, tree.get(path)!]));
}

export function digestOf(value: object): string {
  return createHash("sha256").update(canonicalJson(JSON.parse(JSON.stringify(value)) as Json))
    .digest("hex").slice(0, 16);
}
