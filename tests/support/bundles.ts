/** For tests that run a copy of rote, which makes bundles of its own. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";

/** esbuild is written in Go, and is faster if it seldom collects garbage. */
export const QUICK_BUNDLING = { GOGC: "800", GOMAXPROCS: "1" };

/** The copy has only the commands that match, since to bundle them all takes two seconds. */
export function copyRote(folder, commands, alsoCopied = []) {
  const sources = ["bin", "cli.ts", "package.json", "packages/temporal/src", "runtime", "sdk"];
  for (const name of [...sources, ...alsoCopied]) {
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  }
  Deno.symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  const table = join(folder, "runtime/frontends/cli/table.ts");
  const kept = Deno.readTextFileSync(table)
    .replace(/^ *"(.+)": \(\) => import\(.*\n/gm, (line, name) => commands.test(name) ? line : "");
  Deno.writeTextFileSync(table, kept);
}
