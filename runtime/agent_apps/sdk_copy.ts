/** The copy of the SDKs in the home, which editors and type checkers read. */
import { unlessMissing } from "../base/errors.ts";
import { type Home, pathOf } from "../base/home.ts";
import { installed } from "../base/installation.ts";

const SDK_FOLDERS = ["sdk/ts", "sdk/python/rote"];

export function copySdks(home: Home): void {
  for (const [path, text] of sdkFiles()) home.writeFile(path, text, 0o644);
}

export function stateOfSdkCopy(home: Home): "current" | "outdated" | "missing" {
  const isCurrent = sdkFiles()
    .every(([path, text]) => unlessMissing(() => Deno.readTextFileSync(home.path(path))) === text);
  return isCurrent ? "current" : home.has("lib/sdk") ? "outdated" : "missing";
}

/** Each file of the SDKs, with the path of its copy in the home. */
function sdkFiles(): [path: string, text: string][] {
  return SDK_FOLDERS.flatMap((folder) =>
    [...Deno.readDirSync(pathOf(installed(folder)))].filter(({ isFile }) => isFile)
      .map(({ name }) => `${folder}/${name}`)
      .map((path): [string, string] => [`lib/${path}`, Deno.readTextFileSync(installed(path))])
  );
}
