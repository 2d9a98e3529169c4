/** For tests that run a copy of rote, where each bundle takes two seconds to make. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";

/** esbuild is written in Go, and is faster if it seldom collects garbage. */
export const QUICK_BUNDLING = { GOGC: "800", GOMAXPROCS: "1" };

/** Keeps the times by which bin/rote tells that a bundle is fresh, and leaves out cached help. */
export function copyFromRoot(folder, names) {
  const filter = (path) => !path.endsWith(".js.json");
  for (const name of names) {
    cpSync(join(ROOT, name), join(folder, name), {
      recursive: true,
      preserveTimestamps: true,
      filter,
    });
  }
}
