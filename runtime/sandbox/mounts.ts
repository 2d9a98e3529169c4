/** Works out the file system that a grant leaves to a process. */
import { basename, dirname, join } from "node:path";
import { RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { credentialStores, workFoldersOfApps } from "./credential_stores.ts";
import type { GitGuard } from "./git/guard.ts";
import { CERTIFICATE_VARIABLES, type Grant } from "./grant.ts";
import {
  entriesIn,
  expandPath,
  isWithin,
  linksTo,
  realHome,
  realPathOf,
  resolvingPathsOnce,
  userHome,
} from "./paths.ts";
import { historyFolder } from "./git/repositories.ts";
import { toolSettings, withoutCredentials } from "./tool_settings.ts";
import { isSystemFolder, TOOL_CACHES, toolPaths } from "./tools.ts";

/** A private folder is an empty one of the process's own. A hidden path cannot be opened. */
export type Access = "hidden" | "private" | "write" | "read";

export interface MountPlan {
  /** By real path, each after those that it lies under. */
  mounts: Map<string, Access>;
  /** For a settings file that holds credentials, the cleaned copy that is mounted in its place. */
  copies: Map<string, string>;
  /** Symbolic links to create, by path: those that lead to a mount but lie in no mounted folder. */
  links: Map<string, string>;
  warnings: string[];
}

/** What rote adds to the grant of a run or a recording. All paths but `spellings` are real. */
export interface ExtraMounts {
  /** These are shown even within rote's home. */
  read: string[];
  write: string[];
  hidden: string[];
  /** The folder that stands for `/tmp`, so that the processes of one run share it. */
  tmp?: string;
  /** The granted paths that the runner named in person. Only they can open a credential store. */
  named: string[];
  /** How the granted paths were written, so that the links in them lead somewhere. */
  spellings: string[];
  /** Those of `named` that may be changed. */
  namedWritable?: string[];
  git?: GitGuard;
}

export interface MountRequest {
  grant: Grant;
  /** The program to run. It is mounted with its installation, wherever that is. */
  program: string;
  folder: string;
  /** Set if the grant includes the user's home only because the caller happens to be there. */
  guardsHome?: boolean;
  provisions?: ExtraMounts;
}

type Mount = [path: string, access: Access];

/** Looking through all of `PATH` takes as long as a short process, so the processes of a run share that. */
const plans = new WeakMap<ExtraMounts, Map<string, MountPlan>>();

export function planMounts(home: Home, request: MountRequest): MountPlan {
  const { provisions, ...rest } = request;
  const plan = () => resolvingPathsOnce(() => freshPlan(home, request));
  if (!provisions) return plan();
  return plans.getOrInsert(provisions, new Map()).getOrInsertComputed(JSON.stringify(rest), plan);
}

function freshPlan(home: Home, request: MountRequest): MountPlan {
  const { grant, program, folder, provisions } = request;
  const closed = new ClosedPaths(home);
  const granted = grantedMounts(request, closed);
  const settings = toolSettings();
  const needed = [
    ...toolPaths(program, folder),
    ...settings.named,
    ...granted.mounts.flatMap(([path]) => historyFolder(path) ?? []),
    ...grant.net ? networkFiles() : [],
  ];
  const open = (paths: string[]) => realPaths(paths).filter((path) => !closed.reasonFor(path));
  const user = realHome();
  const layers = layer([
    ...closed.mounts(),
    ...homeMounts(granted.mounts, request),
    ...granted.mounts,
    ...open(needed).filter((path) => path !== user).map(as("read")),
  ]);
  const copies = new Map<string, string>();
  const shown = new Map(layers);
  for (const path of open(settings.files).filter((path) => !isVisible(shown, path))) {
    const source = withoutCredentials(home, path);
    if (source !== undefined) layers.set(path, "read");
    if (source !== undefined && source !== path) copies.set(path, source);
  }
  const guarded = realPaths(provisions?.git?.readOnly ?? [])
    .filter((path) => accessAt(shown, path) === "write");
  for (const path of guarded) layers.set(path, "read");
  const hidden = [...shown.keys()].filter((path) => shown.get(path) === "hidden");
  pinParents(layers, [...guarded, ...hidden]);
  for (const access of ["write", "read", "hidden"] as const) {
    for (const path of provisions?.[access] ?? []) layers.set(path, access);
  }
  // The working directory must exist, so it is mounted as hidden if nothing shows it: a write there
  // then fails and is not silently lost. The user's home is too, so that a listing of the few
  // entries that are shown cannot pass for the whole.
  for (const path of [folder, ...realPaths([user]).filter((path) => path !== "/")]) {
    const isSeen = isVisible(new Map(outermostFirst([...layers])), path) || layers.has(path);
    if (!isSeen) layers.set(path, "hidden");
  }
  if (layers.get(user) === "hidden") {
    for (const cache of TOOL_CACHES.map((name) => `${user}/${name}`)) {
      const isFree = ![...layers.keys()].some((path) =>
        path !== user && isWithin(path, user) && isWithin(cache, path)
      );
      if (isFree && linksTo(cache).length === 0) layers.set(cache, "private");
    }
  }
  const mounts = new Map(outermostFirst([...layers]));
  const named = [...grant.read, ...grant.write].map((path) => expandPath(path, folder));
  const spelled = new Set([...needed, ...settings.files, ...named, ...provisions?.spellings ?? []]);
  const links = [...spelled].flatMap((path) => linksTo(path))
    .filter(([place]) => !isVisible(mounts, place));
  return { mounts, copies, links: new Map(links), warnings: granted.warnings };
}

/**
 * What to hide of the user's home. To be called from / or /home opens none of it, and to be called
 * from the home itself, as cron does, opens none of its dot files.
 */
function homeMounts(granted: Mount[], { guardsHome }: MountRequest): Mount[] {
  const home = realPathOf(userHome());
  if (home === undefined || home === "/" || isSystemFolder(home)) return [];
  const around = granted.map(([path]) => path).filter((path) => isWithin(home, path));
  if (around.length > 0 && !guardsHome) return [];
  if (!around.includes(home)) return [[home, "hidden"]];
  return entriesIn(home).filter(({ name, isSymlink }) => name.startsWith(".") && !isSymlink)
    .map(({ name }) => [`${home}/${name}`, "hidden"]);
}

/** The paths that a grant of the folders around them does not open. */
export class ClosedPaths {
  readonly #rote: string[];
  readonly #credentials = credentialStores();
  readonly #realCredentials = realPaths(this.#credentials);
  readonly #workFolders = workFoldersOfApps().map((path) =>
    join(realPathOf(dirname(path))!, basename(path))
  );
  readonly #private = [
    "/tmp",
    ...realPaths(["/dev", "/proc", "/run", "/tmp", Deno.env.get("XDG_RUNTIME_DIR") ?? ""]),
  ];

  constructor(home: Home) {
    this.#rote = realPaths([home.root, expandPath("~/.rote", "/")]);
  }

  mounts(): Mount[] {
    const hidden = [...this.#rote, ...this.#realCredentials];
    return [...hidden.map(as("hidden")), ...this.#private.map(as("private"))];
  }

  /**
   * Why a real path cannot be granted, if it cannot. `written` is how the grant spells the path,
   * and `opener` says in the message what could open it.
   */
  reasonFor(real: string, written = "", opener = "a grant"): string | undefined {
    if (this.#rote.some((folder) => isWithin(real, folder))) return "rote's home is hidden";
    if (this.#private.includes(real)) {
      return `${real} is private, though a folder in it can be granted`;
    }
    const credential = this.#realCredentials.find((store) =>
      isWithin(real, store) &&
      !this.#workFolders.some((folder) => isWithin(real, folder) && isWithin(folder, store))
    );
    if (credential === undefined || this.#names(written, credential)) return undefined;
    return `${credential} holds credentials, and is hidden unless ${opener} names it`;
  }

  /**
   * Whether the grant spells out a path in the store. Reaching it through a link or a relative path
   * does not count, since that may be by chance.
   */
  #names(written: string, credential: string): boolean {
    const spellings = this.#credentials.filter((path) => realPathOf(path) === credential);
    return /^[~/]/.test(written) &&
      [credential, ...spellings].some((folder) => isWithin(expandPath(written, "/"), folder));
  }
}

function grantedMounts({ grant, folder, provisions }: MountRequest, closed: ClosedPaths) {
  const mounts: Mount[] = [];
  const warnings: string[] = [];
  for (const access of ["write", "read"] as const) {
    for (const written of grant[access]) {
      const path = expandPath(written, folder);
      const real = realPathOf(path);
      const isNamed = provisions?.named.includes(written) ?? true;
      const reason = real === undefined
        ? "it does not exist"
        : closed.reasonFor(real, isNamed ? written : "", provisions && `--allow-${access}`);
      if (reason === undefined) mounts.push([real!, access]);
      else if (access === "write") throw unwritable(path, reason);
      else if (real !== undefined) warnings.push(`the process cannot read ${path}: ${reason}`);
    }
  }
  return { mounts, warnings };
}

function unwritable(path: string, reason: string): RoteError {
  return new RoteError("usage", `cannot grant permissions.write on ${path}: ${reason}`, {
    hint: "grant a file or folder that exists; a relative one starts at the current directory",
  });
}

/** /etc/resolv.conf is often a link into /run, which is private. */
function networkFiles(): string[] {
  return ["/etc/resolv.conf", ...CERTIFICATE_VARIABLES.map((name) => Deno.env.get(name) ?? "")]
    .filter((path) => path.startsWith("/"));
}

/** Drops redundant mounts, such as a readable folder inside a writable one. */
function layer(wanted: Mount[]): Map<string, Access> {
  const mounts = new Map<string, Access>();
  for (const [path, access] of outermostFirst(wanted)) {
    const isIdle = access === "read"
      ? isVisible(mounts, path)
      : access === "hidden" && !isVisible(mounts, path);
    if (!isIdle) mounts.set(path, access);
  }
  return mounts;
}

/**
 * Makes each writable parent of these paths a mount point, which cannot be renamed. Otherwise,
 * moving ~/.config would uncover what is hidden in it.
 */
function pinParents(mounts: Map<string, Access>, paths: string[]): void {
  const before = new Map(outermostFirst([...mounts]));
  const isMovable = (path: string) => path !== "/" && accessAt(before, path) === "write";
  for (const pinned of paths) {
    for (let path = dirname(pinned); isMovable(path); path = dirname(path)) {
      mounts.set(path, "write");
    }
  }
}

function outermostFirst(mounts: Mount[]): Mount[] {
  return mounts.toSorted(([a], [b]) => a.length - b.length);
}

/** Whether the process sees the machine's own file at this path. */
export function isVisible(mounts: Map<string, Access>, path: string): boolean {
  const access = accessAt(mounts, path);
  return access === "read" || access === "write";
}

export function accessAt(mounts: Map<string, Access>, path: string): Access | undefined {
  return [...mounts].findLast(([folder]) => isWithin(path, folder))?.[1];
}

function realPaths(paths: string[]): string[] {
  return paths.filter((path) => path.startsWith("/")).flatMap((path) => realPathOf(path) ?? []);
}

function as(access: Access): (path: string) => Mount {
  return (path) => [path, access];
}
