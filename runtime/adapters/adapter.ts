/** An installed adapter: one SQLite file that holds its settings, its spec and the index of it. */
import type { StatedSchemes } from "./paging_setting.ts";
import type { Database } from "../base/store/database.ts";
import { RoteError } from "../base/errors.ts";
import { type Home, isPlainName } from "../base/home.ts";
import { parseJson, stringifyJson } from "../base/json.ts";
import { countFileOf } from "../base/store/file.ts";
import { VERSION } from "../base/version.ts";
import type { Schema, SchemaLookup } from "../contracts/schema.ts";
import type { PreparedOperation } from "./prepare.ts";
import type { OAuthEndpoints, Operation } from "./protocol.ts";
import type { ProtocolName } from "./protocols.ts";

export const MIGRATIONS = [{
  version: 1,
  sql: `
  CREATE TABLE adapter (
    id TEXT NOT NULL, protocol TEXT NOT NULL, settings TEXT NOT NULL, spec TEXT NOT NULL,
    checked_at INTEGER NOT NULL);
  CREATE TABLE documents (
    location TEXT PRIMARY KEY, digest TEXT NOT NULL, etag TEXT, bytes BLOB NOT NULL);
  CREATE TABLE operations (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
  CREATE TABLE schemas (key TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE prepared (
    name TEXT PRIMARY KEY, revision TEXT NOT NULL, json TEXT NOT NULL, contract TEXT NOT NULL);
`,
}];

const FOLDER = "adapters";

/** What the user can change. None of it is part of a fingerprint. */
export interface Settings {
  /** Null to use what the spec declares. */
  base_url: string | null;
  auth: string;
  credential: string;
  write_guard: "confirm" | "audit";
  /** The location of the spec. */
  spec: string;
  description: string;
  /** In seconds. Null to use the home's `request_timeout`. */
  timeout: number | null;
  /** Names or patterns with `*` of operations that only read, though the spec does not say so. */
  read_only: string[];
  /** A query that is true of a response that reports a failure with a status of success. */
  error_when: string;
  /** How lists go on, where their pages do not show it. */
  paging: StatedSchemes;
  /** Sent with every request. They are stored as they are, so they hold no secret. */
  headers: Record<string, string>;
  /** Names or patterns of fields that hold a credential, although rote would not think so. */
  secret_fields: string[];
  /** Names or patterns of fields that hold no credential, although rote would think so. */
  plain_fields: string[];
  /** How to start a local server. */
  launch: ServerLaunch | null;
}

export interface ServerLaunch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** The name in the vault of each variable that is a secret. */
  secrets: Record<string, string>;
  /** Starts it outside the sandbox that hides rote's home. */
  unconfined?: boolean;
}

/** What the spec said when it was last indexed. */
export interface SpecFacts {
  title: string;
  version: string;
  operations: number;
  baseUrl: string | null;
  /** Changes whenever any document of the spec does. */
  revision: string;
  oauth?: OAuthEndpoints;
}

export interface AdapterState {
  id: string;
  protocol: ProtocolName;
  settings: Settings;
  spec: SpecFacts;
  /** When the spec was last compared with its source, in milliseconds. */
  checkedAt: number;
}

/** `github-api` answers to `github_api_call`, so the two spellings are one adapter. */
export function adapterStorePath(id: string): string {
  return `${FOLDER}/${id.toLowerCase().replaceAll("-", "_")}.db`;
}

export function isSameAdapter(a: string, b: string): boolean {
  return adapterStorePath(a) === adapterStorePath(b);
}

export function findAdapter(home: Home, id: string): Adapter | undefined {
  if (!isPlainName(id) || !home.has(adapterStorePath(id))) return undefined;
  return new Adapter(home.database(adapterStorePath(id), MIGRATIONS));
}

export async function openAdapter(home: Home, name: string): Promise<Adapter> {
  const id = name.replace(/^\/?(adapter\/)?/, "");
  const adapter = findAdapter(home, id);
  if (adapter) return adapter;
  const { didYouMean } = await import("../base/nearest.ts");
  const suggestion = didYouMean(id, listAdapters(home).map((installed) => installed.id));
  throw new RoteError("not_found", `there is no adapter ${id}${suggestion}`, {
    hint: `rote adapter new ${id} SPEC creates it; rote adapter list shows the installed ones`,
  });
}

