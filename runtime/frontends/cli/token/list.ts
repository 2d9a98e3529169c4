import { Vault } from "../../../vault/vault.ts";
import { command } from "../command.ts";

export default command({
  summary: "List the secrets by name, origin, kind and expiry",
  examples: ["rote token list"],
  run(_words, _flags, { home }) {
    const tokens = new Vault(home).list();
    const rows = tokens.map(({ name, origin, kind, updated_at, expires_at }) => [
      name,
      origin ?? "no origin",
      kind,
      updated_at,
      expires_at === null ? "" : `expires ${expires_at}`,
    ]);
    return { data: { tokens }, rows, ifEmpty: "no tokens" };
  },
});
