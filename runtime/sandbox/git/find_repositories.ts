/** Finds every place under some folders that git would take for a repository. */
import { basename } from "node:path";
import { orUndefined } from "../../base/errors.ts";
import { entriesIn } from "../paths.ts";

/** A folder's ctime is coarse, so its listing is cached only once it is unchanged for this long. */
const AT_REST_MILLISECONDS = 3000;
const TELLING_NAMES = [".git", "HEAD", "objects", "refs", "commondir"];

export interface GitPlaces {
  /** Folders with a `.git` of any kind. */
  trees: string[];
  /** Where git keeps a repository, a submodule or the record of a worktree. */
  gitFolders: string[];
}

interface Listing {
  stamp: string;
  folders: string[];
  names: string[];
}

/** The search is made around each command, and most folders do not change in between. */
const listings = new Map<string, Listing>();

/** Follows no link. A folder that was closed to its owner stays open until `restore` is disposed. */
export function gitPlacesIn(
  roots: string[],
  { skips, restore }: { skips(folder: string): boolean; restore: DisposableStack },
): GitPlaces {
  const places: GitPlaces = { trees: [], gitFolders: [] };
  const queue = new Set(roots);
  for (const folder of queue) {
    const { folders, names } = listingOf(folder, restore);
    const has = (name: string) => names.includes(name);
    if (has(".git")) places.trees.push(folder);
    // A later `git init` would keep the hooks and the config of an unfinished `.git`.
    const isRepository = has("HEAD") && (has("commondir") || (has("objects") && has("refs")));
    if (isRepository || basename(folder) === ".git") places.gitFolders.push(folder);
    for (const path of folders) if (!skips(path)) queue.add(path);
  }
  return places;
}

/** Gives the owner of a folder these rights until `restore` is disposed. */
export function openFolder(folder: string, rights: number, restore: DisposableStack) {
  const info = orUndefined(() => Deno.lstatSync(folder));
  if (!info?.isDirectory) return undefined;
  const mode = info.mode! & 0o7777;
  if ((mode & rights) !== rights && info.uid === Deno.uid()) {
    orUndefined(() => Deno.chmodSync(folder, mode | rights));
    restore.defer(() => orUndefined(() => Deno.chmodSync(folder, mode)));
  }
  return info;
}

function listingOf(folder: string, restore: DisposableStack): Omit<Listing, "stamp"> {
  const info = openFolder(folder, 0o500, restore);
  if (!info) return { folders: [], names: [] };
  const changedAt = info.ctime?.getTime() ?? Infinity;
  const stamp = `${info.dev} ${info.ino} ${changedAt}`;
  const known = listings.get(folder);
  if (known?.stamp === stamp) return known;
  const isAtRest = Date.now() - changedAt > AT_REST_MILLISECONDS;
  const entries = entriesIn(folder);
  const listing = {
    stamp,
    folders: entries.filter(({ isDirectory }) => isDirectory)
      .map(({ name }) => `${folder === "/" ? "" : folder}/${name}`),
    names: entries.map(({ name }) => name).filter((name) => TELLING_NAMES.includes(name)),
  };
  if (isAtRest) listings.set(folder, listing);
  return listing;
}
