/**
 * Explains a failure that the sandbox caused. The kernel does not report what it refused, so this
 * goes by the program's error messages.
 */
import { dirname } from "node:path";
import type { Grant } from "./grant.ts";
import { fixedPartOf, pathsNamedIn, realNamedPath } from "./named_paths.ts";
import { isWithin } from "./paths.ts";
import { isVisible, type MountPlan } from "./mounts.ts";

const WRITE = /read-only file system|EROFS/i;
const NETWORK =
  /network is unreachable|connection refused|(could not|couldn't|failed to|unable to|error) (connect|resolve)|name resolution|name or service not known|no such host|ENETUNREACH|ECONNREFUSED|ENOTFOUND|EAI_AGAIN/i;
const VARIABLE = /\bnot set\b|unbound variable|environment variable|KeyError: '[A-Z_\d]+'/i;
const CLOSED = /permission denied|EACCES/i;
const MISSING =
  /no such file|directory nonexistent|ENOENT|not a git repository|can't cd|: not found/i;
const MAKING = /cannot (create|touch|remove|move)/i;
const PRIVATE_PATH = /\/(tmp|run)\//;

/** A path in a message: between quotes, where it may hold spaces, or bare. */
const PATH = /['"‘](~?\/[^'"’\n]+)['"’]|(?<![\w/.~-])(~?\/[^\s'"’`:,;()]+)/g;
const MAX_PATHS = 50;

const EXPLANATIONS: Record<keyof Grant, string> = {
  write: "it can write only to the paths in permissions.write",
  net: "it has no network without permissions.net: true",
  env: "it sees a variable only if permissions.env names it",
  read: "it may need a path in permissions.read or permissions.write",
};

/** The part of its grant that a confined process seems to have failed for want of. */
export function deniedRight(stderr: string, grant: Grant): keyof Grant | undefined {
  if (WRITE.test(stderr)) return "write";
  if (!grant.net && NETWORK.test(stderr)) return "net";
  if (VARIABLE.test(stderr)) return "env";
  const mayBeHidden = !grant.read.includes("/") || PRIVATE_PATH.test(stderr);
  if (!CLOSED.test(stderr) && !(mayBeHidden && MISSING.test(stderr))) return undefined;
  return MAKING.test(stderr) ? "write" : "read";
}

/** A path that a failed process names or was given, and that exists but is not in its view. */
export function hiddenPathIn(stderr: string, args: string[], view: MountPlan): string | undefined {
  return hiddenAmong([...pathsIn(stderr), ...args.filter((word) => word.startsWith("/"))], view)[0];
}

/**
 * A hidden path that a process says it could not open, whatever its exit status.
 *
 * `cat ~/notes/* | wc -l` prints 0 and exits with 0, so only cat's complaint shows that the answer
 * is wrong. A store that `grep -r word ~` only comes across is left out on purpose, and is no miss.
 */
export function missedPathIn(stderr: string, args: string[], view: MountPlan): string | undefined {
  const complaints = stderr.split("\n")
    .filter((line) => (CLOSED.test(line) || MISSING.test(line)) && !MAKING.test(line));
  const isNamed = (path: string) => args.flatMap(pathsNamedIn).map(realNamedPath).includes(path);
  return hiddenAmong(pathsIn(complaints.join("\n")), view)
    .find((path) => !isVisible(view.mounts, dirname(path)) || isNamed(path));
}

/** The paths in a message, the last first. */
function pathsIn(message: string): string[] {
  return [...message.matchAll(PATH)].map(([, quoted, bare]) => quoted ?? bare!)
    .map((path) => fixedPartOf(path.replace(/\.$/, "")) || path).reverse();
}

/** The real paths of those that exist and are not in the view. */
export function hiddenAmong(paths: string[], view: MountPlan): string[] {
  const own = ["/dev", "/proc"];
  return [...new Set(paths)].slice(0, MAX_PATHS)
    .flatMap((path) => realNamedPath(path) ?? [])
    .filter((path) =>
      !isVisible(view.mounts, path) && !own.some((folder) => isWithin(path, folder)) &&
      // A parent folder of a mount is visible, though not all of its entries are.
      (view.mounts.get(path) === "hidden" ||
        ![...view.mounts.keys()].some((one) => isWithin(one, path)))
    );
}

/** Names the key of `permissions` that would allow it. */
export function explainDenial(stderr: string, grant: Grant, hidden?: string): string | undefined {
  const right = deniedRight(stderr, grant);
  if (hidden && (right ?? "read") === "read") {
    return `${hidden} is hidden unless permissions.read names it`;
  }
  return right && EXPLANATIONS[right];
}
