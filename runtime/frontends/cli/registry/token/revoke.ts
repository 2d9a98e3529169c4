import { command } from "../../command.ts";
import { DATA, folderOf, withTokens } from "../host.ts";

export default command({
  takes: "ID",
  summary: "Revoke a token, at once and permanently",
  flags: { data: DATA },
  examples: ["rote registry token revoke 3f9a1c07b2e4"],
  async run([id], flags, { home }) {
    const data = await withTokens(folderOf(flags, home), false, (all) => all.revoke(id!));
    return { data, text: `revoked ${data.id}, a token of ${data.owner}` };
  },
});
