/** Starts a workspace from a Play, so that its work can be done with other values and extended. */
import { RoteError } from "../base/errors.ts";
import { checkName, type Home } from "../base/home.ts";
import { type JsonObject, own } from "../base/json.ts";
import { bindParameters } from "../plays/format/parameters.ts";
import type { Play } from "../plays/format/play.ts";
import { sealVariables } from "../vault/given_values.ts";
import { initWorkspace } from "../workspace/locate.ts";
import { type Workspace, workspaceStorePath } from "../workspace/workspace.ts";
import { recordEvent } from "./release/chronicle.ts";
import type { CommandLog } from "./log/command_log.ts";
import { definitionOf, keepLog } from "./replay.ts";

/** The log with these values in the place of its defaults. Throws if one of them does not fit. */
export function withDefaults(log: CommandLog, given: JsonObject): CommandLog {
  const optional = log.parameters.map((parameter) => ({ ...parameter, required: false }));
  const origin = { folder: Deno.cwd(), now: new Date() };
  const bound = bindParameters(definitionOf({ ...log, parameters: optional }), given, origin);
  const parameters = log.parameters.map((one) =>
    Object.hasOwn(given, one.name) ? { ...one, default: own(bound, one.name) } : one
  );
  return { ...log, parameters };
}

export async function fork(
  home: Home,
  { play, log, name }: { play: Play; log: CommandLog; name: string },
): Promise<Workspace> {
  if (home.has(workspaceStorePath(checkName("workspace", name)))) {
    throw new RoteError("already_exists", `there is a workspace ${name} already`, {
      hint: "--as gives the fork another name",
    });
  }
  const defaults = log.parameters.map(({ name, default: value = null }) => [name, value]);
  const sealed = await sealVariables(home, Object.fromEntries(defaults), log.parameters);
  const parameters = log.parameters.map((one) => ({
    ...one,
    default: sealed[one.name] ?? one.default,
  }));
  const { workspace } = initWorkspace(home, name);
  keepLog(workspace, { ...log, parameters });
  recordEvent(home, { event: "flow_forked", play, details: { workspace: name } });
  return workspace;
}
