/**
 * Takes the hooks and the settings that run programs out of the repositories that a command makes.
 * No mount can guard a repository that is not there yet, so what the command adds is undone after it.
 */
import { basename, dirname, resolve } from "node:path";
import { orUndefined } from "../../base/errors.ts";
import { configValues, readGitConfig, userGitConfigFiles } from "./config.ts";
import { type GitGuard, setAside } from "./guard.ts";
import { type GitPlaces, gitPlacesIn, openFolder } from "./find_repositories.ts";
import { linesOfConfig } from "./harmless_settings.ts";
import { entriesIn, isWithin, readTextIfAny, realPathOf } from "../paths.ts";
import { accessAt, type MountPlan } from "../mounts.ts";

/** Git runs no file with an extension, such as `pre-commit.sample`. */
const HOOK_NAME = /^[a-z][a-z0-9-]*$/i;
const MAX_CONFIG_BYTES = 2 ** 20;

/** Something by which git could run a program. */
interface Finding {
  path: string;
  /** What is compared afterwards: each dangerous line of a config, or the whole of another file. */
  marks: string[];
  /** A config without the lines that have these marks. */
  without?(marks: Set<string>): Uint8Array;
}

/** Create it before a command: it notes the hooks and settings that exist, which must stay. */
export class RepositoryWatch {
  readonly #roots: string[];
  readonly #mounts: MountPlan["mounts"] | undefined;
  /** Paths that the command cannot change, or was allowed to. */
  readonly #settled: Set<string>;
  readonly #before = new Map<string, Set<string>>();

