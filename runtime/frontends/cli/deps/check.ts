import {
  checkDependencies,
  describeDependency,
  isUnmet,
} from "../../../actions/process/dependencies.ts";
import { readDependencyManifest } from "../../../actions/process/manifest.ts";
import { reasonOf, RoteError, unlessMissing } from "../../../base/errors.ts";
import { absolutePath, type Home, parentFolder } from "../../../base/home.ts";
import { MANIFEST_FILE } from "../../../plays/library/load.ts";
import { locatePlay } from "../../../plays/library/names.ts";
import { command } from "../command.ts";
import { readText } from "../input.ts";

export default command({
  takes: "[PLAY]",
  summary: "Check the deps.toml of a Play, a folder or a path against this machine",
  examples: ["rote deps check", "rote deps check changed-files"],
  async run([target = "."], _flags, { home }) {
    const path = await manifestPath(home, target);
    const text = await readText(path);
    let manifest;
    try {
      manifest = readDependencyManifest(text);
    } catch (error) {
      throw new RoteError("invalid_play", `cannot load ${path}: ${reasonOf(error)}`);
    }
    const dependencies = await checkDependencies(home, manifest, { folder: parentFolder(path) });
    const rows = dependencies.map((one) => {
      const status = one.status.replace("_", " ") + (one.required ? "" : " (optional)");
      return [one.id, status, one.version ?? "", one.requirement ?? "", one.path ?? ""];
    });
    const unmet = dependencies.filter(isUnmet).map(describeDependency);
    const message = [`${path} is not met`, ...unmet].join("\n  ");
    return {
      data: { path, dependencies },
      rows,
      ifEmpty: `${path} asks for nothing`,
      error: unmet.length > 0 ? new RoteError("check_failed", message) : undefined,
    };
  },
});

async function manifestPath(home: Home, target: string): Promise<string> {
  const path = absolutePath(target).replace(/\/\.?$/, "");
  if (/\.toml$/i.test(target)) return path;
  const isFolder = unlessMissing(() => Deno.statSync(target))?.isDirectory;
  return `${isFolder ? path : parentFolder(await locatePlay(home, target))}/${MANIFEST_FILE}`;
}
