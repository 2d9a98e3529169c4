/** A model is shown marks in the place of credentials, and none may end up in a file that it writes. */
import { RoteError } from "../../base/errors.ts";
import type { OpenVault } from "../../vault/open_vault.ts";
import type { StageContext } from "./brief.ts";

const REDACTION = /\[redacted:([\w.-]+)\]/g;
/** Lists the text files that have changed since `$1` and hold a mark. */
const FIND_MARKED = 'since=$1; shift; find "$@" -name .git -prune -o -type f -newer "$since" ' +
  "-exec grep -lI --null '\\[sealed:' {} + 2>/dev/null; :";

/**
 * Refuses text with `[redacted:NAME]` in it. Unlike a sealed value, a vault secret is never given
 * back to a stage.
 */
export function refuseRedactions(text: string, vault: OpenVault): void {
  const [mark] = text.matchAll(REDACTION).find(([, name]) => vault.secret(name!)) ?? [];
  if (mark === undefined) return;
  throw new RoteError("usage", `${mark} only stands for a secret, and would take its place`, {
    hint: "use edit on the text around it",
  });
}

/**
 * Gives a function that puts the values back for the marks in files that change from now on. It is
 * for what rote did not write itself: by an agent's own tools, or by `rote query … > FILE`.
 */
export function markRestorer({ directories, host }: StageContext): () => Promise<void> {
  const [{ scriptSandbox: sandbox, writable }, { sealer }] = [directories, host.gateway.vault];
  const stamp = directories.show(".started", "");
  return async () => {
    if (!sealer.hasMetMarks) return;
    const request = { args: [stamp, ...writable], action: "look for marks in its files" };
    const paths = new TextDecoder().decode(await sandbox.shell(FIND_MARKED, request));
    for (const path of new Set(paths.split("\0").filter(Boolean))) {
      const bytes = await sandbox.readFile(path);
      const restored = await sealer.restoreBytes(bytes);
      if (restored === bytes) continue;
      await sandbox.shell('cat >"$1"', { args: [path], stdin: restored, action: `write ${path}` });
    }
  };
}
