/** Checks what a package says about itself. */
import * as z from "zod";
import { isAddress } from "../../adapters/recipe.ts";
import { refuseNewerFormat } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { assertShape } from "../../base/schema.ts";
import { MANIFEST } from "../../plays/library/manifest_schema.ts";
import { PACKAGE_FORMAT, type PackageManifest } from "../../plays/library/packaged.ts";
import { KEY_PATTERN } from "./signing.ts";

const SIGNED = MANIFEST.extend({ key: z.string().regex(new RegExp(KEY_PATTERN)) });

/** Throws a plain error if it is no manifest. */
export function readManifest(text: string): PackageManifest {
  const manifest: unknown = JSON.parse(text);
  if (isObject(manifest)) refuseNewerFormat("the package", manifest.format, PACKAGE_FORMAT);
  assertShape(SIGNED, manifest, "its manifest");
  const { kind, name, entry, calls, adapters, files } = manifest;
  const named = [
    ...kind === "play" ? [entry ?? "a Play"] : [],
    ...Object.values(calls).flatMap((steps) => Object.values(steps)),
    ...Object.values(adapters).flatMap(({ spec }) => spec === null || isAddress(spec) ? [] : spec),
  ];
  const missing = named.find((path) => !Object.hasOwn(files, path));
  if (missing !== undefined) throw new Error(`it lacks ${missing}`);
  if (kind === "adapter" && !Object.hasOwn(adapters, name)) throw new Error("it lacks its adapter");
  return manifest;
}
