/** The kernel does not say that the sandbox refused something, so this goes by what a program printed. */
import type { Grant } from "./grant.ts";

const WRITE = /read-only file system|EROFS/i;
const NETWORK =
  /network is unreachable|connection refused|(could not|couldn't|failed to|unable to|error) (connect|resolve)|name resolution|name or service not known|no such host|ENETUNREACH|ECONNREFUSED|ENOTFOUND|EAI_AGAIN/i;
const VARIABLE = /\bnot set\b|unbound variable|environment variable|KeyError: '[A-Z_\d]+'/i;
const CLOSED = /permission denied|EACCES/i;
const MISSING =
  /no such file|directory nonexistent|ENOENT|not a git repository|can't cd|: not found/i;
const MAKING = /cannot (create|touch|remove|move)/i;
const PRIVATE_PATH = /\/(tmp|run)\//;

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

/** Names the key of `permissions` that would allow it. */
export function explainDenial(stderr: string, grant: Grant): string | undefined {
  const right = deniedRight(stderr, grant);
  return right && EXPLANATIONS[right];
}
