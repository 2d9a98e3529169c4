import { basename, dirname, join, resolve } from "node:path";
import { orUndefined } from "../base/errors.ts";

const MAX_LINKS = 40;

export function userHome(): string {
  return Deno.env.get("HOME") || "/nonexistent";
}

export function realHome(): string {
  return realPathOf(userHome()) ?? resolve(userHome());
}

/** Makes a path absolute, from the user's home if it starts with `~` and else from the folder. */
export function expandPath(path: string, folder: string): string {
  return /^~(\/|$)/.test(path) ? resolve(userHome(), `.${path.slice(1)}`) : resolve(folder, path);
}

/** Whether the path is that folder or lies under it. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

let knownRealPaths: Map<string, string | undefined> | undefined;

export function realPathOf(path: string): string | undefined {
  const find = () => orUndefined(() => Deno.realPathSync(path));
  return knownRealPaths ? knownRealPaths.getOrInsertComputed(path, find) : find();
}

/** Resolves each path only once during `work`, which must not wait or change what a path leads to. */
export function resolvingPathsOnce<T>(work: () => T): T {
  knownRealPaths = new Map();
  try {
    return work();
  } finally {
    knownRealPaths = undefined;
  }
}

export function entriesIn(folder: string): Deno.DirEntry[] {
  return orUndefined(() => [...Deno.readDirSync(folder)]) ?? [];
}

/**
 * The paths of the names whose first segment exists in the folder. One listing is faster than a
 * failed stat for each.
 */
export function presentIn(folder: string, names: string[]): string[] {
  const present = orUndefined(() => new Set([...Deno.readDirSync(folder)].map(({ name }) => name)));
  if (!present && !realPathOf(folder)) return [];
  return names.filter((name) => present?.has(name.split("/")[0]!) ?? true)
    .map((name) => resolve(folder, name));
}

/** Only a plain file is read: a named pipe in its place would never end. */
export function readTextIfAny(path: string): string | undefined {
  return orUndefined(() => Deno.statSync(path).isFile ? Deno.readTextFileSync(path) : undefined);
}

/** Every symbolic link on the way to a path: where it really is, and what it says. */
export function linksTo(path: string, followed = 0): [place: string, target: string][] {
  const parent = dirname(path);
  // Most paths have no link, and asking about each segment would cost an exception apiece.
  if (parent === path || followed > MAX_LINKS || realPathOf(path) === path) return [];
  const before = linksTo(parent, followed);
  const target = orUndefined(() => Deno.readLinkSync(path));
  if (target === undefined) return before;
  const folder = realPathOf(parent) ?? parent;
  const after = linksTo(resolve(folder, target), followed + 1);
  return [...before, [join(folder, basename(path)), target], ...after];
}
