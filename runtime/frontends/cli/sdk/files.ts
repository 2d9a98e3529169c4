import { unlessMissing } from "../../../base/errors.ts";
import { type Home, pathOf } from "../../../base/home.ts";
import { installed } from "../../../base/installation.ts";
import { VERSION } from "../../../base/version.ts";
import type { Outcome } from "../command.ts";

const SDK_FOLDERS = ["sdk/ts", "sdk/python/rote"];

/** By the path of its copy in the home. */
export function sdkFiles(): [path: string, text: string][] {
  return SDK_FOLDERS.flatMap((folder) =>
    [...Deno.readDirSync(pathOf(installed(folder)))].filter(({ isFile }) => isFile)
      .map(({ name }) => `${folder}/${name}`)
      .map((path): [string, string] => [`lib/${path}`, Deno.readTextFileSync(installed(path))])
  );
}

export function sdkStatus(home: Home): Outcome {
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
