import { checkOwner } from "../../../../registry/server/tokens.ts";
import { command } from "../../command.ts";
import { DATA, folderOf, withTokens } from "../host.ts";

export default command({
  takes: "OWNER",
  summary: "Make a token for an owner, and print it this once",
  flags: {
    data: DATA,
    "read-only": { help: "It reads the owner's private entries, and cannot push or yank" },
    label: { value: "TEXT", help: "What it is for, as the list shows it" },
  },
  examples: ["rote registry token create acme --read-only --label ci"],
  async run([word], flags, { home }) {
    const owner = checkOwner(word!);
    const wanted = { owner, read_only: flags["read-only"], label: flags.label ?? null };
    const data = await withTokens(folderOf(flags, home), true, (all) => all.create(wanted));
    return { data, text: data.token };
  },
});
