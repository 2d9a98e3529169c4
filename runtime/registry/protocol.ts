/** What a registry and its clients agree on. docs/registry.md has the routes. */
import semver from "semver";
import * as z from "zod";

export const PROTOCOL = "rote.registry.v1";
/** Plays and adapters have the same routes. No name has a dot, so this suffix keeps them apart. */
export const ADAPTER_SUFFIX = ".adapter";

export type PackageKind = "play" | "adapter";

/** `owner/name[@version]`, in lower case but for the version. */
export interface Coordinates {
  kind: PackageKind;
  owner: string;
  name: string;
  version?: string;
}

const RELEASE = z.object({
  /** `owner/name@version`, as it stands in a URI. */
  reference: z.string(),
  name: z.string(),
  version: z.string(),
  owner: z.string(),
  visibility: z.string(),
  description: z.string(),
});

/** An entry of `index.json`: the highest version that is not yanked. */
export const LISTING = RELEASE.extend({ kind: z.string(), tags: z.array(z.string()) });

/** The fields of a card that a client relies on. */
export const CARD = RELEASE.extend({
  yanked: z.boolean(),
  /** Those that are not yanked, the highest first. */
  versions: z.array(z.string()),
  publisher: z.object({ key: z.string() }),
  distribution: z.object({ digest: z.string(), size: z.int() }),
});

export type Visibility = "public" | "private";
export type Listing = z.input<typeof LISTING> & { kind: PackageKind };
export type PackageCard = z.input<typeof CARD>;

export function isRegistryName(name: string): boolean {
  return /^[a-z0-9][a-z0-9_-]{0,63}$/.test(name);
}

/** A version with no build part, that cannot be taken for the name of a file. */
export function isRegistryVersion(version: string): boolean {
  return semver.valid(version) === version && version.length <= 64 &&
    !/\.(json|tgz)$/.test(version);
}

export function referenceOf({ kind, owner, name, version }: Coordinates): string {
  const suffix = kind === "adapter" ? ADAPTER_SUFFIX : "";
  return `${owner}/${name}${suffix}${version ? `@${version}` : ""}`;
}

export function parseReference(text: string): Coordinates | undefined {
  const [, path = "", version] = /^([^@]*)(?:@(.*))?$/s.exec(text) ?? [];
  const [owner = "", last = "", ...more] = path.toLowerCase().split("/");
  const kind = last.endsWith(ADAPTER_SUFFIX) ? "adapter" : "play";
  const name = kind === "adapter" ? last.slice(0, -ADAPTER_SUFFIX.length) : last;
  const isSound = more.length === 0 && isRegistryName(owner) && isRegistryName(name) &&
    (version === undefined || isRegistryVersion(version));
  return isSound ? { kind, owner, name, version } : undefined;
}

/** A release comes before any prerelease. */
export function highestFirst(versions: string[]): string[] {
  const isFinal = (version: string) => Number(semver.prerelease(version) === null);
  return versions.toSorted((a, b) => isFinal(b) - isFinal(a) || semver.rcompare(a, b));
}
