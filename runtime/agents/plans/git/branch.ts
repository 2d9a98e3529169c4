/** Commits accepted work to the user's branch, beside whatever else they are doing there. */
import { existsSync } from "node:fs";
import { git } from "./git.ts";
import type { GitStore } from "./objects.ts";
import type { PlanTask } from "../format/plan.ts";
import type { FileChange, FileTree } from "./trees.ts";

/** Git operations by the file each leaves in .git. Aborting one would lose a commit made since. */
const OPERATIONS = {
  "MERGE_HEAD": "a merge",
  "rebase-merge": "a rebase",
  "rebase-apply": "a rebase",
  "CHERRY_PICK_HEAD": "a cherry-pick",
  "REVERT_HEAD": "a revert",
  "BISECT_LOG": "a bisection",
};

/** Commits these paths alone, or says why it cannot. It can be done twice. */
export async function commitToBranch(
  store: GitStore,
  changes: FileChange[],
  { id, title }: PlanTask,
): Promise<{ commit?: string; obstacle?: string }> {
  const parent = await store.head();
  const committed = await store.treeOfCommit(parent);
  let commit = parent;
  if (!changes.every(({ path, after }) => after === (committed.get(path) ?? null))) {
    const obstacle = await obstacleTo(store, changes, committed);
    if (obstacle) return { obstacle };
    const tree = await store.amended(parent, changes);
    commit = await store.commit(tree, { parent, message: `${title}\n\nRote-Task: ${id}` });
    await git(["update-ref", "-m", `rote: ${id}`, "HEAD", commit, parent ?? ""], store.options());
  }
  await store.stage(changes, store.options());
  return { commit };
}

async function obstacleTo(store: GitStore, changes: FileChange[], committed: FileTree) {
  for (const [mark, operation] of Object.entries(OPERATIONS)) {
    if (existsSync(`${store.folders.gitDir}/${mark}`)) return `${operation} is under way`;
  }
  const staged = await store.treeOfIndex(store.options());
  const dirty = changes.find(({ path, before }) =>
    [committed, staged].some((tree) => before !== (tree.get(path) ?? null))
  );
  return dirty && `${dirty.path} had changes of yours`;
}
