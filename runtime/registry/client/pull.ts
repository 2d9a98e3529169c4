/** Fetches from a registry, and checks the digest, the signature and the publisher's key before keeping anything. */
import { RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import type { Home } from "../../base/home.ts";
import {
  findPulls,
  highestOf,
  notePull,
  type Pull,
  unlistPull,
} from "../../plays/library/pulls.ts";
import { invalidPackage, type Package, readArchive } from "../package/archive.ts";
import {
  type Coordinates,
  isRegistryVersion,
  type PackageCard,
  type PackageKind,
  parseReference,
} from "../protocol.ts";
import { keepPackage } from "./cache.ts";
import { chosenRegistry, registryUrl, usualRegistry } from "./logins.ts";
import { RegistryClient } from "./remote.ts";
import { requireKnownKey } from "../../plays/library/publishers.ts";

export interface Address extends Coordinates {
  registry: string;
}

export interface FetchOptions {
  warn(message: string): void;
  offline?: boolean;
}

/** Reads a URI or `owner/name[@version]`. A short one means the registry that it was pulled from before. */
export function addressOf(
  home: Home,
  target: string,
  { kind, registry }: { kind: PackageKind; registry?: string },
): Address {
  const isUri = /^https?:\/\//i.test(target);
  const parts = (isUri ? registryUrl(target.replace(/[?#].*/s, "")) : target).replaceAll("%40", "@")
    .split("/");
  const coordinates = parts.length >= (isUri ? 5 : 2) && (isUri || parts.length === 2) &&
    parseReference(parts.slice(-2).join("/").replace(/\.(json|tgz)$/, ""));
  if (!coordinates || (coordinates.kind === "adapter" && kind === "play")) {
    const message = `${target} is no address of ${kind === "play" ? "a Play" : "an adapter"}`;
    throw new RoteError("usage", message, {
      hint: "one is https://HOST/owner/name@1.2.0, or owner/name; the version can be left out",
    });
  }
  const base = isUri ? parts.slice(0, -2).join("/") : undefined;
  const known = registry === undefined && kind === "play"
    ? knownRegistry(home, coordinates)
    : undefined;
  return { ...coordinates, kind, registry: base ?? known ?? chosenRegistry(home, registry) };
}

export function knownRegistry(home: Home, { owner, name }: Coordinates): string | undefined {
  const pulls = findPulls(home, { name: `${owner}/${name}` });
  const sources = new Set(pulls.map(({ source }) => source));
  const [only, ...others] = [...sources].filter((source) => source.startsWith("http"));
  return only !== undefined && others.length === 0 ? only : usualRegistry(home);
}

/** A version that is here already needs no registry. */
export async function pullPlay(
  home: Home,
  address: Address,
  { warn, offline }: FetchOptions,
): Promise<Pull> {
  const [source, name] = [address.registry, `${address.owner}/${address.name}`];
  const here = findPulls(home, { name }).filter((pull) => pull.source === source);
  const kept = address.version
    ? here.find(({ version }) => version === address.version)
    : await highestOf(here);
  if (kept && (address.version || offline)) return kept;
  const remote = await RegistryClient.open(home, source);
  const card = await remote.card(address).catch((error) => {
    if (!kept || !(error instanceof RoteError) || error.code !== "registry_failed") throw error;
    warn(`${error.message}; going on with ${kept.version}, the highest version that is here`);
  });
  if (!card) return kept!;
  for (const pull of here.filter(({ version }) => !card.versions.includes(version))) {
    unlistPull(home, pull);
  }
  const { version } = card;
  if (card.yanked) warn(`its publisher has yanked ${name}@${version}`);
  const same = here.find((pull) => pull.version === version);
  if (same?.digest === card.distribution.digest) return same;
  if (same) {
    const reason = `it was ${same.digest}, and a version never changes`;
    throw invalidPackage(remote.uriOf({ ...address, version }), reason);
  }
  const found = await download(home, { remote, address, card });
  const pull = { source, name, version, digest: found.digest, entry: found.manifest.entry! };
  keepPackage(home, found);
  notePull(home, pull);
  return pull;
}

export async function download(
  home: Home,
  { remote, address, card }: { remote: RegistryClient; address: Address; card: PackageCard },
): Promise<Package> {
  const { version } = card;
  if (!isRegistryVersion(version) || version !== (address.version ?? version)) {
    const reason = `the registry answered with the version ${version}`;
    throw invalidPackage(remote.uriOf(address), reason);
  }
  const uri = remote.uriOf({ ...address, version });
  const bytes = await remote.archive({ ...address, version });
  if (`sha256:${await sha256(bytes)}` !== card.distribution.digest) {
    const reason = "its digest is not the one on its card, so it was damaged or altered";
    throw invalidPackage(uri, reason);
  }
  const found = await readArchive(bytes, uri);
  const { kind, name, version: signed, key } = found.manifest;
  if (kind !== address.kind || name.toLowerCase() !== address.name || signed !== version) {
    throw invalidPackage(uri, `it was signed as the ${kind} ${name} ${signed}`);
  }
  requireKnownKey(home, { scope: `${remote.url}/${address.owner}`, key: key!, learns: true });
  return found;
}
