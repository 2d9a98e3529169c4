/** A working directory as git sees it. One that is in no repository gets a private one, in the home. */
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { orUndefined } from "../../../base/errors.ts";
import { isWithin } from "../../../sandbox/paths.ts";
import { removeTree } from "../../../sandbox/folders.ts";
import { commitToBranch } from "./branch.ts";
import { Checkouts } from "./checkouts.ts";
import type { WorkingTree } from "../agent_provider.ts";
import { git, type GitOptions, tryGit } from "./git.ts";
import { addAll, type GitFolders, GitStore } from "./objects.ts";
import type { PlanTask } from "../format/plan.ts";
import { changesBetween, type FileChange, type FileTree } from "./trees.ts";
import { ignoredFileConflicts } from "./ignored_file_conflicts.ts";

export interface RepositoryOptions {
  /** The real path of the working directory. */
  folder: string;
  /** Where a private repository would be. */
  privateGitDir: string;
  /** For indexes, and for checkouts that end with this process. */
  scratch: string;
  /** The plan and its record, which are no part of the work. */
  apart: string[];
  commits: boolean;
  warn(message: string): void;
}

export class Repository implements WorkingTree {
  readonly store: GitStore;
  readonly checkouts: Checkouts;
  readonly #isPrivate: boolean;
  /** From the root. */
  readonly #apart: string[];

  private constructor(private readonly place: RepositoryOptions, folders: GitFolders) {
    this.store = new GitStore(folders, place);
    this.checkouts = new Checkouts(this.store);
    this.#isPrivate = folders.gitDir === place.privateGitDir;
    this.#apart = place.apart.filter((path) => isWithin(path, folders.root))
      .map((path) => posix.relative(folders.root, path));
  }

  static async open(place: RepositoryOptions): Promise<Repository> {
    const { folder, privateGitDir } = place;
    const found = await repositoryAround(folder);
    if (found) return new Repository(place, found);
    await git(["init", "--quiet", "--bare", "--template=", privateGitDir], { cwd: folder });
    return new Repository(place, { root: folder, gitDir: privateGitDir, commonDir: privateGitDir });
  }

  isProtected(path: string): boolean {
    return this.#apart.some((one) => isWithin(this.store.fromRoot(path), one));
  }

  /** The paths that differ from the last commit. */
  async uncommitted(): Promise<string[]> {
    if (this.#isPrivate) return [];
    const committed = await this.store.treeOfCommit(await this.store.head());
    return changesBetween(this.#visible(committed), await this.snapshot()).map(({ path }) => path);
  }

  /** Those of the paths that git ignores, and that so could never be delivered. */
  async ignored(paths: string[]): Promise<string[]> {
    const found = await tryGit(["check-ignore", "-z", "--stdin"], {
      ...this.store.options(),
      cwd: this.place.folder,
      stdin: paths.map((path) => `${path}\0`).join(""),
    });
    return found?.split("\0").filter(Boolean) ?? [];
  }

  async snapshot(): Promise<FileTree> {
    const tree = await this.#withWorkingIndex((options) => this.store.treeOfIndex(options));
    return this.#visible(tree);
  }

  ignoredFileConflicts(changes: FileChange[], tree: FileTree): string[] {
    return ignoredFileConflicts(this.place.folder, changes, tree);
  }

  async land(changes: FileChange[], task: PlanTask): Promise<string | undefined> {
    if (changes.length === 0) return undefined;
    await this.#withWorkingIndex(async (options) => {
      const before = (await git(["write-tree"], options)).trim();
      const after = await this.store.amended(before, changes);
      await git(["read-tree", "-m", "-u", before, after], options);
    });
    if (this.#isPrivate || !this.place.commits) return undefined;
    const { commit, obstacle } = await commitToBranch(this.store, changes, task);
    if (obstacle) {
      this.place.warn(`the work of "${task.title}" is not committed, since ${obstacle}`);
    }
    return commit;
  }

  /** Works on a copy of the index, into which all that is not ignored has been added. */
  async #withWorkingIndex<T>(work: (options: GitOptions) => Promise<T>): Promise<T> {
    const original = `${this.store.folders.gitDir}/index`;
    const index = this.store.newIndex();
    orUndefined(() => {
      // Git trusts an entry only if it is older than the index, so the copy must keep its time.
      const { mtime } = Deno.statSync(original);
      Deno.copyFileSync(original, index);
      Deno.utimeSync(index, mtime!, mtime!);
    });
    const options = this.store.options(index);
    try {
      await clearSkipBits(options);
      await addAll(this.#apart, options);
      return await work(options);
    } finally {
      removeTree(index);
    }
  }

  #visible(tree: FileTree): FileTree {
    return new Map([...tree].filter(([path]) => !this.isProtected(path)));
  }
}

/** A repository that ignores the folder does not count. */
async function repositoryAround(cwd: string): Promise<GitFolders | undefined> {
  const flags = ["--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
  const found = await tryGit(["rev-parse", ...flags], { cwd });
  if (!found) return undefined;
  const [root, gitDir, commonDir] = found.split("\n");
  const isIgnored = root !== cwd &&
    await tryGit(["check-ignore", "-q", "."], { cwd }) !== undefined;
  return isIgnored ? undefined : { root: root!, gitDir: gitDir!, commonDir: commonDir! };
}

/** Clears the assume-unchanged and skip-worktree bits, which hide a user's changes from git. */
async function clearSkipBits(options: GitOptions): Promise<void> {
  const lines = (await git(["ls-files", "-z", "-v"], options)).split("\0");
  const marked = lines.filter((line) => /^[hsS] /.test(line)).map((line) => line.slice(2));
  // A sparse checkout marks the files that it leaves out, and those are not deleted.
  const present = marked.filter((path) => existsSync(`${options.cwd}/${path}`));
  if (present.length === 0) return;
  const stdin = present.map((path) => `${path}\0`).join("");
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"]) {
    await git(["update-index", flag, "-z", "--stdin"], { ...options, stdin });
  }
}
