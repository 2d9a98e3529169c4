/** Notes the files that a recorded process starts from, since they may be gone when it is compiled. */
import { dirname, join, resolve } from "node:path";
import { orUndefined } from "../../base/errors.ts";
import { decodeUtf8 } from "../../base/streams.ts";
import { pathsNamedIn, realNamedPath } from "../../sandbox/named_paths.ts";
import { isWithin, realHome, realPathOf } from "../../sandbox/paths.ts";
import { findProgram } from "../../sandbox/tools.ts";
import type { ClosedPaths } from "../../sandbox/mounts.ts";
import type { ProcessRecord } from "../../workspace/trace.ts";
import type { Invocation } from "./execute.ts";
import { inlineCodeAt, programOf, scriptAt } from "../../sandbox/scripts.ts";

const LARGEST_SCRIPT = 2 ** 20;
const PYTHON_IMPORT = /^\s*(?:from|import)\s+(\w+)/gm;
const RELATIVE_IMPORT = /["'](\.\/[\w./-]+\.\w+)["']/g;
const OWN_FOLDER = /\$\{?(0|BASH_SOURCE)\b/;
const SHELL_FILE = /[)}"\w]\/([\w.-]+\.(?:ba)?sh)\b/g;

export function inputFiles(
  { argv, stdin }: Invocation,
  folder: string,
  closed: ClosedPaths,
): Pick<ProcessRecord, "script" | "files" | "paths"> {
  const read = (path: string) => {
    const real = realPathOf(path);
    if (real === undefined || (!isWithin(real, folder) && closed.reasonFor(real))) return undefined;
    const { isFile, size } = Deno.statSync(real);
    if (!isFile || size > LARGEST_SCRIPT) return undefined;
    return orUndefined(() => decodeUtf8(Deno.readFileSync(real)));
  };
  const at = scriptAt(argv);
  const path = at === undefined ? "" : resolve(folder, argv[at]!);
  const isInstalled = at === 0 &&
    realPathOf(findProgram(programOf(argv), folder) ?? "") === realPathOf(path);
  const texts = at === undefined || isInstalled ? {} : withImports(path, read);
  const stdinFile = stdin && "file" in stdin ? stdin.file : "";
  const words = [...argv.slice(1).filter((_, place) => place + 1 !== at), stdinFile];
  const files = words.filter((word) =>
    orUndefined(() => Deno.statSync(resolve(folder, word)).isFile)
  );
  const paths = words.map((word) => word.replace(/^-[\w-]*=/, "")).filter((word) =>
    word.startsWith("/") && realPathOf(word)
  );
  const code = [argv[inlineCodeAt(argv) ?? -1] ?? "", ...Object.values(texts)].join("\n");
  paths.push(...pathsNamedIn(code).filter((path) => wasReadable(realNamedPath(path)!, closed)));
  return { paths, script: Object.keys(texts).length > 0 ? { at: at!, texts } : undefined, files };
}

/** Whether a Play may be granted a path that code only names: no more than the recording could read. */
function wasReadable(real: string, closed: ClosedPaths): boolean {
  return !/^\/(tmp|run)\//.test(real) && !isWithin(realHome(), real) && !closed.reasonFor(real);
}

/** A script by its name, and then the files beside it that it imports. */
function withImports(path: string, read: (path: string) => string | undefined) {
  const texts: Record<string, string> = {};
  const names = new Set([path.split("/").at(-1)!]);
  for (const name of names) {
    const text = name.startsWith("..") ? undefined : read(join(dirname(path), name));
    if (text === undefined) continue;
    texts[name] = text;
    for (const [, module] of name.endsWith(".py") ? text.matchAll(PYTHON_IMPORT) : []) {
      names.add(`${module}.py`);
    }
    for (const [, file] of OWN_FOLDER.test(text) ? text.matchAll(SHELL_FILE) : []) names.add(file!);
    for (const [, file] of /\.[cm]?[jt]s$/.test(name) ? text.matchAll(RELATIVE_IMPORT) : []) {
      if (/\.[cm]?[jt]s$/.test(file!)) names.add(join(dirname(name), file!));
    }
  }
  return texts;
}
