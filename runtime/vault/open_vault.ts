import { grantSecrets, isDue, type OAuthGrant } from "./oauth/grant.ts";
import { Redactor } from "./redaction.ts";
import type { Sealer } from "./sealer.ts";

export interface SecretInfo {
  name: string;
  /** The one origin that it may be sent to, or null while no adapter uses it. */
  origin: string | null;
  kind: "static" | "oauth";
  /** When an OAuth access token expires, if its server said so. */
  expires_at: string | null;
  updated_at: string;
}

export interface Secret extends SecretInfo {
  /** Of an OAuth grant, the access token. */
  value: string;
}

/** A secret with the grant behind it, which is kept apart so that it is never printed along. */
export interface VaultEntry {
  secret: Secret;
  grant?: OAuthGrant;
}

/** Renews an entry that is about to expire, or that a server has rejected. */
type Renew = (stale: VaultEntry, wasRejected: boolean) => Promise<VaultEntry>;

/** All the secrets, decrypted for as long as one command needs them. */
export class OpenVault {
  /** Knows every secret, and the sealed values that this command may meet. */
  readonly redactor: Redactor;
  /** Knows the named secrets alone, with those renewed since and those lent to the home. */
  readonly namedRedactor: Redactor;
  readonly sealer: Sealer;
  readonly #entries: Map<string, VaultEntry>;
  readonly #renew: Renew;
  readonly #renewals = new Map<string, Promise<VaultEntry>>();

  constructor(
    entries: VaultEntry[],
    { lent, renew, sealer }: { lent: Map<string, string>; renew: Renew; sealer: Sealer },
  ) {
    this.#entries = new Map(entries.map((entry) => [entry.secret.name.toLowerCase(), entry]));
    this.#renew = renew;
    this.sealer = sealer;
    const lentValues = [...lent].map(([name, value]) => ({ name, value }));
    this.namedRedactor = new Redactor([...entries.flatMap(valuesOf), ...lentValues]);
    this.redactor = new Redactor([], [this.namedRedactor, sealer.redactor]);
  }

  /** Takes over what was stored since this was opened. */
  adopt(newer: OpenVault): void {
    for (const [key, entry] of newer.#entries) {
      this.#entries.set(key, entry);
      this.namedRedactor.learn(valuesOf(entry));
    }
  }

  secret(name: string): Secret | undefined {
    return this.#entries.get(name.toLowerCase())?.secret;
  }

  grant(name: string): OAuthGrant | undefined {
    return this.#entries.get(name.toLowerCase())?.grant;
  }

  /**
   * The value to send now. An OAuth access token is renewed first if it is about to expire, or if it
   * is the one that a server has just `rejected`; that throws if it fails. Any other secret is given
   * as it is.
   */
  async current(name: string, rejected?: string): Promise<string> {
    const key = name.toLowerCase();
    const entry = this.#entries.get(key)!;
    const wasRejected = entry.secret.value === rejected;
    if (!entry.grant || !(wasRejected || isDue(entry.grant))) return entry.secret.value;
    const renew = () => this.#replace(key, entry, wasRejected);
    return (await this.#renewals.getOrInsertComputed(key, renew)).secret.value;
  }

  async #replace(key: string, stale: VaultEntry, wasRejected: boolean): Promise<VaultEntry> {
    try {
      const fresh = await this.#renew(stale, wasRejected);
      this.namedRedactor.learn(valuesOf(fresh));
      this.#entries.set(key, fresh);
      return fresh;
    } finally {
      this.#renewals.delete(key);
    }
  }
}

function valuesOf({ secret, grant }: VaultEntry): { name: string; value: string }[] {
  const values = grant ? grantSecrets(grant) : [secret.value];
  return values.map((value) => ({ name: secret.name, value }));
}
