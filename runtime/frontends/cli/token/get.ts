import { Vault } from "../../../vault/vault.ts";
import { command } from "../command.ts";
import { findSealed, noSuchCredential } from "./find.ts";

/** The last four characters are shown only of a secret that is at least this long. */
const SHORTEST_WITH_TAIL = 24;

export default command({
  takes: "NAME",
  summary: "Show a secret, masked; NAME can also be a sealed credential's mark or @N{QUERY}",
  flags: {
    reveal: { help: "Print the secret itself; for an OAuth sign-in, a valid access token" },
  },
  examples: ["rote token get gitea", "rote token get '@2{.access_token}' --reveal"],
  async run([name], { reveal }, context) {
    const secret = /^["[@$]/.test(name!)
      ? await findSealed(name!, context)
      : await findNamed(new Vault(context.home), name!, { current: reveal });
    const tail = secret.value.length >= SHORTEST_WITH_TAIL ? secret.value.slice(-4) : "";
    const value = reveal ? secret.value : `********${tail}`;
    return { data: { ...secret, value, masked: !reveal }, text: value };
  },
});

async function findNamed(vault: Vault, name: string, { current }: { current: boolean }) {
  const open = await vault.open();
  if (!open.secret(name)) throw noSuchCredential(name, vault);
  if (current) await open.current(name);
  return open.secret(name)!;
}
