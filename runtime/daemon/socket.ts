/**
 * Where a home's daemons listen. Each version of rote has its own, so none has to end another's
 * work. Only the home's owner can reach them.
 */
import { unlessMissing } from "../base/errors.ts";
import { type Home, parentFolder } from "../base/home.ts";
import { byteLength } from "../base/text.ts";
import { VERSION } from "../base/version.ts";

const DAEMONS = "rote/daemon";

/** A socket's address holds 104 bytes on macOS and 108 on Linux, and `listen` adds up to 8. */
const LONGEST_PATH = 95;
const PREFIX = "rote-daemon-";

/** Holds the socket, the locks and the log of that version's daemon. */
export function daemonFolder(version = VERSION): string {
  return `${DAEMONS}/${version}`;
}

/** Those of all versions. Up to 0.3.0 there was one daemon, in the folder that now holds them. */
export function daemonFolders(home: Home): string[] {
  return [DAEMONS, ...home.list(DAEMONS).filter((name) => /^\d/.test(name)).map(daemonFolder)];
}

/** The path of the daemon's socket, if there is one. The daemon may have died since. */
export function findSocket(home: Home, within = daemonFolder()): string | undefined {
  const path = home.path(`${within}/socket`);
  const found = unlessMissing(() => Deno.lstatSync(path));
  // A link to the home may be longer than the real path, which is what the daemon was given.
  if (!found?.isSymlink) return found && (shortPath(path) ?? Deno.realPathSync(path));
  const target = unlessMissing(() => Deno.readLinkSync(path));
  // Once /tmp has been emptied, anybody can make a folder of the name that the link still holds.
  const folder = target && unlessMissing(() => Deno.lstatSync(parentFolder(target)));
  return folder && folder.isDirectory && folder.uid === Deno.uid() ? target : undefined;
}

/** Listens in the home or, if its path is too long, in a private folder that the home links to. */
export function listen(home: Home, within: string): Deno.Listener {
  removeSocket(home, within);
  const inHome = home.prepare(`${within}/socket`);
  Deno.chmodSync(home.path(within), 0o700);
  const path = shortPath(inHome) ??
    `${Deno.makeTempDirSync({ dir: "/tmp", prefix: PREFIX })}/socket`;
  if (path !== inHome) Deno.chmodSync(parentFolder(path), 0o700);
  // Closing a listener removes the path that it was bound to, which by then may be another daemon's.
  const draft = `${path}.${Deno.pid}`;
  unlessMissing(() => Deno.removeSync(draft));
  const listener = Deno.listen({ transport: "unix", path: draft });
  Deno.chmodSync(draft, 0o600);
  Deno.renameSync(draft, path);
  if (path !== inHome) Deno.symlinkSync(path, inHome);
  return listener;
}

export function removeSocket(home: Home, within: string): void {
  removeOutside(findSocket(home, within));
  unlessMissing(() => Deno.removeSync(home.path(`${within}/socket`)));
}

/** Removes a socket that lies outside its home, and the folder that was made for it. */
export function removeOutside(address: string | undefined): void {
  if (!address?.startsWith(`/tmp/${PREFIX}`) || address.includes(`/${DAEMONS}/`)) return;
  unlessMissing(() => Deno.removeSync(address));
  unlessMissing(() => Deno.removeSync(parentFolder(address)));
}

function shortPath(path: string): string | undefined {
  return byteLength(path) <= LONGEST_PATH ? path : undefined;
}
