/** Keeps a local MCP server out of rote's home. In all else it has the user's own rights. */
import { dirname, join, resolve } from "node:path";
import type { Home } from "../base/home.ts";
import { findBubblewrap } from "./bubblewrap.ts";
import { expandPath, isWithin, realPathOf } from "./paths.ts";

/** What root needs for ordinary work. With more, it could take the mounts away again. */
const ROOT_CAPABILITIES = "CHOWN DAC_OVERRIDE FOWNER KILL SETUID SETGID NET_BIND_SERVICE NET_RAW";
/** The folders of the home in which users keep files of their own. */
const USERS_FOLDER = /^\/(flows|rote\/workspaces)\/[^/]+/;

const NEEDS_PRIVILEGE =
  /^bwrap: |snap-confine|no new privileges|new[ug]idmap|must be owned by uid 0/im;

interface ServerLaunch {
  argv: string[];
  cwd: string;
  /** The server's `PATH`. */
  path?: string;
  /** The daemon's socket. It lies outside the home if the home's path is too long. */
  socket?: string;
}

/** The words that go before the server's command, or none where this machine has no sandbox. */
export async function serverSandbox(
  home: Home,
  { argv, cwd, path, socket }: ServerLaunch,
): Promise<string[]> {
  const bubblewrap = await findBubblewrap();
  if ("lacking" in bubblewrap) return [];
  // A missing program gives a clearer error without the sandbox.
  const [program = ""] = argv;
  const places = program.includes("/")
    ? [program]
    : path?.split(":").map((entry) => join(entry, program));
  if (!realPathOf(cwd) || places?.every((one) => !realPathOf(resolve(cwd, one)))) return [];
  const real = (paths: string[]) => [...new Set(paths.flatMap((path) => realPathOf(path) ?? []))];
  const homes = real([home.root, expandPath("~/.rote", "/")]);
  const isApart = (path: string) => !homes.some((root) => isWithin(path, root));
  const others = real(
    [expandPath("~/.local/state/rote", "/"), socket ? dirname(socket) : []].flat(),
  );
  // A server may have been written in a workspace or in a Play's folder, and be started from there.
  const own = real([cwd, ...argv.map((word) => expandPath(word, cwd))]).flatMap((path) =>
    homes.filter((root) => isWithin(path, root)).flatMap((root) => {
      const folder = USERS_FOLDER.exec(path.slice(root.length))?.[0];
      return folder ? root + folder : [];
    })
  );
  const hidden = [...homes, ...others.filter(isApart)];
  const stores = real(own.map((folder) => `${folder}/.rote`));
  const hide = (path: string) => ["--perms", "0111", "--tmpfs", path];
  const capabilities = Deno.uid() === 0 ? ROOT_CAPABILITIES.split(" ") : [];
  return [
    bubblewrap.path,
    ...["--dev-bind", "/", "/", "--cap-drop", "ALL"],
    ...capabilities.flatMap((name) => ["--cap-add", `CAP_${name}`]),
    ...hidden.flatMap(hide),
    ...[...new Set(own)].flatMap((folder) => ["--bind", folder, folder]),
    ...stores.flatMap(hide),
    ...[...hidden, ...stores].flatMap((path) => ["--remount-ro", path]),
    ...["--chdir", cwd, "--"],
  ];
}

/** Whether a failed server's output suggests that it would have worked outside the sandbox. */
export function blamesSandbox(output: string, home: string): boolean {
  return NEEDS_PRIVILEGE.test(output) || output.includes(`${home}/`);
}
