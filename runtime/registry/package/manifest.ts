/** Checks what a package says about itself. */
import { isAddress } from "../../adapters/recipe.ts";
import { RoteError } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { PACKAGE_FORMAT, type PackageManifest } from "../../plays/library/packaged.ts";
import {
  checked,
  mapOf,
  ONE_LINE,
  orNull,
  RECIPES,
  recordOf,
  TEXT,
  TEXTS,
} from "../../plays/format/recipes.ts";
import { KEY_PATTERN } from "./signing.ts";

const MANIFEST = recordOf({
  format: { const: PACKAGE_FORMAT },
  kind: { enum: ["play", "adapter"] },
  name: ONE_LINE,
  version: orNull(ONE_LINE),
  key: { type: "string", pattern: KEY_PATTERN },
  entry: orNull(TEXT),
  calls: mapOf(mapOf(TEXT)),
  adapters: RECIPES,
  files: mapOf({ type: "string", pattern: "^[0-9a-f]{64}$" }),
  executable: TEXTS,
});

/** Throws a plain error if it is no manifest. */
export function readManifest(text: string): PackageManifest {
  const value: unknown = JSON.parse(text);
  if (isObject(value) && Number(value.format) > PACKAGE_FORMAT) {
    throw new RoteError("newer_format", "the package is from a newer rote", {
      hint: "upgrade rote",
    });
  }
  const manifest = checked<PackageManifest>(MANIFEST, value, "its manifest");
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
