/** Who worked in a workspace, and how many bytes that took. */
import { RoteError } from "../base/errors.ts";
import type { Traffic } from "../base/home.ts";
import { oneLine } from "../base/text.ts";
import { refuseSecret } from "../vault/refuse_secret.ts";
import type { Workspace } from "./workspace.ts";

const LONGEST_NAMES = 200;

interface WorkspaceUsage extends Traffic {
  commands: number;
  model: string | null;
  provider: string | null;
}

export function workspaceUsage({ database }: Workspace): WorkspaceUsage {
  return database.get("SELECT commands, sent, received, model, provider FROM usage")!;
}

export async function setModel(
  { database, home }: Workspace,
  named: { model: string; provider?: string },
): Promise<void> {
  const [model, provider] = [oneLine(named.model), oneLine(named.provider ?? "")];
  if (model === "" || model.length + provider.length > LONGEST_NAMES) {
    throw new RoteError("usage", `a model needs a name, of at most ${LONGEST_NAMES} characters`);
  }
  await refuseSecret(home, `${model}\n${provider}`, "the name of a model");
  database.run("UPDATE usage SET model = ?, provider = ?", model, provider || null);
}

/** Counts the current command and its traffic in this workspace's usage. */
export function metered(workspace: Workspace): Workspace {
  const sql = `UPDATE usage
    SET commands = commands + 1, sent = sent + ?, received = received + ?, used_at = ?`;
  workspace.home.accounts.set(
    "workspace",
    ({ sent, received }) => workspace.database.run(sql, sent, received, new Date().toISOString()),
  );
  return workspace;
}

/** The latest of its last command, its last response, and the last change to its folder. */
export function lastUse(workspace: Workspace): Date {
  const { used_at } = workspace.database
    .get<{ used_at: string | null }>("SELECT used_at FROM usage")!;
  const times = [used_at, workspace.summary().last_used, Deno.statSync(workspace.path).mtime];
  return new Date(Math.max(...times.map((time) => new Date(time ?? 0).getTime())));
}
