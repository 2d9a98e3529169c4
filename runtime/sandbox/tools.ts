/** Finds programs, and the folders that they need in order to work. */
import { basename, dirname, join, resolve } from "node:path";
import { orUndefined } from "../base/errors.ts";
import {
  entriesIn,
  expandPath,
  isWithin,
  presentIn,
  realHome,
  realPathOf,
  userHome,
} from "./paths.ts";

const SYSTEM_FOLDERS =
  "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix/store /gnu/store".split(" ");
/** What the system's tools keep in /var. */
const SYSTEM_DATA = "lib/dpkg lib/rpm lib/ca-certificates lib/texmf cache/fontconfig".split(" ");
/** Where version and package managers keep, in the user's home, what their commands start and load. */
const TOOLCHAINS = [
  ...".rustup .nvm .volta .pyenv .rbenv .sdkman .asdf .gem .virtualenvs R".split(" "),
  ...".conda/envs miniconda3 anaconda3 miniforge3 .local/lib .local/pipx".split(" "),
  ..."go/pkg/mod .m2/repository .cache/node/corepack .cache/ms-playwright".split(" "),
  ...".cache/pypoetry/virtualenvs".split(" "),
  ..."pipx uv/python mise fnm pnpm gem virtualenvs".split(" ").map((name) =>
    `.local/share/${name}`
  ),
];
const TOOLCHAIN_VARIABLES =
  "PYENV_ROOT NVM_DIR CONDA_PREFIX VIRTUAL_ENV CARGO_HOME RUSTUP_HOME JAVA_HOME".split(" ");
/** The folder of one program in the user's home, such as ~/.local/share/tool/1.2 or ~/opt/tool. */
const APPLICATION =
  /^\/(\.local\/(share|opt)|\.local(?!\/(share|state|opt)(\/|$))|\.?opt|apps|Applications)\/[^/]+/;
const PROGRAM_FOLDERS = ["bin", "sbin", "shims", "condabin", ".bin"];
const LIBRARY_FOLDERS = ["lib", "lib64", "libexec"];

/** The caches in the user's home without which a tool does not work. */
export const TOOL_CACHES = [".npm", ".cache/uv", ".cache/go-build"];

/** The executable file that a name stands for on `PATH`, or that a path leads to from the folder. */
export function findProgram(name: string, folder: string): string | undefined {
  const candidates = name.includes("/")
    ? [expandPath(name, folder)]
    : searchPath().map((entry) => join(entry, name));
  return candidates.find((path) => {
    const file = orUndefined(() => Deno.statSync(path));
    return file?.isFile && (file.mode! & 0o111) !== 0;
  });
}

/** What every process may read: the system, the program, and the installations behind `PATH`. */
export function toolPaths(program: string, folder: string): string[] {
  const home = realHome();
  // These hold the user's own files, though each may have a bin folder that is on PATH.
  const personal = [join(home, ".local"), folder];
  const isPersonal = (path: string) =>
    personal.some((one) => isWithin(one, realPathOf(path) ?? path));
  const entries = searchPath().filter((entry) => !isWithin(home, realPathOf(entry) ?? entry));
  const linked = entries.filter((entry) => !isSystem(entry)).flatMap(linksIn);
  const programs = [program, ...linked];
  const folders = [...entries, ...programs.map((path) => dirname(realPathOf(path) ?? path))];
  return [
    ...SYSTEM_FOLDERS,
    ...presentIn("/var", SYSTEM_DATA),
    ...presentIn(userHome(), TOOLCHAINS),
    ...TOOLCHAIN_VARIABLES.flatMap((name) => Deno.env.get(name) ?? [])
      .filter((path) => path.startsWith("/") && !isPersonal(path)),
    ...entries,
    ...programs,
    ...folders.filter((one) => isWithin(one, home) && APPLICATION.test(one.slice(home.length))),
    ...programs.flatMap(ownFolderOf).filter((one) => !isPersonal(one)),
    ...[...new Set(folders)].flatMap((one) => installationOf(one, isPersonal)),
  ];
}

/** The absolute entries of `PATH`. With a relative one, the folder would choose the program. */
function searchPath(): string[] {
  const entries = (Deno.env.get("PATH") ?? "").split(":").filter((entry) => entry.startsWith("/"));
  return [...new Set(entries.map((entry) => resolve(entry)))];
}

/** Whether the path is itself a system folder, as the home of a system account may be. */
export function isSystemFolder(path: string): boolean {
  return SYSTEM_FOLDERS.includes(path) || /^\/usr\/s?bin$/.test(path);
}

function isSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));
}

function linksIn(folder: string): string[] {
  return entriesIn(folder)
    .filter((entry) => entry.isSymlink)
    .map((entry) => join(folder, entry.name))
    .filter((path) => orUndefined(() => Deno.statSync(path).isFile));
}

/**
 * The program's folder if it is named after the program, as in `~/src/greet-1.2/greet.py`. Such a
 * program usually loads files from there.
 */
function ownFolderOf(program: string): string[] {
  const file = realPathOf(program) ?? program;
  const stem = (path: string) =>
    basename(path).toLowerCase().replace(/(\.[a-z]+|[-_]?v?[\d.]+)$/, "");
  const folder = dirname(file);
  return stem(folder) !== "" && [program, file].map(stem).includes(stem(folder)) ? [folder] : [];
}

function installationOf(folder: string, isPersonal: (path: string) => boolean): string[] {
  const packages = /^.*?\/node_modules(?=\/)/.exec(folder);
  if (packages) return [packages[0]];
  if (!PROGRAM_FOLDERS.includes(basename(folder))) return [];
  const prefix = dirname(folder);
  return isPersonal(prefix) ? LIBRARY_FOLDERS.map((name) => join(prefix, name)) : [prefix];
}
