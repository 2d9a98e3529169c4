/** Which Play `rote replay` runs, and in which workspace. */
import { RoteError } from "../../base/errors.ts";
import { checkName, type Home } from "../../base/home.ts";
import { type Json, type JsonObject, parseArgumentJson, stringifyJson } from "../../base/json.ts";
import { currentTime } from "../../base/time/clock.ts";
import { bindParameters } from "../../plays/format/parameters.ts";
import type { Play } from "../../plays/format/play.ts";
import { sealVariables } from "../../vault/given_values.ts";
import { initWorkspace } from "../../workspace/locate.ts";
import { type Workspace, workspaceStorePath } from "../../workspace/workspace.ts";
import { listEvents, recordEvent } from "../release/chronicle.ts";
import { requireOwn } from "../release/versions.ts";
import { lifecycleStore, workspaceNote } from "../store.ts";

/** A Play, and the values that take the place of its defaults. 0.3.0 stored no `entry`. */
interface StoredChoice {
  name: string;
  entry?: string;
  parameters: { name: string; default?: Json }[];
}

const CHOICE = workspaceNote<StoredChoice>("log");

function choiceOf({ name, entry }: Play, values: JsonObject = {}): StoredChoice {
  const parameters = Object.entries(values).map(([name, value]) => ({ name, default: value }));
  return { name, entry, parameters };
}

/** Makes a workspace in which `rote replay` runs the Play with these values. */
export async function fork(
  home: Home,
  play: Play,
  { name, values }: { name: string; values: JsonObject },
): Promise<Workspace> {
  if (play.package) requireOwn(home, play);
  const optional = play.parameters.map((parameter) => ({ ...parameter, required: false }));
  const origin = { folder: Deno.cwd(), now: currentTime() };
  bindParameters({ ...play, parameters: optional }, values, origin);
  if (home.has(workspaceStorePath(checkName("workspace", name)))) {
    throw new RoteError("already_exists", `there is a workspace ${name} already`, {
      hint: "--as gives the fork another name",
    });
  }
  const sealed = await sealVariables(home, values, play.parameters);
  const { workspace } = initWorkspace(home, name);
  CHOICE.write(workspace, choiceOf(play, sealed));
  recordEvent(home, "flow_forked", play, { workspace: name });
  return workspace;
}

/** Makes it the Play to replay in this workspace, and in any that has none of its own. */
export function chooseForReplay(home: Home, play: Play, workspace: Workspace | undefined): void {
  if (workspace) CHOICE.write(workspace, choiceOf(play));
  const sql = "INSERT OR REPLACE INTO latest_log VALUES (1, ?)";
  lifecycleStore(home).run(sql, stringifyJson(choiceOf(play)));
}

/** `target` is the path or name that loads the Play. */
export function chosenForReplay(home: Home, workspace: Workspace | undefined) {
  const latest = lifecycleStore(home).get<{ json: string }>("SELECT json FROM latest_log");
  const choice = (workspace && CHOICE.read(workspace)) ??
    (latest && parseArgumentJson(latest.json) as unknown as StoredChoice);
  if (!choice) {
    throw new RoteError("not_found", "there is no Play to replay", {
      hint: "rote decompile PLAY or rote play fork PLAY chooses one",
    });
  }
  const { name, entry = listEvents(home, { play: name, limit: 1 })[0]?.path, parameters } = choice;
  const values = parameters.filter((one) => one.default !== undefined && one.default !== null)
    .map((one) => [one.name, one.default]);
  return { target: entry ?? name, values: Object.fromEntries(values) as JsonObject };
}

/** The given workspace if nothing was done in it, and else a new one with the same Play and values. */
export function emptyWorkspace(
  home: Home,
  play: Play,
  { current, values }: { current: Workspace | undefined; values: JsonObject },
): Workspace {
  if (current && current.responses().length + current.bindings().length === 0) return current;
  const stem = workspaceStem(play);
  let name = `${stem}-replay`;
  for (let count = 2; home.has(workspaceStorePath(name)); count++) name = `${stem}-replay-${count}`;
  const { workspace } = initWorkspace(home, name);
  CHOICE.write(workspace, choiceOf(play, values));
  return workspace;
}

/** The Play's name, as far as a workspace's name can have it. */
export function workspaceStem({ name }: Play): string {
  return name.replace(/[^\w-]+/g, "-").replace(/^[_-]*/, "").slice(0, 50) || "play";
}
