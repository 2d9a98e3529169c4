import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";

export const CORPUS = join(ROOT, "../shared/corpus");

/** Where `npm ci --prefix tests/outside` puts the servers, judges and specs by others. */
export const OUTSIDE = join(ROOT, "tests/outside/node_modules");

/** Without these, a process that fails is in doubt if any other test has connected meanwhile. */
export const COUNTED_CONNECTIONS = ["bwrap", "/usr/bin/perl"];

export function isPresent(need) {
  if (need.startsWith("/")) return existsSync(need);
  return Deno.env.get("PATH").split(":").some((folder) => existsSync(join(folder, need)));
}

/** A test that needs programs on PATH or folders. Without them it is ignored, and fails in CI. */
export function testNeeding(needs, name, fn) {
  const missing = needs.filter((need) => !isPresent(need)).join(", ");
  if (missing === "") return Deno.test(name, fn);
  Deno.test(`${name} (needs ${missing})`, { ignore: !Deno.env.get("CI") }, () => {
    throw new Error(`CI must provide ${missing}`);
  });
}
