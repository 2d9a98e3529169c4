import { RoteError } from "../../../base/errors.ts";
import { Vault } from "../../../vault/vault.ts";
import { command } from "../command.ts";
import { noSuchCredential } from "./find.ts";

export default command({
  takes: "NAME",
  summary: "Delete a secret",
  examples: ["rote token remove gitea"],
  run([name], _flags, { home }) {
    const vault = new Vault(home);
    if (!vault.remove(name!)) {
      throw new RoteError("not_found", noSuchCredential(name!, vault).message);
    }
    return { data: { name }, text: `removed ${name}` };
  },
});
