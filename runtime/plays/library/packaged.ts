/**
 * A pulled Play. It is recognised by its path in the package store, so it counts as pulled however
 * it is named.
 */
import type * as z from "zod";
import { RoteError, unlessMissing } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { own } from "../../base/json.ts";
import type { MANIFEST } from "./manifest_schema.ts";

export const PACKAGES = "rote/packages";
export const PACKAGE_FORMAT = 1;
export const PACKAGE_MANIFEST = "manifest.json";
/** Beside the files of a signed package, so that a worker can be given it with its signature. */
export const PACKAGE_ARCHIVE = "archive.tgz";

export type PackageManifest = z.input<typeof MANIFEST>;

export interface Packaged {
  /** The folder that it was unpacked in. */
  root: string;
  digest: string;
  manifest: PackageManifest;
}

/** `hashes` are those of the Play's files, by their paths from its folder. */
export function packageAround(home: Home, entry: string, hashes: [string, string][]) {
  const store = unlessMissing(() => Deno.realPathSync(home.path(PACKAGES)));
  if (!store || !entry.startsWith(`${store}/`)) return undefined;
  const [hex, ...parts] = entry.slice(store.length + 1).split("/");
  const [root, path] = [`${store}/${hex}`, parts.join("/")];
  const text = Deno.readTextFileSync(`${root}/${PACKAGE_MANIFEST}`);
  const manifest: PackageManifest = JSON.parse(text);
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const changed = hashes.find(([file, hash]) => own(manifest.files, folder + file) !== hash)?.[0];
  if (changed === undefined) return { root, digest: `sha256:${hex}`, manifest };
  const message = `${root}/${folder}${changed} was changed after it was pulled`;
  const hint = `delete ${root} and pull it again; to edit a Play, copy its folder first`;
  throw new RoteError("invalid_package", message, { hint });
}
