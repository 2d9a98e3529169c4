/** What it took to find out how to do a Play's work, noted when the Play is made. */
import type { Home, Traffic } from "../../base/home.ts";
import { workspaceUsage } from "../../workspace/usage.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { lifecycleStore, workspaceNote } from "../store.ts";

interface DiscoveryCost extends Traffic {
  workspace: string;
  model: string | null;
  commands: number;
  /** The bytes of all its responses, which an agent without rote would have read. */
  raw: number;
}

const PLAYS_MADE = workspaceNote<string[]>("plays");

export function noteDiscovery(workspace: Workspace, play: string): void {
  PLAYS_MADE.write(workspace, [...new Set([...playsMadeFrom(workspace), play])]);
  const { commands, sent, received, model } = workspaceUsage(workspace);
  const store = lifecycleStore(workspace.home);
  // Work through the library has no figures to compare with.
  if (!commands) return void store.run("DELETE FROM discoveries WHERE play = ?", play);
  const raw = workspace.responses().filter(({ kind }) => kind !== "probe")
    .reduce((sum, { bytes }) => sum + bytes, 0);
  const sql = "INSERT OR REPLACE INTO discoveries VALUES (?, ?, ?, ?, ?, ?, ?)";
  store.run(sql, play, workspace.name, model, commands, sent, received, raw);
}

export function discoveryOf(home: Home, play: string): DiscoveryCost | undefined {
  return lifecycleStore(home).get<DiscoveryCost>("SELECT * FROM discoveries WHERE play = ?", play);
}

/** The names of the Plays that were compiled from a workspace. */
export function playsMadeFrom(workspace: Pick<Workspace, "home" | "name">): string[] {
  return PLAYS_MADE.read(workspace) ?? [];
}
