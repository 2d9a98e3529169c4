/** Reads a spec and writes its index. This is the only time that a spec is parsed. */
import { Database } from "../base/store/database.ts";
import { RoteError, unlessMissing } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { stringifyJson } from "../base/json.ts";
import {
  type Adapter,
  type AdapterState,
  adapterStorePath,
  findAdapter,
  MIGRATIONS,
  type Settings,
  type SpecFacts,
} from "./adapter.ts";
import type { AdapterConnection, Description } from "./protocol.ts";
import { type ProtocolName, PROTOCOLS } from "./protocols.ts";
import { detectProtocol } from "./detect.ts";
import { writeSearchIndex } from "./search/store.ts";
import { liveSourceOf, loadDocument, type SpecDocument } from "./source.ts";

interface ReadSpec {
  description: Description;
  documents: SpecDocument[];
  facts: SpecFacts;
}

/** The settings of a new adapter. Until its spec is read, a credential is taken to be a bearer token. */
export function initialSettings(
  id: string,
  chosen: Partial<Settings> & { spec: string },
): Settings {
  return {
    base_url: null,
    auth: "bearer",
    credential: id,
    write_guard: "confirm",
    description: "",
    timeout: null,
    read_only: [],
    error_when: "",
    secret_fields: [],
    plain_fields: [],
    paging: {},
    headers: {},
    launch: null,
    ...chosen,
  };
}

/** The state of an adapter whose spec has not been read yet. */
export function unindexedState(id: string, settings: Settings, baseUrl?: string): AdapterState {
  const protocol = liveSourceOf(settings.spec)?.protocol ?? "openapi";
  const spec = { title: "", version: "", operations: 0, revision: "", baseUrl: baseUrl ?? null };
  return { id, protocol, settings, spec, checkedAt: 0 };
}

/** Installs an adapter in one step: until it is whole, it is not there at all. */
export async function createAdapter(
  connection: AdapterConnection,
  authOf: (declared: string) => string,
  within?: string,
): Promise<{ adapter: Adapter; warnings: string[] }> {
  const { home, adapter: id } = connection;
  const exists = () =>
    new RoteError("already_exists", `the adapter ${id} exists already`, {
      hint: `rote adapter set ${id} KEY VALUE changes it; rote adapter remove ${id} removes it`,
    });
  if (findAdapter(home, id)) throw exists();
  using _importing = home.progress.begin("spec", 1);
  const root = await loadDocument(connection.settings.spec, connection);
  const protocol = await detectProtocol(root);
  if (within !== undefined && PROTOCOLS[protocol].runsLocally === true) {
    throw refusal(`for ${id} declares commands, and no package installs those`);
  }
  const spec = await readSpec(protocol, root, { connection, within });
  const settings = { ...connection.settings, auth: authOf(spec.description.auth) };
  const path = home.prepare(adapterStorePath(id));
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  try {
    const database = new Database(draft, MIGRATIONS);
    try {
      database.write(() => {
        const sql = "INSERT INTO adapter VALUES (?, ?, ?, '{}', 0)";
        database.run(sql, id, protocol, JSON.stringify(settings));
        writeIndex(database, spec);
      });
      // Closing does this too, but says nothing if the disk is full.
      database.get("PRAGMA wal_checkpoint(TRUNCATE)");
    } finally {
      database.close();
    }
    Deno.linkSync(draft, path);
  } catch (error) {
    throw error instanceof Deno.errors.AlreadyExists ? exists() : error;
  } finally {
    for (const ending of ["-wal", "-shm", ""]) unlessMissing(() => Deno.removeSync(draft + ending));
  }
  return { adapter: findAdapter(home, id)!, warnings: spec.description.warnings };
}

/**
 * Replaces the index with that of a newer spec, or of one at another location. Unless the user asked
 * for it, every known operation keeps its address: a spec that changes must not be able to send calls somewhere else.
 */
export async function reindex(
  adapter: Adapter,
  root: SpecDocument,
  options: { connection: AdapterConnection; asked: boolean },
): Promise<void> {
  const spec = await readSpec(adapter.state().protocol, root, options);
  spec.description.warnings.forEach((warning) => options.connection.warn(warning));
  const { database } = adapter;
  database.write(() => {
    const before = adapter.state().spec;
    const { baseUrl, oauth } = options.asked && liveSourceOf(root.location) ? spec.facts : before;
    for (const operation of options.asked ? [] : spec.description.operations) {
      operation.server = (adapter.operation(operation.name) ?? operation).server;
    }
    for (const table of ["documents", "operations", "schemas", "prepared"]) {
      database.run(`DELETE FROM ${table}`);
    }
    database.run("UPDATE adapter SET settings = json_set(settings, '$.spec', ?)", root.location);
    const facts = { ...spec.facts, baseUrl: baseUrl ?? spec.facts.baseUrl, oauth };
    writeIndex(database, { ...spec, facts });
  });
}

async function readSpec(
  protocol: ProtocolName,
  root: SpecDocument,
  { connection, within }: { connection: AdapterConnection; within?: string },
): Promise<ReadSpec> {
  const documents = [root];
  using read = connection.home.progress.begin("document");
  read.advance();
  const description = await PROTOCOLS[protocol].describe(root, async (location) => {
    const isOutside = within !== undefined && !(within && location.startsWith(within));
    if (isOutside && location.startsWith("file:")) {
      throw refusal(`refers to ${location}, which is outside its package`);
    }
    const document = await loadDocument(location, connection);
    documents.push(document);
    read.advance();
    return document;
  });
  const { title, version, baseUrl, oauth } = description;
  const operations = description.operations.filter(({ auxiliary }) => !auxiliary).length;
  const revision = await sha256(documents.map(({ location, digest }) => location + digest).join());
  const facts = { title, version, baseUrl, oauth, revision, operations };
  return { description, documents, facts };
}

function writeIndex(database: Database, { description, documents, facts }: ReadSpec): void {
  database.run("UPDATE adapter SET spec = ?, checked_at = ?", JSON.stringify(facts), Date.now());
  for (const { location, digest, etag, bytes } of documents) {
    database.run("INSERT INTO documents VALUES (?, ?, ?, ?)", location, digest, etag, bytes);
  }
  for (const [key, schema] of description.schemas) {
    database.run("INSERT INTO schemas VALUES (?, ?)", key, stringifyJson(schema));
  }
  for (const [at, operation] of description.operations.entries()) {
    const sql = "INSERT INTO operations VALUES (?, ?, ?)";
    database.run(sql, at + 1, operation.name, stringifyJson(operation));
  }
  writeSearchIndex(database, description);
}

function refusal(reason: string): RoteError {
  return new RoteError("invalid_package", `the spec ${reason}`);
}
