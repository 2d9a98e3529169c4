import { listOf } from "../../../base/text.ts";
import { KEY_HOLDERS } from "../../../vault/key_holders.ts";
import { Vault } from "../../../vault/vault.ts";
import { command, usageError } from "../command.ts";

export default command({
  takes: "HOLDER",
  summary: `Choose where the vault's key is kept: ${listOf(KEY_HOLDERS, "or")}`,
  examples: [
    "rote token protect keyring",
    "ROTE_VAULT_PASSPHRASE=... rote token protect passphrase",
  ],
  async run([word], _flags, { home }) {
    const holder = KEY_HOLDERS.find((one) => one === word!.toLowerCase());
    if (!holder) throw usageError(`the holder must be ${listOf(KEY_HOLDERS, "or")}`);
    await new Vault(home).protect(holder);
    return { data: { holder }, text: `the vault's key is now held by: ${holder}` };
  },
});
