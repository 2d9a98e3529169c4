/** Deletes workspaces, unless they hold something that is in use or that rote did not put there. */
import { RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { clip } from "../base/text.ts";
import { findPending } from "../lifecycle/drafts/pending.ts";
import { leaseState } from "../actions/process/background.ts";
import { sizeOf } from "../sandbox/folders.ts";
import { removeWorkspace, workspaceNames } from "../workspace/locate.ts";
import { lastUse } from "../workspace/usage.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { GcOptions, GcResult } from "./options.ts";

/** One that cannot be opened is reported, and does not stop the rest. */
export async function sweepWorkspaces(
  home: Home,
  { before, dryRun, current }: GcOptions & { current: string | undefined },
): Promise<GcResult> {
  const result: GcResult = { removed: [], kept: [], bytes: 0 };
  for (const name of home.progress.over("workspace", workspaceNames(home))) {
    try {
      using workspace = new Workspace(home, name);
      if (lastUse(workspace) >= before) continue;
      const reason = name === current ? "it is the current one" : reasonToKeep(workspace);
      if (reason) {
        result.kept.push({ name, reason });
        continue;
      }
      result.bytes += sizeOf(workspace.path);
      if (!dryRun) await discard(workspace);
      result.removed.push(name);
    } catch (error) {
      if (!(error instanceof RoteError)) throw error;
      result.kept.push({ name, reason: error.message });
    }
  }
  return result;
}

/** What removing it would cut short or lose, and the way past that. */
export function obstacleIn(
  workspace: Workspace,
  { force = false } = {},
): { reason: string; hint: string } | undefined {
  const { lease } = workspace.leases().map((one) => leaseState(workspace, one))
    .find(({ state }) => state === "running") ?? {};
  if (lease) {
    const hint = `rote proc stop ${lease} -w ${workspace.name}`;
    return { reason: `${lease} still runs in it`, hint };
  }
  const files = [...Deno.readDirSync(workspace.path)].map(({ name }) => name)
    .filter((name) => name !== ".rote");
  if (files.length === 0 || force) return undefined;
  const reason = `its folder holds ${clip(files.join(", "), 200)}`;
  return { reason, hint: "--force deletes those too" };
}

export async function discard(workspace: Workspace): Promise<void> {
  await (await import("../actions/browser/recording.ts")).closeBrowser(workspace);
  removeWorkspace(workspace);
}

function reasonToKeep(workspace: Workspace): string | undefined {
  const pending = findPending(workspace);
  return pending ? `the Play ${pending.name} is pending in it` : obstacleIn(workspace)?.reason;
}
