/** The JSON that a registry answers with, the same from a server and from an export. */
import { shellQuote } from "../../base/text.ts";
import { rank } from "../../lifecycle/search/search.ts";
import { MEDIA_TYPE, PACKED_MIB, UNPACKED_MIB } from "../package/archive.ts";
import {
  ADAPTER_SUFFIX,
  type Listing,
  type PackageCard,
  PROTOCOL,
  referenceOf,
} from "../protocol.ts";
import type { PackageFacts } from "./describe.ts";
import type { ReleaseStore, StoredRelease } from "./release_store.ts";

const MAX_MATCHES = 100;
const LONGEST_QUERY = 200;

export interface FullCard extends PackageCard, Listing, PackageFacts {
  schema: "rote.play.v1" | "rote.adapter.v1";
  distribution: PackageCard["distribution"] & { mediaType: string };
  id: string;
  /** `page`, `card` and `download` are URLs, or paths from the top if the address is not known. */
  actions: { run: string; page: string; card: string; download: string };
  stats: { publishedAt: string; versions: number };
}

/** `url` is that of the registry, with no slash at its end. */
export function releaseCard(
  releases: ReleaseStore,
  release: StoredRelease,
  url: string | undefined,
): FullCard {
  const { kind, name, version, owner, visibility, digest, size } = release;
  const reference = referenceOf(release);
  const id = url === undefined ? reference : `${url}/${reference}`;
  const facts = releases.facts(release);
  const versions = releases.versions(release).flatMap((one) => one.yanked ? [] : one.version);
  const inputs = facts.parameters.filter((one) => one.required && one.default === undefined)
    .map(({ name }) => `${name}=${name.toUpperCase()}`);
  const verb = kind === "play" ? "rote play run" : "rote registry adapter pull";
  const run = [verb, shellQuote(id), ...inputs].join(" ");
  return {
    schema: `rote.${kind}.v1`,
    ...{ id, kind, reference, name, version, owner, visibility },
    yanked: Boolean(release.yanked),
    versions,
    ...facts,
    distribution: { digest, mediaType: MEDIA_TYPE, size },
    actions: { run, page: id, card: `${id}.json`, download: `${id}.tgz` },
    stats: { publishedAt: release.published_at, versions: versions.length },
  };
}

/** `total` counts the matches that were left out too. */
export function indexOf(listings: Listing[], words = ""): { entries: Listing[]; total: number } {
  if (words.trim() === "") return { entries: listings, total: listings.length };
  const matches = rank(listings, words.slice(0, LONGEST_QUERY));
  const entries = matches.slice(0, MAX_MATCHES).map(({ score: _score, ...entry }) => entry);
  return { entries, total: matches.length };
}

/** What `/.well-known/rote` says. An export has no `server`. */
export function wellKnownDocument(server?: { rateLimit: number }): object {
  return {
    protocol: PROTOCOL,
    static: !server,
    adapter_suffix: ADAPTER_SUFFIX,
    routes: {
      index: "index.json",
      page: "{reference}",
      card: "{reference}.json",
      archive: "{reference}.tgz",
      ...server && { yank: "{reference}/yank", whoami: "whoami", health: "health" },
    },
    limits: {
      packed_bytes: PACKED_MIB * 2 ** 20,
      unpacked_bytes: UNPACKED_MIB * 2 ** 20,
      requests_per_minute: server?.rateLimit || null,
    },
  };
}
