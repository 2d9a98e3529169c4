import { readConfig } from "../base/config.ts";
import type { Database } from "../base/store/database.ts";
import { RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { importKey, randomBytes, seal, unseal } from "./cipher.ts";
import {
  defaultHolder,
  depositKey,
  discardKey,
  fetchKey,
  KEY_BYTES,
  type KeyHolder,
  type KeyTicket,
  lostKeyError,
} from "./key_holders.ts";
import { hasExpired, isDue, type OAuthGrant } from "./oauth/grant.ts";
import { OpenVault, type SecretInfo, type VaultEntry } from "./open_vault.ts";
import type { Redactor } from "./redaction.ts";
import { Sealer } from "./sealer.ts";

export type { OpenVault, Secret, SecretInfo } from "./open_vault.ts";

const STORE = "rote/vault.db";
const LOCK_MARGIN_SECONDS = 30;
const MIGRATIONS = [{
  version: 1,
  sql: `
  CREATE TABLE vault_key (id INTEGER PRIMARY KEY CHECK (id = 1), ticket TEXT NOT NULL);
  CREATE TABLE secrets (
    name TEXT PRIMARY KEY COLLATE NOCASE, origin TEXT, kind TEXT NOT NULL, expires_at TEXT,
    updated_at TEXT NOT NULL, sealed BLOB NOT NULL);
`,
}];

type SecretRow = SecretInfo & { sealed: Uint8Array<ArrayBuffer> };

/** Secrets, encrypted at rest. Reading a vault that was never written creates nothing. */
export class Vault {
  readonly #home: Home;
  #key: Uint8Array<ArrayBuffer> | undefined;

  constructor(home: Home) {
    this.#home = home;
  }

  list(): SecretInfo[] {
    return this.#rows().map(({ sealed: _sealed, ...info }) => info);
  }

  /** What is known of a secret without decrypting it. */
  find(name: string): SecretInfo | undefined {
    return this.list().find((secret) => isNamed(secret, name));
  }

  async open(): Promise<OpenVault> {
    const rows = this.#rows();
    const entries: VaultEntry[] = [];
    if (rows.length > 0) {
      const key = await importKey(await this.#keyBytes());
      entries.push(...await Promise.all(rows.map((row) => this.#decrypt(row, key))));
    }
    const renew = (stale: VaultEntry, wasRejected: boolean) => this.#renew(stale, wasRejected);
    const sealer = await Sealer.open(this.#home, () => this.#keyBytes());
    return new OpenVault(entries, { lent: this.#home.lentSecrets, renew, sealer });
  }

  /** Stores a secret or an OAuth grant, in place of whatever has that name. */
  async set(name: string, content: string | OAuthGrant, origin: string | null): Promise<void> {
    const { kind, expires_at, updated_at, sealed } = await this.#encrypt({ name, origin }, content);
    const sql = "INSERT OR REPLACE INTO secrets VALUES (?, ?, ?, ?, ?, ?)";
    this.#change(sql, name, origin, kind, expires_at, updated_at, sealed);
  }

  /** Binds a stored secret, or a whole grant, to another origin. */
  async bind(name: string, origin: string | null): Promise<void> {
    // Without the lock, a grant that is moved during its renewal would keep a spent refresh token.
    using _lock = await this.#lock(name);
    const { row, entry } = await this.#read(name);
    const content = entry.grant ?? entry.secret.value;
    this.#replace(row, await this.#encrypt({ name: row.name, origin }, content));
  }

  remove(name: string): boolean {
    return this.#home.has(STORE) && this.#change("DELETE FROM secrets WHERE name = ?", name);
  }

  /** Hands the key to another holder. The secrets stay as they are. */
  async protect(holder: KeyHolder): Promise<void> {
    const previous = this.#ticket();
    const key = previous ? await this.#keyBytes() : randomBytes(KEY_BYTES);
    const ticket = await depositKey(this.#home, holder, key);
    const changed = this.#change(
      "INSERT INTO vault_key VALUES (1, ?) ON CONFLICT DO UPDATE SET ticket = excluded.ticket WHERE ticket = ?",
      JSON.stringify(ticket),
      JSON.stringify(previous ?? null),
    );
    // No change means that another process got there first, and its key is the one in use.
    const unused = changed ? previous : ticket;
    if (unused) await discardKey(this.#home, unused);
  }

  /** Throws if text that is about to be stored as typed holds a secret. */
  async refuseSecret(text: string, what: string): Promise<void> {
    refuseKnown(text, { redactor: (await this.open()).redactor, what });
  }

  /** Encrypts what another store keeps. The label names it, and is needed to read it again. */
  async seal(label: string, text: string): Promise<Uint8Array<ArrayBuffer>> {
    return seal(await importKey(await this.#keyBytes()), label, new TextEncoder().encode(text));
  }

  async unseal(label: string, sealed: Uint8Array<ArrayBuffer>): Promise<string> {
    const bytes = await unseal(await importKey(await this.#keyBytes()), label, sealed).catch(() => {
      const message = `cannot open ${label}: it was altered, or is from another vault`;
      throw new RoteError("vault_locked", message);
    });
    return new TextDecoder().decode(bytes);
  }

  async #keyBytes(): Promise<Uint8Array<ArrayBuffer>> {
    if (!this.#ticket()) await this.protect(defaultHolder());
    return this.#key ??= await fetchKey(this.#home, this.#ticket()!);
  }

  /** A refresh token may work only once, so one process renews and the rest take what it stored. */
  async #renew(stale: VaultEntry, wasRejected: boolean): Promise<VaultEntry> {
    const { name, origin, value } = stale.secret;
    const { renew } = await import("./oauth/renew.ts");
    using _lock = await this.#lock(name);
    const { row, entry } = await this.#read(name);
    if (row.origin !== origin) throw changedMeanwhile(name);
    const isRefused = wasRejected && entry.secret.value === value;
    if (!entry.grant || !(isRefused || isDue(entry.grant))) return entry;
    let grant: OAuthGrant;
    try {
      grant = await renew(entry.grant, (await readConfig(this.#home)).request_timeout);
    } catch (error) {
      const mayPass = error instanceof RoteError && error.code === "call_failed";
      if (mayPass && !isRefused && !hasExpired(entry.grant)) return entry;
      throw error;
    }
    const renewed = await this.#encrypt(row, grant);
    this.#replace(row, renewed);
    return entryOf(renewed, grant);
  }

  async #lock(name: string): Promise<Disposable> {
    const { lockCredential } = await import("./lock.ts");
    const { request_timeout } = await readConfig(this.#home);
    return lockCredential(this.#home, name, request_timeout + LOCK_MARGIN_SECONDS);
  }

  async #read(name: string): Promise<{ row: SecretRow; entry: VaultEntry }> {
    const row = this.#rows().find((secret) => isNamed(secret, name));
    if (!row) throw changedMeanwhile(name);
    return { row, entry: await this.#decrypt(row, await importKey(await this.#keyBytes())) };
  }

  /**
   * Updates a row unless it has changed since it was read, so as never to undo a `token set` or
   * `token remove`.
   */
  #replace(row: SecretRow, { origin, expires_at, updated_at, sealed }: SecretRow): void {
    const sql =
      "UPDATE secrets SET origin = ?, expires_at = ?, updated_at = ?, sealed = ? WHERE sealed = ?";
    if (this.#change(sql, origin, expires_at, updated_at, sealed, row.sealed)) return;
    throw changedMeanwhile(row.name);
  }

  async #encrypt(
    { name, origin }: Pick<SecretInfo, "name" | "origin">,
    content: string | OAuthGrant,
  ): Promise<SecretRow> {
    const isStatic = typeof content === "string";
    const expiresAt = isStatic ? null : content.tokens.expiresAt;
    const info: SecretInfo = {
      name,
      origin,
      kind: isStatic ? "static" : "oauth",
      expires_at: expiresAt === null ? null : new Date(expiresAt).toISOString(),
      updated_at: new Date().toISOString(),
    };
    const text = isStatic ? content : JSON.stringify(content);
    return { ...info, sealed: await this.seal(labelOf(info), text) };
  }

  async #decrypt(row: SecretRow, key: CryptoKey): Promise<VaultEntry> {
    const reason = `${row.name} was altered, or the key is not this vault's`;
    const bytes = await unseal(key, labelOf(row), row.sealed).catch(() =>
      lostKeyError(this.#home, reason)
    );
    const text = new TextDecoder().decode(bytes);
    return entryOf(row, row.kind === "oauth" ? JSON.parse(text) : text);
  }

  #ticket(): KeyTicket | undefined {
    const row = this.#database().get<{ ticket: string }>("SELECT ticket FROM vault_key");
    return row && JSON.parse(row.ticket);
  }

  #rows(): SecretRow[] {
    if (!this.#home.has(STORE)) return [];
    return this.#database().all("SELECT * FROM secrets ORDER BY name");
  }

  #database(): Database {
    return this.#home.database(STORE, MIGRATIONS);
  }

  #change(sql: string, ...values: (string | Uint8Array | null)[]): boolean {
    return this.#database().erasing(sql, ...values);
  }
}

export function refuseKnown(
  text: string,
  { redactor, what }: { redactor: Redactor; what: string },
) {
  const name = redactor.find(text);
  if (name === undefined) return;
  throw new RoteError("usage", `cannot store ${what} that holds the credential ${name}`, {
    hint: "leave it out: rote adds credentials to calls by itself",
  });
}

/** The authenticated label. With the kind in it, a grant cannot pass for a plain secret. */
function labelOf({ name, origin, kind }: SecretInfo): string {
  return JSON.stringify([name, origin, kind]);
}

function entryOf({ sealed: _, ...info }: SecretRow, content: string | OAuthGrant): VaultEntry {
  if (typeof content === "string") return { secret: { ...info, value: content } };
  return { secret: { ...info, value: content.tokens.access }, grant: content };
}

function changedMeanwhile(name: string): RoteError {
  return new RoteError(
    "credential_missing",
    `the credential ${name} was removed, replaced or moved while this command ran`,
    { hint: "run the command again", details: { credential: name } },
  );
}

function isNamed(secret: SecretInfo, name: string): boolean {
  return secret.name.toLowerCase() === name.toLowerCase();
}

export function missingCredential(name: string): RoteError {
  return new RoteError("credential_missing", `there is no credential ${name} in the vault`, {
    hint: `rote token set ${name} < FILE`,
    details: { credential: name },
  });
}
