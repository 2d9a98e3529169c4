/** Finds Plays by name. The frontmatter gives the name, so an index spares reading every one. */
import { orUndefined, RoteError, unlessMissing } from "../../base/errors.ts";
import { absolutePath, type Home, pathOf } from "../../base/home.ts";
import { installed } from "../../base/installation.ts";
import { objectAt } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { stampOf, statOf } from "./file_stamp.ts";
import { shellQuote } from "../../base/text.ts";
import { findPulls, highestOf, listedPulls, pulledEntryPath } from "./pulls.ts";
import { type LibraryRow, PlayStore } from "./store.ts";

export const FLOWS = "flows";
export const BUNDLED = pathOf(installed(FLOWS));

export const SCRIPT_FILE = /\.(m?[jt]s|sh|py)$/i;

export interface NamedPlay {
  name: string;
  path: string;
}

/** Every Play that can be run by name. One in the home hides a bundled one, and one that was pulled goes by `owner/name`. */
export async function listPlays(home: Home): Promise<NamedPlay[]> {
  const own = (await reindex(home)).flatMap(({ name, path }) =>
    name === null ? [] : { name, path }
  );
  const bundled = entriesOf(BUNDLED).map((name) => ({ name, path: `${BUNDLED}/${name}/main.ts` }))
    .filter(({ path }) => statOf(path)?.isFile);
  const taken = new Set(own.map(({ name }) => name));
  const pulled = (await listedPulls(home))
    .map((pull) => ({ name: pull.name, path: home.path(pulledEntryPath(pull)) }));
  return [...own, ...bundled.filter(({ name }) => !taken.has(name)), ...pulled];
}

/** Whether the Play is in the home's or the bundled folder, where it can be run by name. */
export function isInstalled(home: Home, { entry }: { entry: string }): boolean {
  const own = unlessMissing(() => Deno.realPathSync(home.path(FLOWS)));
  return [own ?? [], BUNDLED].flat().some((folder) => entry.startsWith(`${folder}/`));
}

/** Makes the next lookup read every name from its file again. */
export function forgetNames(home: Home): void {
  new PlayStore(home).forgetLibrary();
}

/** The file of the Play that a path, a name or `owner/name[@version]` stands for. */
export async function locatePlay(home: Home, target: string): Promise<string> {
  const found = await ownPlay(home, target) ?? await pulledPlay(home, target);
  if (found) return found;
  const isPath = isPathLike(target);
  const missing = isPath && !target.includes("://")
    ? `there is no Play at ${absolutePath(target)}`
    : `there is no Play ${target}${didYouMean(target, (await listPlays(home)).map(nameOf))}`;
  const pull = target.startsWith("http") ? target : `${target} --registry URL`;
  const hint = /^(https?:.*|[\w-]+)\/[\w-]+(@[\w.-]+)?$/.test(target)
    ? `if it is in a registry: rote registry play pull ${pull}`
    : "rote play list shows the installed Plays";
  throw new RoteError("not_found", missing, { hint });
}

/** Like `locatePlay`, among the user's own and the bundled Plays. A pulled Play never hides these. */
export async function ownPlay(home: Home, target: string): Promise<string | undefined> {
  return isPathLike(target)
    ? entryAt(absolutePath(target)) ?? installedAt(home, target)
    : await findByName(home, target) ?? entryAt(`${BUNDLED}/${target}`);
}

function isPathLike(target: string): boolean {
  return target.includes("/") || SCRIPT_FILE.test(target) || target === ".";
}

/** By `owner/name[@version]`, a whole URI or a bare name, without asking its registry. */
async function pulledPlay(home: Home, target: string): Promise<string | undefined> {
  const [, source, name = "", version] =
    /^(?:(https?:.+)\/(?=[^/]+\/))?([^/@]+\/[^/@]+|[^/@]+)(?:@(.+))?$/.exec(target) ?? [];
  const wanted = name.toLowerCase();
  const named = wanted.includes("/")
    ? findPulls(home, { name: wanted })
    : findPulls(home, { listed: 1 }).filter((pull) => pull.name.endsWith(`/${wanted}`));
  const pulls = named.filter((pull) => (version ?? pull.version) === pull.version)
    .filter((pull) => (source ?? pull.source) === pull.source && pull.source.startsWith("http"));
  const places = [...new Set(pulls.map((pull) => `${pull.source}/${pull.name}`))];
  if (places.length > 1) {
    const lines = [`${places.length} Plays that were pulled are named ${target}`, ...places];
    throw new RoteError("usage", lines.join("\n  "), { hint: "give one by its whole URI" });
  }
  const pull = await highestOf(pulls);
  return pull && home.path(pulledEntryPath(pull));
}

