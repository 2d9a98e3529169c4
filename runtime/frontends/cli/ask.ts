/** The part of a command's context that reaches its workspace and the operations of runtime/api. */
import {
  type ApiOperation,
  type ApiSession,
  type FrontEnd,
  invoke,
  requireAllowed,
} from "../../api/operation.ts";
import type { Home } from "../../base/home.ts";
import { currentWorkspace, currentWorkspaceName } from "../../workspace/locate.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { log } from "./terminal.ts";

/** The run that starts a `rote` in a sandbox says which kind it is. */
export function frontEndHere(): FrontEnd {
  const within = Deno.env.get("ROTE_BROKERED");
  return within === "stage" || within === "script" ? within : "cli";
}

export type CommandAccess = ReturnType<typeof accessTo>;

/** `asked` is the workspace that `-w` names. */
export function accessTo(home: Home, asked: string | undefined, warn: ApiSession["warn"]) {
  let opened: Promise<Workspace | undefined> | undefined;

  /** Opens the workspace of this name, or else the current one. */
  function openWorkspace(name = asked): Promise<Workspace> {
    return currentWorkspace(home, name);
  }

  /** The workspace that an operation works in, for advice about it. That of a stage is out of reach. */
  function workspaceFor({ workspace: use }: Pick<ApiOperation<never, unknown>, "workspace">) {
    return opened ??= Promise.try(() => {
      if (use === "none" || frontEndHere() === "stage") return undefined;
      const name = currentWorkspaceName(home, asked);
      return name === undefined && use === "optional" ? undefined : openWorkspace(name);
    });
  }

  /** Asks for an operation: of this process, or within a stage, of the run. */
  async function ask<Input extends object, Output>(
    operation: ApiOperation<Input, Output>,
    input: NoInfer<Input>,
    more: Partial<ApiSession> = {},
  ): Promise<Awaited<Output>> {
    const frontEnd = frontEndHere();
    if (frontEnd === "stage") {
      requireAllowed(operation, input, frontEnd);
      const { askStage } = await import("../broker/client.ts");
      return await askStage(operation.name, input) as Awaited<Output>;
    }
    const workspace = "workspace" in more ? undefined : await workspaceFor(operation);
    const calls = frontEnd === "script"
      ? (await import("../broker/script_calls.ts")).SCRIPT_CALLS
      : undefined;
    return await invoke(operation, input, { frontEnd, home, workspace, warn, log, calls, ...more });
  }

  return { openWorkspace, workspaceFor, ask };
}
