/** Who may push and read. Tokens are long and random, so a plain SHA-256 stores them safely. */
import type { Database } from "../../base/store/database.ts";
import { RoteError } from "../../base/errors.ts";
import { randomHex, sha256 } from "../../base/hash.ts";
import { isRegistryName } from "../protocol.ts";

/** Names that are routes, or may become ones, and so cannot be owners. */
const RESERVED = ["health", "whoami", "index", "api", "assets", "login", "search", "static"];
const COLUMNS = "id, owner, read_only, label, created_at, revoked_at";

export interface Token {
  id: string;
  owner: string;
  read_only: boolean;
  label: string | null;
  created_at: string;
  revoked_at: string | null;
}

export function checkOwner(word: string): string {
  const owner = word.toLowerCase();
  if (RESERVED.includes(owner)) {
    throw new RoteError("usage", `${owner} cannot be an owner: the name is kept for a route`);
  }
  if (isRegistryName(owner)) return owner;
  throw new RoteError("usage", `${JSON.stringify(word)} is not a valid owner name`, {
    hint: "use up to 64 letters, digits, '_' and '-', starting with a letter or digit",
  });
}

export class TokenStore {
  constructor(private readonly store: Database) {}

  async create(
    { owner, read_only, label }: Pick<Token, "owner" | "read_only" | "label">,
  ): Promise<Token & { token: string }> {
    const [id, token] = [randomHex(6), `rote_${randomHex(32)}`];
    const row = [id, await sha256(token), owner, Number(read_only), label];
    const sql = "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, NULL)";
    this.store.run(sql, ...row, new Date().toISOString());
    return { token, ...this.#where("id = ?", id)[0]! };
  }

  list(): Token[] {
    return this.#where("TRUE");
  }

  revoke(id: string): Token {
    const sql = "UPDATE tokens SET revoked_at = coalesce(revoked_at, ?) WHERE id = ?";
    this.store.run(sql, new Date().toISOString(), id);
    const [token] = this.#where("id = ?", id);
    if (token) return token;
    // The word is not repeated: it may be the token itself.
    throw new RoteError("not_found", "no token has that id", {
      hint: "rote registry token list shows the ids",
    });
  }

  /** Nothing if it is unknown or revoked. */
  async find(token: string): Promise<Token | undefined> {
    return this.#where("hash = ? AND revoked_at IS NULL", await sha256(token))[0];
  }

  #where(condition: string, ...values: string[]): Token[] {
    const sql = `SELECT ${COLUMNS} FROM tokens WHERE ${condition} ORDER BY rowid`;
    return this.store.all<Token>(sql, ...values)
      .map((row) => ({ ...row, read_only: Boolean(row.read_only) }));
  }
}
