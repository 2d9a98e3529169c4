/** Knows what the vault holds, since a secret may have been stored after a response that has it. */
import type { Home } from "../../base/home.ts";
import { ReadOnlyHome } from "../../base/store/read_only_home.ts";
import type { Redactor } from "../../vault/redaction.ts";
import { Vault } from "../../vault/vault.ts";

export class Secrets {
  readonly #lent: Home["lentSecrets"];
  #known: { listing: string; redactor: Redactor } | undefined;

  private constructor(lent: Home["lentSecrets"]) {
    this.#lent = lent;
  }

  /** Throws if the vault is locked, since no page could then be shown. */
  static async open({ root, lentSecrets }: Home): Promise<Secrets> {
    using home = new ReadOnlyHome(root);
    const secrets = new Secrets(lentSecrets);
    await secrets.redactorFor(home);
    return secrets;
  }

  /** Opening a vault can be slow, or ask the keyring, so that is done only when it has changed. */
  async redactorFor(home: Home): Promise<Redactor> {
    const vault = new Vault(home);
    const listing = JSON.stringify(vault.list());
    if (this.#known?.listing === listing) return this.#known.redactor;
    const { redactor } = await vault.open();
    redactor.learn([...this.#lent].map(([name, value]) => ({ name, value })));
    this.#known = { listing, redactor };
    return redactor;
  }
}
