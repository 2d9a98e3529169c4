import type { Database } from "../base/store/database.ts";
import { RoteError } from "../base/errors.ts";
import { raiseHighWater, readHighWater } from "../base/store/change_counter.ts";
import type { Home } from "../base/home.ts";
import { parseArgumentJson, parseJson, stringifyJson } from "../base/json.ts";
import { clockSetting } from "../base/time/clock.ts";
import type {
  OperationSnapshot,
  QueryRecord,
  Response,
  ResponseRecord,
  StatedRule,
  Trace,
  VariableBinding,
} from "./trace.ts";

const MIGRATIONS = [{
  version: 5,
  sql: `
  CREATE TABLE responses (
    id INTEGER PRIMARY KEY, created_at TEXT NOT NULL, record TEXT NOT NULL,
    bytes INTEGER NOT NULL, skipped INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE payloads (response INTEGER PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE queries (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
  CREATE TABLE bindings (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, value TEXT NOT NULL, query INTEGER,
    input INTEGER NOT NULL DEFAULT 0);
  CREATE INDEX bindings_by_name ON bindings (name);
  CREATE TABLE operations (
    adapter TEXT, operation TEXT, fingerprint TEXT NOT NULL, snapshot TEXT NOT NULL,
    PRIMARY KEY (adapter, operation));
  CREATE TABLE confirmations (
    token_hash TEXT PRIMARY KEY, call_hash TEXT NOT NULL, expires_at INTEGER NOT NULL);
  CREATE TABLE leases (id INTEGER PRIMARY KEY, response INTEGER, supervisor INTEGER NOT NULL);
  CREATE TABLE usage (
    commands INTEGER, sent INTEGER NOT NULL, received INTEGER NOT NULL, model TEXT, provider TEXT,
    used_at TEXT);
  INSERT INTO usage (commands, sent, received) VALUES (0, 0, 0);
`,
}, {
  version: 6,
  sql: "CREATE TABLE rules (id INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL);",
}, {
  version: 7,
  sql: "ALTER TABLE bindings ADD COLUMN after INTEGER;",
}];

/** A background process: its `@N`, and the process of rote's that watches it. */
export interface Lease {
  id: number;
  response: number;
  supervisor: number;
}

export const WORKSPACES = "rote/workspaces";

export function workspaceStorePath(name: string): string {
  return `${WORKSPACES}/${name}/.rote/workspace.db`;
}

interface ResponseRow {
  id: number;
  created_at: string;
  record: string;
  bytes: number;
  skipped: number;
}

/** The store of one task: its responses, queries and variables. Nothing in it is lost. */
export class Workspace implements Disposable {
  readonly database: Database;

  constructor(readonly home: Home, readonly name: string) {
    this.database = home.database(workspaceStorePath(name), MIGRATIONS);
  }

  get path(): string {
    return this.home.path(`${WORKSPACES}/${this.name}`);
  }

