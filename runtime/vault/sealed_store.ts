/** Keeps sealed values, each encrypted with the vault's key and for one origin. */
import type { Database } from "../base/store/database.ts";
import type { Home } from "../base/home.ts";
import { markOf, partsOfMark } from "../query/sealed_marks.ts";
import { importKey, seal, unseal } from "./cipher.ts";
import { isDistinctive } from "./detect/credential_names.ts";
import type { FoundCredential } from "./detect/find_credentials.ts";
import { ANY_ORIGIN, SEALED_STORE } from "./sealer.ts";

/** Every command decrypts this many, to know them if they come back under another name. */
const MAX_WATCHED = 50;
/** How many printed values are decrypted, by a command that runs a process. */
const MAX_PRINTED = 100;
/** A batched value's position takes three hex digits of its id. */
const BATCH_SIZE = 16 ** 3;
const MIGRATIONS = [{
  version: 2,
  sql: `
  CREATE TABLE sealed (
    id TEXT NOT NULL, origin TEXT NOT NULL, name TEXT NOT NULL, sealed BLOB NOT NULL,
    seen_at INTEGER, printed_at INTEGER, PRIMARY KEY (id, origin));
  CREATE INDEX sealed_by_time ON sealed (seen_at);
  CREATE INDEX sealed_by_printing ON sealed (printed_at);
`,
}];

export interface SealedValue extends FoundCredential {
  origin: string;
}

interface Row {
  id: string;
  origin: string;
  name: string;
  sealed: Uint8Array<ArrayBuffer>;
}

export class SealedStore {
  readonly #home: Home;
  readonly #keyBytes: () => Promise<Uint8Array<ArrayBuffer>>;
  #cipherKey: Promise<CryptoKey> | undefined;
  #idKey: Promise<CryptoKey> | undefined;
  readonly #batches = new Map<string, Promise<string[]>>();

  constructor(home: Home, keyBytes: () => Promise<Uint8Array<ArrayBuffer>>) {
    this.#home = home;
    this.#keyBytes = keyBytes;
  }

  /** Stores values and gives their marks. The same value for the same origin always has the same mark. */
  async add(values: FoundCredential[], origin: string, arePrinted = false): Promise<string[]> {
    const [key, place] = [await this.#key(), (await this.#digest(`origin ${origin}`)).slice(0, 4)];
    const rows = await Promise.all(values.map(async ({ name, value }) => {
      const id = await this.idOf(value) + place;
      const sealed = await seal(key, labelOf({ id, origin }), new TextEncoder().encode(value));
      return [id, origin, name, sealed, isDistinctive(value) ? Date.now() : null] as const;
    }));
    const time = arePrinted ? "printed_at" : "seen_at";
    const sql = `INSERT INTO sealed (id, origin, name, sealed, ${time}) VALUES (?, ?, ?, ?, ?) ` +
      `ON CONFLICT DO UPDATE SET ${time} = excluded.${time}`;
    const database = this.#database();
    return database.write(() =>
      rows.map((row) => {
        database.run(sql, ...row);
        const found = "SELECT name FROM sealed WHERE id = ? AND origin = ?";
        return markOf(database.get<Row>(found, row[0], origin)!.name, row[0]);
      })
    );
  }

  /**
   * Stores many values in few rows, as for a log with a token in each line. Encrypting each by
   * itself would take minutes.
   */
  async addInBatches(values: FoundCredential[]): Promise<string[]> {
    const marks: string[] = [];
    for (let from = 0; from < values.length; from += BATCH_SIZE) {
      const batch = values.slice(from, from + BATCH_SIZE);
      const json = JSON.stringify(batch.map(({ value }) => value));
      const row = { id: (await this.#digest(`batch ${json}`)).slice(0, 13), origin: ANY_ORIGIN };
      const sealed = await seal(await this.#key(), labelOf(row), new TextEncoder().encode(json));
      const sql = "INSERT OR IGNORE INTO sealed (id, origin, name, sealed) VALUES (?, ?, '', ?)";
      this.#database().run(sql, row.id, row.origin, sealed);
      const idAt = (at: number) =>
        row.id.slice(0, 9) + at.toString(16).padStart(3, "0") + row.id.slice(9);
      marks.push(...batch.map(({ name }, at) => markOf(name, idAt(at))));
    }
    return marks;
  }

  /** That part of a mark's id which stands for the value. Without the key it says nothing of it. */
  async idOf(value: string): Promise<string> {
    return (await this.#digest(`value ${value}`)).slice(0, 12);
  }

  /** The value behind a mark, for each origin that it has. Empty for a mark from another vault. */
  async find(mark: string): Promise<SealedValue[]> {
    const { name, id } = partsOfMark(mark);
    const [sql, batch] = ["SELECT * FROM sealed WHERE id = ?", id.slice(0, 9) + id.slice(12)];
    const found = this.#batches.has(batch) ? [] : await this.#read(sql, id);
    if (found.length > 0) return found;
    const values = await this.#batches.getOrInsertComputed(
      batch,
      async () => JSON.parse((await this.#read(sql, batch))[0]?.value ?? "[]"),
    );
    if (values.length === 0) this.#batches.delete(batch);
    const value = values[parseInt(id.slice(9, 12), 16)];
    return value === undefined ? [] : [{ name, origin: ANY_ORIGIN, value }];
  }

  printed(): Promise<SealedValue[]> {
    const sql = "SELECT * FROM sealed WHERE printed_at NOT NULL ORDER BY printed_at DESC LIMIT ?";
    return this.#read(sql, MAX_PRINTED);
  }

  watched(): Promise<SealedValue[]> {
    const sql = "SELECT * FROM sealed WHERE seen_at NOT NULL ORDER BY seen_at DESC LIMIT ?";
    return this.#read(sql, MAX_WATCHED);
  }

  async #read(sql: string, value: string | number): Promise<SealedValue[]> {
    const rows = this.#home.has(SEALED_STORE) ? this.#database().all<Row>(sql, value) : [];
    const opened = await Promise.all(rows.map(async (row) => {
      // A row that an earlier key sealed cannot be read, and counts as absent.
      const bytes = await unseal(await this.#key(), labelOf(row), row.sealed).catch(() => {});
      const { name, origin } = row;
      return bytes ? [{ name, origin, value: new TextDecoder().decode(bytes) }] : [];
    }));
    return opened.flat();
  }

  #key(): Promise<CryptoKey> {
    return this.#cipherKey ??= this.#keyBytes().then(importKey);
  }

  async #digest(text: string): Promise<string> {
    const key = await (this.#idKey ??= this.#deriveIdKey());
    const digest = await crypto.subtle.sign("HMAC", key, new TextEncoder().encode(text));
    return new Uint8Array(digest).toHex();
  }

  async #deriveIdKey(): Promise<CryptoKey> {
    const { subtle } = crypto;
    const bytes = await this.#keyBytes();
    const material = await subtle.importKey("raw", bytes, "HKDF", false, ["deriveKey"]);
    const info = new TextEncoder().encode("sealed ids");
    const derivation = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info };
    const use = { name: "HMAC", hash: "SHA-256", length: 256 };
    return subtle.deriveKey(derivation, material, use, false, ["sign"]);
  }

  #database(): Database {
    return this.#home.database(SEALED_STORE, MIGRATIONS);
  }
}

function labelOf({ id, origin }: Pick<Row, "id" | "origin">): string {
  return JSON.stringify(["sealed", id, origin]);
}
