/** What the commands that make a package share. */
import { byteSize, table } from "../../../base/format.ts";
import { stringifyJson } from "../../../base/json.ts";
import { clip, oneLine } from "../../../base/text.ts";
import type { Packed } from "../../../registry/package/pack.ts";

export const PACK_FLAGS = {
  "not-a-key": {
    value: "FILE",
    repeats: true,
    help: "Pack this file even though it seems to hold a secret key",
  },
} as const;

export function packageData({ manifest, digest, bytes, defaults, enclosed }: Packed) {
  const { name, version, key, adapters, files } = manifest;
  const contents = { size: bytes.length, files: Object.keys(files), adapters, defaults, enclosed };
  return { name, version, digest, key, ...contents };
}

/** Lists what the package discloses besides the steps: adapters, defaults and enclosed files. */
export function packageText({ manifest, digest, bytes, defaults, enclosed }: Packed): string {
  const rows = [
    ["digest", `${digest} (${byteSize(bytes.length)})`],
    ["signed", manifest.key!],
    ...Object.entries(manifest.adapters).map(([name, { base_url, spec, command, headers }]) => {
      const source = command?.argv.join(" ") ?? `at ${base_url ?? "no address"}, from ${spec}`;
      return ["adapter", `${name} ${source}${headers ? ` with ${stringifyJson(headers)}` : ""}`];
    }),
    ...defaults.map(({ play, name, value }) => [
      "default",
      `${name} = ${clip(stringifyJson(value), 400)}${play === manifest.name ? "" : `, in ${play}`}`,
    ]),
    ...enclosed.map((path) => [path.startsWith("specs/") ? "spec" : "responses", path]),
  ];
  return table(rows.map((row) => row.map(oneLine)), "  ");
}
