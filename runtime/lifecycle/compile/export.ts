/** Compiles a workspace to a path of the user's choice. The recorded responses never go along. */
import { basename, dirname, resolve } from "node:path";
import { RoteError, unlessMissing } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { canonicalJson, filterValues, type JsonObject, parseJson } from "../../base/json.ts";
import { pinnedBy } from "../../engine/called_operations.ts";
import { replaceFiles } from "../../plays/library/atomic_write.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { SCRIPT_FILE } from "../../plays/library/names.ts";
import { CONTRACTS_FILE, type Play } from "../../plays/format/play.ts";
import { scriptOf } from "../../plays/format/script_export.ts";
import { PlayStore } from "../../plays/library/store.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { recordEvent } from "../release/chronicle.ts";
import { buildPlay, type CompileRequest } from "./compile_play.ts";
import { holdsOtherText } from "./install.ts";
import { RECORD_FILES } from "../labels.ts";
import { noteDiscovery } from "./discovery_cost.ts";

type Files = Record<string, string>;

/** Gives the path that runs it. One that names no file is a folder for a whole package. */
export async function exportWorkspace(
  workspace: Workspace,
  { path: given, ...options }: CompileRequest & { path: string },
) {
  const path = entryFor(given);
  const stem = basename(basename(path) === "main.ts" ? dirname(path) : path).replace(
    SCRIPT_FILE,
    "",
  );
  const built = await buildPlay(workspace, { ...options, name: options.name ?? stem });
  const { files } = built;
  const written = path.endsWith(".sh")
    ? { [path]: scriptOf(withoutRecords(files)) }
    : placed(files, path);
  if (!options.force) refuseToReplace(written, path);
  write(written, path);
  const play = await loadPlay(workspace.home, path);
  if (!play.files.includes(CONTRACTS_FILE)) keepContracts(workspace.home, play, files);
  noteDiscovery(workspace, play.name);
  recordEvent(workspace.home, "flow_exported", play, { workspace: workspace.name });
  return { play, path, report: built.report };
}

/** A single file has no room for them. Pins that the same file was blessed with here stay. */
function keepContracts(home: Home, play: Play, files: Files): void {
  const contracts = parseJson(files[CONTRACTS_FILE] ?? "{}") as JsonObject;
  const store = new PlayStore(home);
  for (const { fingerprint, ...use } of pinnedBy(play)) {
    const contract = canonicalJson(contracts[fingerprint]!);
    store.addPin({ ...use, digest: play.digest }, { fingerprint, contract });
  }
}

function withoutRecords(files: Files): Files {
  return filterValues(files, (_, file) => !RECORD_FILES.includes(file));
}

function entryFor(given: string): string {
  const path = resolve(given);
  if (/\.(ts|sh)$/.test(path)) return path;
  const isFolder = unlessMissing(() => Deno.statSync(path).isDirectory) ??
    (given.endsWith("/") || !basename(path).includes("."));
  if (isFolder) return `${path}/main.ts`;
  throw new RoteError("usage", `cannot export to ${given}: it is no .ts, .sh or folder`, {
    hint: "rote export NAME.ts writes a Play, and rote export NAME.sh a script that holds it",
  });
}

/**
 * The files by where they go, the entry last. Only a main.ts has scripts and a deps.toml, so a Play
 * that needs them under another name is a link to a package beside it.
 */
function placed({ "main.ts": main, ...others }: Files, path: string): Files {
  const isPackage = basename(path) === "main.ts";
  const needsOthers = Object.keys(withoutRecords(others)).length > 0;
  if (!isPackage && !needsOthers) return { [path]: main! };
  const folder = isPackage ? dirname(path) : `${dirname(path)}/.${basename(path, ".ts")}.play`;
  const all = Object.entries({ ...others, "main.ts": main! });
  return Object.fromEntries(all.map(([file, text]) => [`${folder}/${file}`, text]));
}

function refuseToReplace(files: Files, path: string): void {
  const all = { ...files, [path]: Object.values(files).at(-1)! };
  const taken = Object.entries(all).find(([file, text]) => holdsOtherText(file, text));
  if (!taken) return;
  throw new RoteError("already_exists", `${taken[0]} exists already, and is different`, {
    hint: "--force replaces it, edits and all",
  });
}

function write(files: Files, path: string): void {
  const entry = Object.keys(files).at(-1)!;
  for (const [file, text] of Object.entries(files)) {
    const mode = file === entry || text.startsWith("#!") ? 0o755 : 0o644;
    replaceFiles(dirname(file), [{ path: basename(file), text, mode }]);
  }
  if (entry === path) return;
  unlessMissing(() => Deno.removeSync(path));
  Deno.symlinkSync(entry.slice(dirname(path).length + 1), path);
}
