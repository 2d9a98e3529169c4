/** How a command asks for an operation: of this process, or within a stage, of the run. */
import {
  type ApiOperation,
  type ApiSession,
  type FrontEnd,
  invoke,
  requireAllowed,
} from "../../api/operation.ts";
import { currentWorkspace, currentWorkspaceName, openWorkspace } from "../../workspace/locate.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Context } from "./command.ts";
import { log } from "./terminal.ts";

const opened = new WeakMap<Context, Promise<Workspace | undefined>>();

/** The run that starts a `rote` in a sandbox says which kind it is. */
export function frontEndHere(): FrontEnd {
  const within = Deno.env.get("ROTE_BROKERED");
  return within === "stage" || within === "script" ? within : "cli";
}

export async function ask<Input extends object, Output>(
  operation: ApiOperation<Input, Output>,
  input: NoInfer<Input>,
  context: Context,
  more: Partial<ApiSession> = {},
): Promise<Awaited<Output>> {
  const [{ home, warn }, frontEnd] = [context, frontEndHere()];
  if (frontEnd === "stage") {
    requireAllowed(operation, input, frontEnd);
    const { askStage } = await import("../broker/client.ts");
    return await askStage(operation.name, input) as Awaited<Output>;
  }
  const workspace = "workspace" in more ? undefined : await workspaceFor(operation, context);
  const calls = frontEnd === "script"
    ? (await import("../broker/script_calls.ts")).SCRIPT_CALLS
    : undefined;
  return await invoke(operation, input, { frontEnd, home, workspace, warn, log, calls, ...more });
}

/** The workspace that an operation works in, for advice about it. That of a stage is out of reach. */
export function workspaceFor(
  { workspace: use }: Pick<ApiOperation<never, unknown>, "workspace">,
  context: Context,
): Promise<Workspace | undefined> {
  return opened.getOrInsertComputed(context, async ({ home, workspace: asked }) => {
    if (use === "none" || frontEndHere() === "stage") return undefined;
    if (use === "required") return await currentWorkspace(home, asked);
    const name = currentWorkspaceName(home, asked);
    return name === undefined ? undefined : await openWorkspace(home, name);
  });
}