/**
 * Any Play may have been edited to take this name, so the stamps of all are compared. Folders are
 * listed and files read only if one differs, or the name is unknown.
 */
async function findByName(home: Home, name: string): Promise<string | undefined> {
  const store = new PlayStore(home);
  const known = store.library(name);
  const isTaken = known.some(nameOf) || (known.length > 0 && entryAt(`${BUNDLED}/${name}`));
  const isFresh = isTaken && store.stamps().every(([path, stamp]) => stampOf(path) === stamp);
  const paths = (isFresh ? known : await reindex(home))
    .filter((row) => row.name === name).map(({ path }) => path);
  if (paths.length <= 1) return paths[0] ?? installedAt(home, name);
  const example = `rote play run ${shellQuote(paths[0]!)}`;
  throw new RoteError("usage", [`${paths.length} Plays are named ${name}`, ...paths].join("\n  "), {
    hint: `give one by its path, as in ${example}, or rename the others`,
  });
}

/** By its place under flows/. Without a version, that is the highest one. */
function installedAt(home: Home, reference: string): string | undefined {
  if (/^[./]/.test(reference)) return undefined;
  const path = home.path(`${FLOWS}/${reference}`);
  const [folder, name] = [path.slice(0, path.lastIndexOf("/")), path.split("/").at(-1)];
  const versions = () =>
    entriesOf(folder).filter((entry) => entry.startsWith(`${name}@`))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return entryAt(path) ?? versions().map((entry) => entryAt(`${folder}/${entry}`)).find(Boolean);
}

async function reindex(home: Home): Promise<LibraryRow[]> {
  const store = new PlayStore(home);
  const known = new Map(store.library().map((row) => [row.path, row]));
  const rows: LibraryRow[] = [];
  async function visit(folder: string, depth: number): Promise<void> {
    rows.push({ path: folder, stamp: stampOf(folder), name: null });
    for (const entry of home.progress.over("Play", entriesOf(folder))) {
      const place = `${folder}/${entry}`;
      const main = statOf(`${place}/main.ts`);
      const path = main?.isFile ? `${place}/main.ts` : entryAt(place);
      if (path === undefined && depth === 0) await visit(place, 1);
      // It may yet get a main.ts.
      else if (path === undefined) rows.push({ path: place, stamp: stampOf(place), name: null });
      if (path === undefined || !SCRIPT_FILE.test(path)) continue;
      const stamp = stampOf(path, main);
      const name = known.get(path)?.stamp === stamp ? known.get(path)!.name : await nameIn(path);
      rows.push({ path, stamp, name: name ?? entry.replace(SCRIPT_FILE, "").split("@")[0]! });
    }
  }
  await visit(home.path(FLOWS), 0);
  const found = new Set(rows.map(({ path }) => path));
  store.changeLibrary({
    changed: rows.filter(({ path, stamp }) => known.get(path)?.stamp !== stamp),
    gone: [...known.keys()].filter((path) => !found.has(path)),
  });
  return rows;
}

/** A Play that is malformed goes by its folder's name, so that running it shows the fault. */
async function nameIn(path: string): Promise<string | null> {
  const { readFrontmatter } = await import("../format/frontmatter.ts");
  const source = () => new TextDecoder().decode(Deno.readFileSync(path));
  const { name } = objectAt(orUndefined(() => readFrontmatter(source(), path)));
  return typeof name === "string" ? name : null;
}

function nameOf(play: { name: string | null }): string {
  return play.name ?? "";
}

function entryAt(path: string): string | undefined {
  const info = statOf(path);
  if (!info?.isDirectory) return info?.isFile ? path : undefined;
  return statOf(`${path}/main.ts`)?.isFile ? `${path}/main.ts` : undefined;
}

function entriesOf(folder: string): string[] {
  if (!statOf(folder)?.isDirectory) return [];
  return [...Deno.readDirSync(folder)].map(({ name }) => name)
    .filter((name) => !name.startsWith(".")).sort();
}
