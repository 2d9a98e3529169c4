import { oneLine } from "../../../../base/text.ts";
import { command } from "../../command.ts";
import { DATA, folderOf, withTokens } from "../host.ts";

export default command({
  summary: "List a registry's tokens by id, owner and label",
  flags: { data: DATA },
  examples: ["rote registry token list"],
  async run(_words, flags, { home }) {
    const tokens = await withTokens(folderOf(flags, home), false, (all) => all.list());
    const rows = tokens.map(({ id, owner, read_only, label, created_at, revoked_at }) => [
      id,
      owner,
      revoked_at ? "revoked" : read_only ? "read-only" : "read-write",
      created_at,
      oneLine(label ?? ""),
    ]);
    return { data: { tokens }, rows, ifEmpty: "no tokens" };
  },
});
