/** Turns trees and changes into git's objects, and back. It writes no file of the working directory. */
import { posix } from "node:path";
import { removeTree } from "../../../sandbox/folders.ts";
import { git, type GitOptions, tryGit } from "./git.ts";
import { changesBetween, type FileChange, type FileTree } from "./trees.ts";

const NOBODY = {
  GIT_AUTHOR_NAME: "rote",
  GIT_AUTHOR_EMAIL: "rote@localhost",
  GIT_COMMITTER_NAME: "rote",
  GIT_COMMITTER_EMAIL: "rote@localhost",
};
const INDEX_ENTRY = /^(\d+) (\w+) \d\t(.*)/s;
const TREE_ENTRY = /^(\d+) \w+ (\w+)\t(.*)/s;

export interface GitFolders {
  root: string;
  gitDir: string;
  /** The folder that all worktrees share. */
  commonDir: string;
}

export class GitStore {
  /** The working directory, from the root. */
  readonly prefix: string;
  readonly #scratch: string;
  #indexes = 0;

  constructor(
    readonly folders: GitFolders,
    { folder, scratch }: { folder: string; scratch: string },
  ) {
    this.prefix = posix.relative(folders.root, folder);
    this.#scratch = scratch;
  }

  /** With no index, git uses the user's own. */
  options(index?: string, { root, gitDir }: Omit<GitFolders, "commonDir"> = this.folders) {
    const env: Record<string, string> = { GIT_DIR: gitDir, GIT_WORK_TREE: root };
    if (index) env.GIT_INDEX_FILE = index;
    return { cwd: root, env };
  }

  newIndex(): string {
    return `${this.#scratch}/index-${++this.#indexes}`;
  }

  fromRoot(path: string): string {
    return this.prefix === "" ? path : posix.join(this.prefix, path);
  }

  fromFolder(path: string): string {
    return this.prefix === "" ? path : posix.relative(`/${this.prefix}`, `/${path}`);
  }

  async head(): Promise<string | undefined> {
    const printed = await tryGit(["rev-parse", "--quiet", "--verify", "HEAD"], this.options());
    return printed?.trim();
  }

  async treeOfIndex(options: GitOptions): Promise<FileTree> {
    return this.#parsed(await git(["ls-files", "-z", "--stage"], options), INDEX_ENTRY);
  }

  async treeOfCommit(commit: string | undefined): Promise<FileTree> {
    if (!commit) return new Map();
    return this.#parsed(await git(["ls-tree", "-r", "-z", commit], this.options()), TREE_ENTRY);
  }

  /** Gives the id of the tree object. */
  write(tree: FileTree): Promise<string> {
    return this.amended(undefined, changesBetween(new Map(), tree));
  }

  /** Gives the id of a tree object that is `base` with the changes. */
  async amended(base: string | undefined, changes: FileChange[]): Promise<string> {
    const index = this.newIndex();
    const options = this.options(index);
    try {
      await git(["read-tree", base ?? "--empty"], options);
      await this.stage(changes, options);
      return (await git(["write-tree"], options)).trim();
    } finally {
      removeTree(index);
    }
  }

  async stage(changes: FileChange[], options: GitOptions): Promise<void> {
    // Removals go first, so that a file can take the place of a folder.
    const removals = changes.filter(({ after }) => after === null);
    const others = changes.filter(({ after }) => after !== null);
    const lines = [...removals, ...others].map(({ path, before, after }) => {
      const entry = after ?? before!.replace(/^\d+/, "0");
      return `${entry}\t${this.fromRoot(path)}\0`;
    });
    await git(["update-index", "-z", "--index-info"], { ...options, stdin: lines.join("") });
  }

  async commit(tree: string, { parent, message }: { parent?: string; message: string }) {
    const { cwd, env } = this.options();
    const identity = await tryGit(["var", "GIT_COMMITTER_IDENT"], { cwd, env });
    const parents = parent ? ["-p", parent] : [];
    const printed = await git(["commit-tree", "--no-gpg-sign", ...parents, tree], {
      cwd,
      env: identity === undefined ? { ...env, ...NOBODY } : env,
      stdin: `${message}\n`,
    });
    return printed.trim();
  }

  /** The changes as a patch. */
  async diff(changes: FileChange[]): Promise<string> {
    const before = await this.write(sideOf(changes, "before"));
    const after = await this.write(sideOf(changes, "after"));
    const flags = ["-r", "-p", "--no-ext-diff", "--no-textconv"];
    return git(["diff-tree", ...flags, before, after], this.options());
  }

  #parsed(listing: string, form: RegExp): FileTree {
    const entries = listing.split("\0").filter(Boolean).map((line) => form.exec(line)!);
    return new Map(entries.map(([, mode, id, path]) => [this.fromFolder(path!), `${mode} ${id}`]));
  }
}

/** Adds all that is not ignored to an index, except these paths from the root. */
export async function addAll(except: string[], options: GitOptions): Promise<void> {
  // A pathspec that names an ignored path is an error even as an exclusion, and a glob is none.
  const globs = except.map((path) => path.replace(/[\\*?[\]]/g, "\\$&").replace(/^[\w.]/, "[$&]"));
  const exclusions = globs.flatMap((glob) => [glob, `${glob}/**`])
    .map((glob) => `:(exclude,glob)${glob}`);
  await git(["add", "--all", "--", ":/", ...exclusions], options);
}

function sideOf(changes: FileChange[], side: "before" | "after"): FileTree {
  const present = changes.filter((change) => change[side] !== null);
  return new Map(present.map((change) => [change.path, change[side]!]));
}
