/** The published versions. Each look-up takes the reader, and gives only what they may see. */
import type { Database } from "../../base/store/database.ts";
import { parseJson } from "../../base/json.ts";
import type { Bytes } from "../package/archive.ts";
import {
  type Coordinates,
  highestFirst,
  type Listing,
  referenceOf,
  type Visibility,
} from "../protocol.ts";
import type { PackageDescription, PackageFacts, PageDetails } from "./describe.ts";

/** An archive is kept in pieces, so that a slow download holds only one in memory. */
const CHUNK_BYTES = 256 * 1024;
const VISIBLE = `FROM names JOIN versions ON name_id = id
  WHERE (visibility = 'public' OR owner = ?)`;
const NAMED = "owner = ? AND name = ? AND kind = ?";

/** The owner whose token came with the request. */
type RequestOwner = string | null;

export interface StoredRelease extends Required<Coordinates> {
  id: number;
  visibility: Visibility;
  latest: string | null;
  digest: string;
  size: number;
  published_at: string;
  yanked: 0 | 1;
}

export type ReleaseVersion = Pick<StoredRelease, "version" | "published_at" | "yanked">;

export class ReleaseStore {
  constructor(private readonly store: Database) {}

  /** Without a version, the highest that is not yanked. */
  find(at: Coordinates, reader: RequestOwner): StoredRelease | undefined {
    const sql = `SELECT * ${VISIBLE} AND ${NAMED} AND version = coalesce(?, latest)`;
    return this.store.get(sql, reader, at.owner, at.name, at.kind, at.version ?? null);
  }

  all(reader: RequestOwner): StoredRelease[] {
    return this.store.all(`SELECT * ${VISIBLE} ORDER BY owner, name, kind, version`, reader);
  }

  listings(reader: RequestOwner): Listing[] {
    const sql = `SELECT kind, name, version, owner, visibility, description, tags ${VISIBLE}
      AND version = latest ORDER BY owner, name, kind`;
    return this.store.all<Omit<Listing, "reference" | "tags"> & { tags: string }>(sql, reader)
      .map((row) => ({ reference: referenceOf(row), ...row, tags: JSON.parse(row.tags) }));
  }

  /** Every version of the same name, the highest first. */
  versions({ id }: Pick<StoredRelease, "id">): ReleaseVersion[] {
    const sql = "SELECT version, published_at, yanked FROM versions WHERE name_id = ?";
    const rows = new Map(this.store.all<ReleaseVersion>(sql, id).map((row) => [row.version, row]));
    return highestFirst([...rows.keys()]).map((version) => rows.get(version)!);
  }

  facts({ digest }: StoredRelease): PackageFacts {
    const sql = "SELECT facts FROM packages WHERE digest = ?";
    const { facts } = this.store.get<{ facts: string }>(sql, digest)!;
    return parseJson(facts) as unknown as PackageFacts;
  }

  pageDetails({ digest }: StoredRelease): PageDetails {
    const sql = "SELECT exhibit FROM packages WHERE digest = ?";
    return JSON.parse(this.store.get<{ exhibit: string }>(sql, digest)!.exhibit);
  }

  *chunks({ digest, size }: StoredRelease): Generator<Bytes> {
    const sql = "SELECT bytes FROM chunks WHERE digest = ? AND start = ?";
    for (let start = 0; start < size;) {
      const { bytes } = this.store.get<{ bytes: Bytes }>(sql, digest, start)!;
      start += bytes.length;
      yield bytes;
    }
  }

  /** A conflict changes nothing, not even the visibility. */
  publish(
    at: Required<Coordinates>,
    { visibility, ...pushed }: PackageDescription & { bytes: Bytes; visibility?: Visibility },
  ): "created" | "same" | "conflict" {
    return this.store.write(() => {
      const known = this.find(at, at.owner);
      if (known && known.digest !== pushed.digest) return "conflict";
      const sql = `INSERT INTO names (owner, name, kind, visibility)
        VALUES (?, ?, ?, coalesce(?4, 'public'))
        ON CONFLICT DO UPDATE SET visibility = coalesce(?4, visibility) RETURNING id`;
      const { owner, name, kind } = at;
      const { id } = this.store.get<StoredRelease>(sql, owner, name, kind, visibility ?? null)!;
      if (known) return "same";
      this.#keep(pushed);
      this.store.run(
        "INSERT INTO versions VALUES (?, ?, ?, ?, ?, 0, ?, ?)",
        ...[id, at.version, pushed.digest, pushed.bytes.length, new Date().toISOString()],
        ...[pushed.description, JSON.stringify(pushed.tags)],
      );
      this.#markLatest(id);
      return "created";
    });
  }

  setYanked({ id, version }: StoredRelease, yanked: boolean): void {
    this.store.write(() => {
      const sql = "UPDATE versions SET yanked = ? WHERE name_id = ? AND version = ?";
      this.store.run(sql, Number(yanked), id, version);
      this.#markLatest(id);
    });
  }

  #keep({ digest, facts, pageDetails, bytes }: PackageDescription & { bytes: Bytes }): void {
    const sql = "INSERT OR IGNORE INTO packages VALUES (?, ?, ?)";
    if (this.store.run(sql, digest, facts, pageDetails).changes === 0) return;
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      const chunk = bytes.subarray(start, start + CHUNK_BYTES);
      this.store.run("INSERT INTO chunks VALUES (?, ?, ?)", digest, start, chunk);
    }
  }

  #markLatest(id: number): void {
    const latest = this.versions({ id }).find(({ yanked }) => !yanked);
    this.store.run("UPDATE names SET latest = ? WHERE id = ?", latest?.version ?? null, id);
  }
}