  /** Holds the highest `@N` so far. It lies outside the store, so that a loss of rows shows. */
  get #lastNumberFile(): string {
    return `${this.path}/.rote/last-number`;
  }

  /** Stores a response under the next `@N`, or `id`, with the operations that it is the first to call. */
  record(
    record: ResponseRecord,
    payload: string,
    options: { id?: number; snapshots?: OperationSnapshot[]; createdAt?: string } = {},
  ): number {
    // The column keeps the real time, by which workspaces are ordered and collected.
    const createdAt = options.createdAt ?? clockSetting()?.toISOString();
    const id = this.database.write(() => {
      const { id } = this.database.run(
        `INSERT OR REPLACE INTO responses (id, created_at, record, bytes, skipped)
         VALUES (ifnull(?1, max(?5, (SELECT ifnull(max(id), 0) FROM responses)) + 1),
           ?2, ?3, octet_length(?4), EXISTS (SELECT 1 FROM responses WHERE id = ?1 AND skipped))`,
        options.id ?? null,
        new Date().toISOString(),
        stringifyJson(createdAt ? { ...record, createdAt } : record),
        payload,
        readHighWater(this.#lastNumberFile),
      );
      const stored = this.home.storedForm?.write(payload) ?? payload;
      this.database.run("INSERT OR REPLACE INTO payloads VALUES (?, ?)", id, stored);
      for (const snapshot of options.snapshots ?? []) {
        const { adapter, operation, fingerprint } = snapshot;
        const sql = "INSERT OR IGNORE INTO operations VALUES (?, ?, ?, ?)";
        this.database.run(sql, adapter, operation, fingerprint, stringifyJson(snapshot));
      }
      return id;
    });
    raiseHighWater(this.#lastNumberFile, id);
    return id;
  }

  response(id: number): Response {
    const find = () => this.database.get<ResponseRow>("SELECT * FROM responses WHERE id = ?", id);
    const row = find();
    if (row) return toResponse(row);
    // It is looked for again, since another process may have stored it meanwhile.
    if (id >= 1 && id <= readHighWater(this.#lastNumberFile) && !find()) {
      throw new RoteError("not_found", `@${id} of workspace ${this.name} was lost from its store`, {
        hint: "rote ls lists the responses that are left",
      });
    }
    const { last } = this.database.get<{ last?: number }>("SELECT max(id) AS last FROM responses")!;
    const held = last ? `its last response is @${last}` : "it has no responses yet";
    throw new RoteError("not_found", `there is no @${id} in workspace ${this.name}: ${held}`, {
      hint: "rote ls lists the responses",
    });
  }

  responses(): Response[] {
    return this.database.all<ResponseRow>("SELECT * FROM responses ORDER BY id").map(toResponse);
  }

  /** The last few responses up to that one, the newest first. */
  recent(id: number, count: number): Response[] {
    const sql = "SELECT * FROM responses WHERE id <= ? ORDER BY id DESC LIMIT ?";
    return this.database.all<ResponseRow>(sql, id, count).map(toResponse);
  }

  summary(): { responses: number; bytes: number; last_used: string | null } {
    const sql =
      "SELECT count(*) AS responses, total(bytes) AS bytes, max(created_at) AS last_used FROM responses";
    return this.database.get(sql)!;
  }

  /** The number of the last process that was recorded. */
  lastProcess(): number | undefined {
    const sql =
      "SELECT id FROM responses WHERE record ->> 'kind' = 'process' ORDER BY id DESC LIMIT 1";
    return this.database.get<{ id: number }>(sql)?.id;
  }

  /** Takes the next lease for this process. `begin` is given its number, and stores its response. */
  addLease(begin: (lease: number) => number): Lease {
    const { id } = this.database.run("INSERT INTO leases (supervisor) VALUES (?)", Deno.pid);
    const response = begin(id);
    this.database.run("UPDATE leases SET response = ? WHERE id = ?", response, id);
    return { id, response, supervisor: Deno.pid };
  }

  leases(): Lease[] {
    return this.database.all("SELECT * FROM leases WHERE response IS NOT NULL ORDER BY id");
  }

  /** The JSON text of a response. */
  payload(response: Response): string {
    const json = this.storedPayload(response.id);
    return this.home.storedForm?.read(json) ?? json;
  }

  /** The same with its weak secrets still sealed, which is how a copy must be stored. */
  storedPayload(id: number): string {
    const sql = "SELECT json FROM payloads WHERE response = ?";
    return this.database.getWhole<{ json: string }>("json", sql, id)!.json;
  }

  /** Marks responses as dead ends, or takes the mark back. All of them must exist. */
  setSkipped(ids: number[], skipped: boolean): void {
    this.database.write(() => {
      for (const { id } of ids.map((id) => this.response(id))) {
        this.database.run("UPDATE responses SET skipped = ? WHERE id = ?", Number(skipped), id);
      }
    });
  }

  recordQuery(record: QueryRecord, saved?: { name: string; value: string }): void {
    this.database.write(() => {
      const sql =
        "INSERT INTO queries (record) SELECT json_set(?, '$.after', max(id)) FROM responses";
      const { id } = this.database.run(sql, JSON.stringify(record));
      if (saved) this.#bind(saved.name, saved.value, id);
    });
  }

  /** The rules that were stated afterwards, the oldest first. */
  rules(): StatedRule[] {
    return this.database.all<{ id: number; record: string }>("SELECT * FROM rules ORDER BY id")
      .map(({ id, record }) => ({ ...JSON.parse(record) as StatedRule, id }));
  }

  /** Gives its id, which is a new one unless it has one. */
  storeRule({ id, ...record }: Omit<StatedRule, "id"> & { id?: number }): number {
    const sql = "INSERT OR REPLACE INTO rules VALUES (?, ?)";
    return this.database.run(sql, id ?? null, JSON.stringify(record)).id;
  }

  removeRule(id: number): void {
    if (this.database.run("DELETE FROM rules WHERE id = ?", id).changes === 1) return;
    const hint = "rote rule lists them";
    throw new RoteError("not_found", `workspace ${this.name} has no rule ${id}`, { hint });
  }

  /** Sets variables by hand. Values are JSON texts. */
  bind(values: Record<string, string>): void {
    this.database.write(() => {
      for (const [name, value] of Object.entries(values)) this.#bind(name, value, null);
    });
  }

  /** Sets the variables that are the task's inputs, which a Play made of it takes as parameters. */
  bindInputs(values: Record<string, string>): void {
    const sql = "INSERT INTO bindings (name, value, input) SELECT key, value, 1 FROM json_each(?)";
    this.database.run(sql, JSON.stringify(values));
  }

  /** Whether a response, or a variable that was taken from one, has this text. */
  holdsInClear(text: string): boolean {
    const literal = JSON.stringify(text);
    // Short text counts only as a whole string, since it could be part of another word.
    const sought = text.length < 12 ? literal : literal.slice(1, -1);
    const sql = `SELECT 1 FROM bindings WHERE query NOT NULL AND instr(value, ?1)
      UNION ALL SELECT 1 FROM payloads WHERE instr(json, ?1) LIMIT 1`;
    return this.database.get(sql, sought) !== undefined;
  }

  /** Replaces each variable that has turned out to be a credential with its mark. */
  sealVariables(marks: Map<string, string>): void {
    for (const pair of marks) {
      const texts = pair.map((text) => JSON.stringify(text));
      if (!this.database.get("SELECT 1 FROM bindings WHERE value = ?", texts[0]!)) continue;
      this.database.erasing("UPDATE bindings SET value = ?2 WHERE value = ?1", ...texts);
    }
  }

  binding(name: string): VariableBinding | undefined {
    const sql = "SELECT * FROM bindings WHERE name = ? ORDER BY id DESC LIMIT 1";
    return this.database.get<VariableBinding>(sql, name);
  }

  /** What a recorded query read. */
  readsOfQuery(id: number): QueryRecord["reads"] {
    const sql = "SELECT record -> 'reads' AS reads FROM queries WHERE id = ?";
    return JSON.parse(this.database.get<{ reads: string }>(sql, id)!.reads);
  }

  bindingById(id: number): VariableBinding {
    return this.database.get<VariableBinding>("SELECT * FROM bindings WHERE id = ?", id)!;
  }

  /** The current value of each variable. */
  bindings(): VariableBinding[] {
    return this.database.all<VariableBinding>(
      "SELECT * FROM bindings WHERE id IN (SELECT max(id) FROM bindings GROUP BY name) ORDER BY id",
    );
  }

  /** The fingerprint that an operation had at its first successful call here, and its contract. */
  pin(adapter: string, operation: string): { fingerprint: string; contract(): string } | undefined {
    const where = "FROM operations WHERE adapter = ? AND operation = ?";
    const read = (column: string) =>
      this.database.get<{ value: string }>(`SELECT ${column} AS value ${where}`, adapter, operation)
        ?.value;
    const fingerprint = read("fingerprint");
    if (!fingerprint) return undefined;
    return { fingerprint, contract: () => read("snapshot ->> 'contract'")! };
  }

  addConfirmation(tokenHash: string, callHash: string, expiresAt: number): void {
    this.database.write(() => {
      this.database.run("DELETE FROM confirmations WHERE expires_at <= ?", Date.now());
      const sql = "INSERT INTO confirmations VALUES (?, ?, ?)";
      this.database.run(sql, tokenHash, callHash, expiresAt);
    });
  }

  confirmation(tokenHash: string): { callHash: string; expiresAt: number } | undefined {
    const sql =
      "SELECT call_hash AS callHash, expires_at AS expiresAt FROM confirmations WHERE token_hash = ?";
    return this.database.get(sql, tokenHash);
  }

  awaitsConfirmation(): boolean {
    return this.database.get("SELECT 1 FROM confirmations LIMIT 1") !== undefined;
  }

  /** Of any number of processes that present one token, exactly one gets true. */
  spendConfirmation(tokenHash: string): boolean {
    const sql = "DELETE FROM confirmations WHERE token_hash = ?";
    return this.database.run(sql, tokenHash).changes === 1;
  }

  trace(): Trace {
    const database = this.database;
    return database.read(() => ({
      workspace: this.name,
      responses: this.responses(),
      queries: database.all<{ id: number; record: string }>("SELECT * FROM queries ORDER BY id")
        .map(({ id, record }) => ({ ...JSON.parse(record) as QueryRecord, id })),
      bindings: database.all<VariableBinding>("SELECT * FROM bindings ORDER BY id"),
      operations: database.all<{ snapshot: string }>("SELECT snapshot FROM operations")
        .map(({ snapshot }) => parseJson(snapshot) as unknown as OperationSnapshot),
      rules: this.rules(),
    }));
  }

  [Symbol.dispose](): void {
    this.home.close(`${WORKSPACES}/${this.name}`);
  }

  #bind(name: string, value: string, query: number | null): void {
    const sql = `INSERT INTO bindings (name, value, query, after)
      VALUES (?, ?, ?, (SELECT max(id) FROM responses))`;
    this.database.run(sql, name, value, query);
  }
}

function toResponse({ id, created_at, record, bytes, skipped }: ResponseRow): Response {
  const stored = parseArgumentJson(record) as unknown as ResponseRecord;
  return { createdAt: created_at, ...stored, id, bytes, skipped: skipped === 1 };
}
