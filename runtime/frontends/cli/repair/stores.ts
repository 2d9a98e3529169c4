/** Lets stores that have lost their last changes go on with what is left. */
import type { Home } from "../../../base/home.ts";
import {
  acceptLoss,
  closeUntouched,
  describeLoss,
  openAndCheckStore,
} from "../../../base/store/lost_changes.ts";
import { prepareStoreFile } from "../../../base/store/file.ts";
import { rulesFor } from "../../../base/store/durability.ts";
import { workspaceNames } from "../../../workspace/locate.ts";
import { WORKSPACES } from "../../../workspace/workspace.ts";

export interface Repair {
  path: string;
  lost_changes: number;
  reason: string;
  advice: string;
}

export function storesIn(home: Home): string[] {
  const folders = workspaceNames(home).map((name) => `${WORKSPACES}/${name}/.rote`);
  return ["adapters", "rote", ...folders].flatMap((folder) =>
    home.list(folder).filter((name) => name.endsWith(".db"))
      .map((name) => home.path(`${folder}/${name}`))
  );
}

/** Gives nothing for a store that has lost nothing. */
export function repairStore(path: string): Repair | undefined {
  prepareStoreFile(path);
  const { sqlite, loss } = openAndCheckStore(path, false);
  try {
    if (!loss) return undefined;
    acceptLoss(path, sqlite, loss);
    const { advice } = rulesFor(path);
    return { path, lost_changes: loss.changes, reason: describeLoss(loss), advice };
  } finally {
    closeUntouched(path, sqlite);
  }
}
