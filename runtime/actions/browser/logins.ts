/** What a browser gets from the vault: a password to type, or the cookies and storage of a profile. */
import { RoteError } from "../../base/errors.ts";
import { checkName, type Home } from "../../base/home.ts";
import { didYouMean } from "../../base/nearest.ts";
import { missingCredential, type OpenVault, Vault } from "../../vault/vault.ts";
import type { BrowserRequest, SavedState } from "./messages.ts";

const STORE = "rote/profiles.db";
const MIGRATIONS = [{
  version: 1,
  sql: `
  CREATE TABLE profiles (
    name TEXT PRIMARY KEY COLLATE NOCASE, hosts TEXT NOT NULL, updated_at TEXT NOT NULL,
    sealed BLOB NOT NULL);
`,
}];

interface ProfileInfo {
  name: string;
  /** Those that it holds cookies or storage for. */
  hosts: string[];
  updated_at: string;
}

type Row = { name: string; hosts: string; updated_at: string; sealed: Uint8Array<ArrayBuffer> };

/** Saved logins, encrypted with the vault's key. */
export class Profiles {
  readonly #home: Home;

  constructor(home: Home) {
    this.#home = home;
  }

  list(): ProfileInfo[] {
    return this.#rows().map(({ sealed: _, ...row }) => ({ ...row, hosts: JSON.parse(row.hosts) }));
  }

  has(name: string): boolean {
    return this.#find(name) !== undefined;
  }

  async save(name: string, { state, hosts }: SavedState): Promise<void> {
    const sealed = await new Vault(this.#home).seal(labelOf(checkName("profile", name)), state);
    const sql = "INSERT OR REPLACE INTO profiles VALUES (?, ?, ?, ?)";
    this.#database().erasing(sql, name, JSON.stringify(hosts), new Date().toISOString(), sealed);
  }

  async open(name: string): Promise<{ name: string; state: string }> {
    const row = this.#find(name);
    if (row) {
      const state = await new Vault(this.#home).unseal(labelOf(row.name), row.sealed);
      return { name: row.name, state };
    }
    const meant = didYouMean(name, this.#rows().map((one) => one.name));
    throw new RoteError("credential_missing", `there is no browser profile ${name}${meant}`, {
      hint: `log in with rote browse URL, then run rote browse profile save ${name}`,
      details: { profile: name },
    });
  }

  remove(name: string): boolean {
    const sql = "DELETE FROM profiles WHERE name = ?";
    return this.#home.has(STORE) && this.#database().erasing(sql, name);
  }

  #find(name: string): Row | undefined {
    return this.#rows().find((one) => one.name.toLowerCase() === name.toLowerCase());
  }

  #rows(): Row[] {
    return this.#home.has(STORE)
      ? this.#database().all("SELECT * FROM profiles ORDER BY name")
      : [];
  }

  #database() {
    return this.#home.database(STORE, MIGRATIONS);
  }
}

function labelOf(name: string): string {
  return `the browser profile ${name}`;
}

export async function passwordOf(
  name: string,
  { home, vault }: { home: Home; vault: OpenVault },
): Promise<NonNullable<BrowserRequest["secret"]>> {
  const lent = home.lentSecret(name);
  if (lent !== undefined) return { value: lent, origin: null };
  const secret = vault.secret(name);
  if (secret) return { value: await vault.current(name), origin: secret.origin };
  throw missingCredential(name);
}

/** A password with no origin takes that of the first page that it is typed into. */
export async function bindPassword(
  name: string,
  origin: string,
  { home, vault }: { home: Home; vault: OpenVault },
): Promise<void> {
  if (home.lentSecret(name) !== undefined || vault.secret(name)?.origin !== null) return;
  const store = new Vault(home);
  await store.bind(name, origin);
  vault.adopt(await store.open());
}
