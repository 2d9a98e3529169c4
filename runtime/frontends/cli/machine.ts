/** What this machine has, and what it can enforce. */
import { unlessMissing } from "../../base/errors.ts";
import { type Home, pathOf } from "../../base/home.ts";
import { installed } from "../../base/installation.ts";
import { VERSION } from "../../base/version.ts";
import { command, type Outcome } from "./command.ts";
import { table } from "../../base/format.ts";
import { gcCommand } from "./gc.ts";
import { repairCommand } from "./repair.ts";

const SDK_FOLDERS = ["sdk/ts", "sdk/python/rote"];

export const commands = [
  command({
    name: "doctor",
    summary: "Try the sandboxes, and show what this machine can enforce",
    examples: ["rote doctor"],
    async run(_words, _flags, { home }) {
      const checks = await (await import("../../engine/sandbox_doctor.ts")).examine(home);
      const rows = checks.map(({ name, ok, detail }) => [ok ? "yes" : "NO", name, detail]);
      return { data: { checks }, text: table(rows) };
    },
  }),
  gcCommand,
  repairCommand,
  command({
    name: "deno install",
    summary: "Do nothing: Deno ships with rote",
    examples: ["rote deno install"],
    run: denoStatus,
  }),
  command({
    name: "deno status",
    summary: "Show the Deno that ships with rote",
    examples: ["rote deno status"],
    run: denoStatus,
  }),
  command({
    name: "sdk install",
    summary: "Copy the SDKs to lib/sdk in the home, for editors and type checkers",
    examples: ["rote sdk install"],
    run(_words, _flags, { home }) {
      for (const [path, text] of sdkFiles()) home.writeFile(path, text, 0o644);
      return sdkStatus(home);
    },
  }),
  command({
    name: "sdk status",
    summary: "Show the SDKs, and whether their copy in the home is current",
    examples: ["rote sdk status"],
    run: (_words, _flags, { home }) => sdkStatus(home),
  }),
];

function denoStatus(): Outcome {
  const [version, path] = [Deno.version.deno, Deno.execPath()];
  const text = `Deno ${version} ships with rote, so there is nothing to install\n${path}`;
  return { data: { installed: true, version, path }, text };
}

/** By the path of its copy in the home. */
function sdkFiles(): [path: string, text: string][] {
  return SDK_FOLDERS.flatMap((folder) =>
    [...Deno.readDirSync(pathOf(installed(folder)))].filter(({ isFile }) => isFile)
      .map(({ name }) => `${folder}/${name}`)
      .map((path): [string, string] => [`lib/${path}`, Deno.readTextFileSync(installed(path))])
  );
}

function sdkStatus(home: Home): Outcome {
  const isCurrent = sdkFiles()
    .every(([path, text]) => unlessMissing(() => Deno.readTextFileSync(home.path(path))) === text);
  const copy = isCurrent ? "current" : home.has("lib/sdk") ? "outdated" : "missing";
  const path = home.path("lib/sdk");
  return {
    data: { installed: true, version: VERSION, path, copy },
    text: `the TypeScript and Python SDKs ${VERSION} ship with rote, and flows always get those\n` +
      `the copy for editors at ${path} is ${copy}`,
    hints: isCurrent ? [] : ["rote sdk install"],
  };
}
