/** The worktrees in which agents and commands see the working directory. */
import { basename, posix } from "node:path";
import { orUndefined, RoteError } from "../../../base/errors.ts";
import { entriesIn } from "../../../sandbox/paths.ts";
import { removeTree } from "../../../sandbox/folders.ts";
import { git, type GitOptions } from "./git.ts";
import { addAll, type GitStore } from "./objects.ts";
import type { Checkout } from "../state.ts";
import { changesBetween, type FileChange, type FileTree, withChanges } from "./trees.ts";

/** Ignored folders that commands need, and that a checkout gets as links. */
const DEPENDENCIES = ["node_modules", ".venv", "venv", "vendor", ".bundle"];
const SUBMODULE = "160000";

export class Checkouts {
  readonly #registry: string;
  #linked: Promise<string[]> | undefined;

  constructor(private readonly store: GitStore) {
    this.#registry = `${store.folders.commonDir}/worktrees`;
  }

  /** A worktree whose last commit is `tree`, with `carried` on top. */
  async add(root: string, tree: FileTree, carried: FileChange[] = []): Promise<Checkout> {
    const store = this.store;
    const commit = await store.commit(await store.write(tree), {
      parent: await store.head(),
      message: "The working directory, as a task finds it",
    });
    const flags = ["--quiet", "--force", "--detach", "--no-checkout"];
    await git(["worktree", "add", ...flags, root, commit], store.options());
    const files = carried.length > 0 ? await store.write(withChanges(tree, carried)) : commit;
    await git(["read-tree", "--reset", "-u", files], this.#within(root));
    const folder = posix.join(root, store.prefix);
    Deno.mkdirSync(folder, { recursive: true });
    for (const path of await this.#links()) {
      orUndefined(() => Deno.symlinkSync(`${store.folders.root}/${path}`, `${root}/${path}`));
    }
    return { root, folder, commit };
  }

  async changesIn({ root, commit }: Checkout): Promise<FileChange[]> {
    const store = this.store;
    const before = await store.treeOfCommit(commit);
    // Git would look into a submodule by the settings that it finds there.
    const modules = [...before].filter(([, entry]) => entry.startsWith(SUBMODULE))
      .map(([path]) => store.fromRoot(path));
    const filled = modules.find((path) => entriesIn(`${root}/${path}`).length > 0);
    if (filled) throw undeliverable(store.fromFolder(filled));
    const options = this.#within(root, store.newIndex());
    await git(["read-tree", commit], options);
    await addAll([...modules, ...await this.#links()], options);
    const changes = changesBetween(before, await store.treeOfIndex(options));
    const nested = changes.find(({ after }) => after?.startsWith(SUBMODULE));
    if (nested) throw undeliverable(nested.path);
    return changes;
  }

  remove(root: string): void {
    removeTree(root);
    removeTree(`${this.#registry}/${basename(root)}`);
  }

  /** Removes a scratch folder, and the checkouts that are named after it. */
  removeScratch(scratch: string): void {
    for (const { name } of entriesIn(this.#registry)) {
      if (name.startsWith(`${basename(scratch)}-`)) this.remove(`${scratch}/${name}`);
    }
    removeTree(scratch);
  }

  #links(): Promise<string[]> {
    return this.#linked ??= dependenciesIn(this.store);
  }

  #within(root: string, index?: string): GitOptions {
    return this.store.options(index, { root, gitDir: `${this.#registry}/${basename(root)}` });
  }
}

async function dependenciesIn(store: GitStore): Promise<string[]> {
  const flags = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const listed = await git(["ls-files", ...flags], store.options());
  return listed.split("\0")
    .filter((path) => path.endsWith("/") && DEPENDENCIES.includes(basename(path)))
    .map((path) => path.slice(0, -1));
}

function undeliverable(path: string): RoteError {
  const message =
    `${path} is a repository of its own, which a task cannot change; plan with --in there`;
  return new RoteError("step_failed", message);
}
