/** A package as bytes: a gzipped tar of a signed manifest and the files that it lists. */
import { packTar, unpackTar } from "modern-tar";
import { reasonOf, RoteError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { compareText, own, sortKeys } from "../../base/json.ts";
import { readLimited } from "../../base/streams.ts";
import { clip, oneLine } from "../../base/text.ts";
import {
  PACKAGE_FORMAT,
  PACKAGE_MANIFEST,
  type PackageManifest,
} from "../../plays/library/packaged.ts";
import { readManifest } from "./manifest.ts";
import { isSigned, type Signer } from "./signing.ts";

export const MEDIA_TYPE = "application/vnd.rote.package.v1+gzip";
export const PACKED_MIB = 16;
export const UNPACKED_MIB = 64;
const MAX_FILES = 5000;
const SIGNATURE = "signature";
/** No part is empty, a dot or two, or longer than a file system allows, and none hides anything. */
const PATH = /^(play|plays|specs)(\/(?!\.\.?(\/|$))[^\p{C}\\/]{1,200}){1,32}$/u;

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Contents {
  manifest: PackageManifest;
  files: Map<string, Bytes>;
}

/** A package whose signature and hashes have been checked. */
export interface Package extends Contents {
  /** The SHA-256 of the archive. */
  digest: string;
  bytes: Bytes;
}

export type Draft = Omit<PackageManifest, "format" | "key" | "files">;

export async function contentsOf(draft: Draft, files: Map<string, Bytes>): Promise<Contents> {
  checkPaths([...files.keys()]);
  const hashes = await Promise.all(
    [...files].map(async ([path, bytes]) => [path, await sha256(bytes)]),
  );
  const listed = { format: PACKAGE_FORMAT, key: null, files: Object.fromEntries(hashes) };
  return { manifest: { ...draft, ...listed, executable: draft.executable.toSorted() }, files };
}

/** The same contents and key give the same bytes. The result is read back, so that it passes the same checks as a download. */
export async function writeArchive(
  { manifest, files }: Contents,
  signer: Signer,
): Promise<Package> {
  const text = `${JSON.stringify(sortKeys({ ...manifest, key: signer.key }), null, 2)}\n`;
  const encoder = new TextEncoder();
  const all: [string, Bytes][] = [
    [PACKAGE_MANIFEST, encoder.encode(text)],
    [SIGNATURE, encoder.encode(await signer.sign(text))],
    ...[...files].sort(([a], [b]) => compareText(a, b)),
  ];
  const tar = await packTar(all.map(([name, body]) => {
    const mode = manifest.executable.includes(name) ? 0o755 : 0o644;
    return { header: { name, size: body.length, mode, mtime: new Date(0), type: "file" }, body };
  }));
  const packed = new Blob([tar]).stream().pipeThrough(new CompressionStream("gzip"));
  return readArchive(await new Response(packed).bytes(), manifest.name);
}

/** Checks all of it in memory, so that nothing of a bad one reaches the disk. */
export async function readArchive(bytes: Bytes, label: string): Promise<Package> {
  try {
    if (bytes.length > PACKED_MIB * 2 ** 20) {
      throw new Error(`it is over the limit of ${PACKED_MIB} MiB`);
    }
    const files = await unpack(bytes);
    const [text, signature] = [PACKAGE_MANIFEST, SIGNATURE].map((name) => {
      const found = files.get(name);
      if (!files.delete(name)) throw new Error(`it has no ${name}`);
      return new TextDecoder().decode(found);
    });
    checkPaths([...files.keys()]);
    const manifest = readManifest(text!);
    if (!await isSigned(text!, { key: manifest.key!, signature: signature! })) {
      throw new Error("its signature does not hold, so it was altered");
    }
    for (const path of new Set([...files.keys(), ...Object.keys(manifest.files)])) {
      if (files.has(path) && await sha256(files.get(path)!) === own(manifest.files, path)) continue;
      throw new Error(`${path} is not as it was signed, so it was altered`);
    }
    return { manifest, files, bytes, digest: `sha256:${await sha256(bytes)}` };
  } catch (error) {
    throw error instanceof RoteError ? error : invalidPackage(label, reasonOf(error));
  }
}

export function invalidPackage(label: string, reason: string): RoteError {
  const message = `refusing the package ${label}: ${clip(oneLine(reason), 400)}`;
  return new RoteError("invalid_package", message);
}

async function unpack(bytes: Bytes): Promise<Map<string, Bytes>> {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const tar = await readLimited(stream, UNPACKED_MIB).catch((error) => {
    const what = error instanceof TypeError ? "it is damaged" : "unpacked";
    throw new Error(`${what}: ${reasonOf(error)}`);
  });
  const files = new Map<string, Bytes>();
  let count = 0;
  function filter(): boolean {
    if (++count <= MAX_FILES) return true;
    throw new Error(`it has over ${MAX_FILES} files`);
  }
  for (const { header: { name, type }, data } of await unpackTar(tar, { strict: true, filter })) {
    if (type !== "file") throw new Error(`${name} is a ${type}, and a package holds only files`);
    if (files.has(name)) throw new Error(`${name} is in it twice`);
    files.set(name, data ?? new Uint8Array());
  }
  return files;
}

/** Also refuses two paths that a file system could take for one, such as `a.ts` and `A.ts`. */
function checkPaths(paths: string[]): void {
  const stray = paths.find((path) => !PATH.test(path));
  if (stray !== undefined) {
    throw new Error(`the path ${stray} leaves its folder, or is no plain path`);
  }
  const folded = paths.map((path) => path.normalize().toLowerCase());
  const taken = new Set(
    folded.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
  for (const [at, path] of folded.entries()) {
    if (taken.has(path)) throw new Error(`the path ${paths[at]} clashes with another`);
    taken.add(path);
  }
}