export function listAdapters(home: Home): Adapter[] {
  return home.list(FOLDER).flatMap((file) =>
    file.endsWith(".db") ? findAdapter(home, file.slice(0, -".db".length)) ?? [] : []
  );
}

export function removeAdapter(home: Home, adapter: Adapter): void {
  const store = adapterStorePath(adapter.id);
  home.closeDatabase(store);
  // The store goes last: what it left behind would be taken for part of a new adapter of this name.
  for (const file of [countFileOf(store), `${store}-wal`, `${store}-shm`, store]) {
    if (home.has(file)) Deno.removeSync(home.path(file));
  }
}

export function baseUrlOf({ settings, spec }: AdapterState, own?: string): string | null {
  return settings.base_url ?? own ?? spec.baseUrl;
}

/** Whether a name fits a pattern of the `read_only` setting. */
export function matchesName(pattern: string, name: string): boolean {
  return new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`).test(name);
}

export class Adapter {
  readonly id: string;

  constructor(readonly database: Database) {
    this.id = this.state().id;
  }

  state(): AdapterState {
    const row = this.database.get<AdapterState & { settings: string; spec: string }>(
      "SELECT id, protocol, settings, spec, checked_at AS checkedAt FROM adapter",
    )!;
    // An adapter of an earlier version lacks the newer settings.
    const settings = {
      secret_fields: [],
      plain_fields: [],
      paging: {},
      ...JSON.parse(row.settings),
    };
    return { ...row, settings, spec: JSON.parse(row.spec) };
  }

  update(changes: Partial<Settings>): void {
    this.database.write(() => {
      const settings = { ...this.state().settings, ...changes };
      this.database.run("UPDATE adapter SET settings = ?", JSON.stringify(settings));
    });
  }

  /** Points the next check at another address of the same service. The index stays until then. */
  moveSource(location: string): void {
    this.database.write(() => {
      this.database.run("UPDATE documents SET location = ?", location);
      this.database.run("UPDATE adapter SET settings = json_set(settings, '$.spec', ?)", location);
    });
  }

  /** Finds an operation by its name, or by the one name that differs from it only in case. */
  operation(name: string): Operation | undefined {
    const exact = this.operations("name = ?", name);
    const found = exact.length > 0 ? exact : this.operations("name = ? COLLATE NOCASE", name);
    return found.length === 1 ? found[0] : undefined;
  }

  /** The operations that an SQL condition with one parameter selects. */
  operations(where: string, value: string | number): Operation[] {
    return this.database.all<{ json: string }>(`SELECT json FROM operations WHERE ${where}`, value)
      .map(({ json }) => parseJson(json) as unknown as Operation);
  }

  operationNames(): string[] {
    return this.database.all<{ name: string }>("SELECT name FROM operations ORDER BY id")
      .map(({ name }) => name);
  }

  /** Reads shared schemas as they are asked for. A key that the spec left dangling allows anything. */
  schemas(): SchemaLookup {
    const loaded = new Map<string, Schema>();
    const sql = "SELECT json FROM schemas WHERE key = ?";
    const load = (key: string) =>
      parseJson(this.database.get<{ json: string }>(sql, key)?.json ?? "{}") as Schema;
    return (key) => loaded.getOrInsertComputed(key, load);
  }

  /** An operation made ready to call. That is slow, so it is done once per revision of the spec. */
  async prepared(
    name: string,
  ): Promise<{ operation: PreparedOperation; contract: string } | undefined> {
    const revision = () => `${VERSION} ${this.state().spec.revision}`;
    const sql = "SELECT json, contract FROM prepared WHERE name = ? AND revision = ?";
    const kept = this.database.get<{ json: string; contract: string }>(sql, name, revision());
    if (kept) {
      const operation = parseJson(kept.json) as unknown as PreparedOperation;
      return { operation, contract: kept.contract };
    }
    if (!this.operation(name)) return undefined;
    const { prepareOperation } = await import("./prepare.ts");
    const [preparedAt, pending] = this.database.read(() => {
      const operation = this.operation(name);
      return [revision(), operation && prepareOperation(operation, this.schemas())];
    });
    const fresh = await pending;
    if (!fresh) return undefined;
    const insert = "INSERT OR REPLACE INTO prepared VALUES (?, ?, ?, ?)";
    this.database.run(insert, name, preparedAt, stringifyJson(fresh.operation), fresh.contract);
    return fresh;
  }
}
