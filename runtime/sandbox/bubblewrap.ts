/** Finds bubblewrap, and turns a mount plan into its command-line options. */
import { orUndefined, reasonOf } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { realPathOf } from "./paths.ts";
import { findProgram } from "./tools.ts";
import type { Access, MountPlan } from "./mounts.ts";

/** Without --cap-drop, root keeps its capabilities. */
const ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];
const TRIAL = "--ro-bind / / --dev /dev --proc /proc --perms 0111 --tmpfs /tmp /bin/sh -c :";

const trials = new Map<string, Promise<string | undefined>>();

/** Finds bubblewrap and tries it, since some containers have it and forbid namespaces. */
export async function findBubblewrap(): Promise<{ path: string } | { lacking: string }> {
  if (Deno.build.os !== "linux") return { lacking: "rote has no sandbox for this system" };
  const path = findProgram("bwrap", "/");
  if (path === undefined) return { lacking: "bubblewrap (bwrap) is not installed" };
  const fault = await trials.getOrInsertComputed(path, faultOf);
  return fault === undefined ? { path } : { lacking: `bubblewrap cannot run here (${fault})` };
}

async function faultOf(path: string): Promise<string | undefined> {
  try {
    const args = [...ISOLATION, ...TRIAL.split(" ")];
    const { success, stderr } = await new Deno.Command(path, { args, clearEnv: true }).output();
    return success ? undefined : oneLine(new TextDecoder().decode(stderr));
  } catch (error) {
    return reasonOf(error);
  }
}

/** The one process that a running bubblewrap, or what runs bubblewrap, has started. */
export function confinedChildOf(pid: number): number | undefined {
  const read = () => Number.parseInt(Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`));
  return orUndefined(read) || undefined;
}

export function bubblewrapOptions(
  { mounts: planned, copies, links }: MountPlan,
  { net, folder, tmp }: { net: boolean; folder: string; tmp?: string },
): string[] {
  // A file that has gone since, such as a lock in the user's home, needs no hiding.
  const mounts = new Map(
    [...planned].filter(([path, access]) => access !== "hidden" || realPathOf(path)),
  );
  // Hidden folders are tmpfs mounts. They are made read-only, or a write would succeed and be lost.
  const sealed = [...mounts.keys()].filter((path) => mounts.get(path) === "hidden");
  if (!mounts.has("/")) sealed.push("/");
  return [
    ...ISOLATION,
    ...net ? ["--share-net"] : [],
    ...[...mounts].flatMap(([path, access]) =>
      path === "/tmp" && tmp ? ["--bind", tmp, path] : mountOptions(path, access, copies.get(path))
    ),
    ...[...links].flatMap(([place, target]) => ["--symlink", target, place]),
    // If the working directory is /tmp itself, listing the private one must fail, not look empty.
    ...mounts.get(folder) === "private" && folder !== "/proc" ? ["--chmod", "0311", folder] : [],
    ...sealed.flatMap((path) => ["--remount-ro", path]),
    ...["--chdir", folder, "--"],
  ];
}

function mountOptions(path: string, access: Access, source = path): string[] {
  switch (access) {
    case "read":
      return ["--ro-bind", source, path];
    case "write":
      return ["--bind", path, path];
    case "private":
      return [path === "/dev" ? "--dev" : path === "/proc" ? "--proc" : "--tmpfs", path];
    case "hidden":
      // A folder that cannot be listed is not mistaken for an empty one.
      return Deno.statSync(path).isDirectory
        ? ["--perms", "0111", "--tmpfs", path]
        : ["--ro-bind", "/dev/null", path];
  }
}