  constructor({ folders, readOnly, opened }: GitGuard, view: MountPlan | undefined) {
    this.#mounts = view?.mounts;
    this.#roots = folders.filter((folder) => !view || accessAt(view.mounts, folder) === "write");
    this.#settled = new Set([...readOnly, ...opened]);
    using restore = new DisposableStack();
    for (const { path, marks } of this.#findings(restore)) this.#before.set(path, new Set(marks));
  }

  /** Removes what the command added, and lists the paths. Each is kept as `PATH.refused-…`. */
  undoChanges(): string[] {
    using restore = new DisposableStack();
    const changed: string[] = [];
    for (const { path, marks, without } of this.#findings(restore)) {
      const added = new Set(marks.filter((mark) => !this.#before.get(path)?.has(mark)));
      if (added.size === 0) continue;
      openFolder(dirname(path), 0o700, restore);
      setAside(path);
      if (without) orUndefined(() => Deno.writeFileSync(path, without(added), { createNew: true }));
      changed.push(path);
    }
    return changed;
  }

  /**
   * Yields lazily, with hooks last: once the caller has removed a `core.hooksPath` setting, its
   * folder no longer counts as one of hooks.
   */
  *#findings(restore: DisposableStack): Generator<Finding> {
    const skips = (folder: string) => (this.#mounts?.get(folder) ?? "write") !== "write";
    const places = gitPlacesIn(this.#roots, { skips, restore });
    const { trees, gitFolders } = places;
    for (const tree of trees) yield* this.#pointer(`${tree}/.git`, "gitdir: ", places);
    for (const folder of gitFolders) {
      yield* this.#pointer(`${folder}/commondir`, "", places);
      yield* this.#config(`${folder}/config`);
      yield* this.#config(`${folder}/config.worktree`);
    }
    for (const folder of gitFolders) yield* this.#hooks(`${folder}/hooks`);
    if (trees.length + gitFolders.length === 0) return;
    const ofUser = hookPathsIn(userGitConfigFiles());
    for (const folder of gitFolders) yield* this.#chosenHooks(folder, folder, ofUser);
    for (const tree of trees) {
      const folder = targetOf(`${tree}/.git`, "gitdir: ");
      if (folder !== undefined) yield* this.#chosenHooks(tree, folder, ofUser);
    }
  }

  /** A `.git` or `commondir` file is a finding unless its repository is checked too. */
  *#pointer(path: string, prefix: string, { gitFolders }: GitPlaces): Generator<Finding> {
    const info = this.#unsettled(path);
    if (!info || info.isDirectory) return;
    // Some tools leave an empty `.git` in their caches.
    if (info.isFile && info.size === 0) return;
    if (!gitFolders.includes(targetOf(path, prefix) ?? "")) yield wholeFile(path);
  }

  *#config(path: string): Generator<Finding> {
    const info = this.#unsettled(path);
    if (!info) return;
    const bytes = info.isFile && info.size <= MAX_CONFIG_BYTES
      ? orUndefined(() => Deno.readFileSync(path))
      : undefined;
    if (!bytes) return yield wholeFile(path);
    // One character for each byte, so that a name in any encoding is written back as it was.
    const text = atob(bytes.toBase64());
    const isOwnTree = (tree: string) =>
      this.#isWritable(realPathOf(resolve(dirname(path), tree)) ?? resolve(dirname(path), tree));
    const lines = linesOfConfig(text, isOwnTree)
      .map((line) => ({ ...line, mark: `${line.header}\n${line.text}` }));
    yield {
      path,
      marks: lines.filter(({ isHarmless }) => !isHarmless).map(({ mark }) => mark),
      without: (marks) => {
        const kept = lines.filter(({ mark }) => !marks.has(mark)).map(({ text }) => text);
        return Uint8Array.fromBase64(btoa(kept.join("\n")));
      },
    };
  }

  *#hooks(folder: string): Generator<Finding> {
    const info = this.#unsettled(folder);
    if (info?.isSymlink) return yield wholeFile(folder);
    for (const { name, isDirectory } of info ? entriesIn(folder) : []) {
      const path = `${folder}/${name}`;
      if (!isDirectory && HOOK_NAME.test(name) && this.#unsettled(path)) yield wholeFile(path);
    }
  }

  /** A `core.hooksPath` of the user's, such as `.githooks`, names a folder in each new tree too. */
  *#chosenHooks(tree: string, gitFolder: string, ofUser: string[]): Generator<Finding> {
    const common = targetOf(`${gitFolder}/commondir`, "") ?? gitFolder;
    for (const chosen of new Set([...ofUser, ...hookPathsIn([`${common}/config`])])) {
      // Husky's `.husky/_/pre-commit` runs `.husky/pre-commit`.
      for (const name of basename(chosen) === "_" ? [chosen, dirname(chosen)] : [chosen]) {
        const folder = realPathOf(resolve(tree, name));
        if (folder === undefined || !this.#isWritable(folder)) continue;
        const original = resolve(dirname(common), name);
        // A new worktree may keep its copies of the hooks that the user has.
        const isCopy = (path: string) =>
          this.#isSettled(original) &&
          readTextIfAny(path) === (readTextIfAny(`${original}/${basename(path)}`) ?? null);
        yield* this.#hooks(folder).filter(({ path }) => !isCopy(path));
      }
    }
  }

  #isWritable(path: string): boolean {
    return this.#roots.some((root) => isWithin(path, root)) &&
      (!this.#mounts || accessAt(this.#mounts, path) === "write");
  }

  #isSettled(path: string): boolean {
    return this.#settled.has(path) || this.#settled.has(dirname(path));
  }

  #unsettled(path: string): Deno.FileInfo | undefined {
    return this.#settled.has(path) ? undefined : orUndefined(() => Deno.lstatSync(path));
  }
}

function wholeFile(path: string): Finding {
  const mark = orUndefined(() => {
    const { isSymlink, mode } = Deno.lstatSync(path);
    return isSymlink ? Deno.readLinkSync(path) : `${mode} ${readTextIfAny(path)}`;
  });
  return { path, marks: [mark ?? ""] };
}

/** The relative `core.hooksPath` values in these files. The sandbox guards the absolute ones. */
function hookPathsIn(files: string[]): string[] {
  const paths = configValues(readGitConfig(files), ["core.hookspath"]);
  return paths.filter((path) => !/^[~/]/.test(path));
}

/** The folder that a path is, or names as a file of one line. As in git, `..` follows links. */
function targetOf(path: string, prefix: string): string | undefined {
  const text = readTextIfAny(path);
  if (text === undefined) return realPathOf(path);
  if (!text.startsWith(prefix)) return undefined;
  const target = text.slice(prefix.length).replace(/[\r\n]+$/, "");
  // Bytes that are not UTF-8 name another folder for git than they would here.
  if (target.includes("\ufffd")) return undefined;
  return realPathOf(target.startsWith("/") ? target : `${dirname(path)}/${target}`);
}
