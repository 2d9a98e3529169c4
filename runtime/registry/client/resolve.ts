/** Brings a Play that is elsewhere to this machine. That installs no adapter, and runs nothing. */
import { reasonOf } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { readLimited } from "../../base/streams.ts";
import { notePull, type Pull, pulledEntryPath } from "../../plays/library/pulls.ts";
import { invalidPackage, type Package, PACKED_MIB, readArchive } from "../package/archive.ts";
import { parseReference } from "../protocol.ts";
import { keepPackage } from "./cache.ts";
import { addressOf, type FetchOptions, knownRegistry, pullPlay } from "./pull.ts";
import { requireKnownKey } from "../../plays/library/publishers.ts";

const GZIP = "1f8b";

/** Gives the path of its entry, or nothing if the target is no URI, git address or package file. `file` is the target's local path. */
export async function fetchPlay(
  home: Home,
  target: string,
  { file, ...fetching }: FetchOptions & { file?: string },
): Promise<string | undefined> {
  const pull =
    await (file === undefined ? fromRemote(home, target, fetching) : fromFile(home, file));
  return pull && home.path(pulledEntryPath(pull));
}

async function fromRemote(
  home: Home,
  target: string,
  fetching: FetchOptions,
): Promise<Pull | undefined> {
  if (target.startsWith("git+")) {
    return (await import("./git.ts")).pullFromGit(home, target, fetching);
  }
  const short = parseReference(target);
  const isAddress = /^https?:\/\//i.test(target) ||
    (short && knownRegistry(home, short) !== undefined);
  if (!isAddress) return undefined;
  const address = addressOf(home, target, { kind: "play" });
  return await pullPlay(home, address, fetching).catch((error) => {
    if (short && error.code === "not_found") {
      error.message = `there is no Play at ./${target}, and ${error.message}`;
    }
    throw error;
  });
}

async function fromFile(home: Home, path: string): Promise<Pull | undefined> {
  if (!isPackageFile(path)) return undefined;
  const found = await readPackageFile(path);
  const { digest, manifest: { kind, name, key, entry } } = found;
  if (kind !== "play") throw invalidPackage(path, "it holds an adapter, and no Play");
  requireKnownKey(home, { scope: `file:${name}`, key: key!, learns: false });
  keepPackage(home, found);
  const pull = { source: "file", name: path, version: digest, digest, entry: entry! };
  notePull(home, pull);
  return pull;
}

export async function readPackageFile(path: string): Promise<Package> {
  const bytes = await readLimited((await Deno.open(path)).readable, PACKED_MIB)
    .catch((error) => Promise.reject(invalidPackage(path, reasonOf(error))));
  return readArchive(bytes, path);
}

/** A file with no known ending may also be a script Play. */
function isPackageFile(path: string): boolean {
  using file = Deno.openSync(path);
  const start = new Uint8Array(2);
  file.readSync(start);
  return /\.(tgz|gz)$/i.test(path) || start.toHex() === GZIP;
}
