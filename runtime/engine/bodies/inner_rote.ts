/** Gives a confined process a rote of its own, with an empty home. */
import { type Home, pathOf } from "../../base/home.ts";
import { installed } from "../../base/installation.ts";
import { io } from "../../base/io.ts";
import { shellQuote } from "../../base/text.ts";

const FLAGS = "run -A --no-config --no-lock --node-modules-dir=manual".split(" ");

/** Gives the variables that put it on PATH, and the paths that the sandbox must let it read. */
export function innerRote(home: Home): { env: Record<string, string>; read: string[] } {
  const bundle = /\/(\.cache\/\w+)\/cli\.js$/.exec(io.mainModule)?.[1];
  const entry = pathOf(installed(bundle === undefined ? "cli.ts" : `${bundle}/cli.js`));
  const command = [Deno.execPath(), ...FLAGS, entry].map(shellQuote).join(" ");
  const variables = `DENO_DIR=${shellQuote(home.path("deno"))} DENO_NO_UPDATE_CHECK=1`;
  home.writeFile("bin/rote", `#!/bin/sh\n${variables} exec ${command} "$@"\n`, 0o700);
  const modules = Deno.execPath().replace(/\/@deno\/.*/, "");
  const sources = ["cli.ts", "package.json", "packages", "runtime", "sdk"];
  const program = [...sources, bundle ?? [], "node_modules", "../node_modules"];
  return {
    env: { PATH: `${home.path("bin")}:${Deno.env.get("PATH") ?? ""}`, ROTE_HOME: home.root },
    read: [modules, ...program.flat().map((path) => pathOf(installed(path)))],
  };
}
