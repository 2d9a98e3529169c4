import type { Context } from "../../command.ts";

export const stubs = () => import("../../../../lifecycle/drafts/pending.ts");

export async function workspaceOf(name: string | undefined, { home, workspace }: Context) {
  return (await import("../../../../workspace/locate.ts")).currentWorkspace(
    home,
    name ?? workspace,
  );
}
