/** Finds the files and folders that a script names in its text. */
import { expandPath, realPathOf } from "./paths.ts";

const COMMENT = /^\s*(#|\/\/).*$/gm;
const HOME = /"?\$(?:HOME\b|\{HOME\})"?(?=\/)/g;
/** Between quotes, where it may hold spaces, or bare. Not the default in `${1:-~/notes}`, nor `host:~/notes`. */
const PATH = /(?<=["'])~?\/[^"'\n]+(?=["'])|(?<=^|[\s=(<>])~?\/[^\s"'`;|&()<>,]+/gm;
const FROM_PATTERN_ON = /\/[^/]*[*?[{$].*/;

/** The part of a path before any pattern or variable: `~/notes` of `~/notes/*.md` and `~/notes/$day`. */
export function fixedPartOf(path: string): string {
  return path.replace(FROM_PATTERN_ON, "");
}

/** The existing paths in code: `wc ~/notes/*.md "$HOME/to do"` names `~/notes` and `~/to do`. */
export function pathsNamedIn(code: string): string[] {
  const plain = code.replace(COMMENT, "")
    .replace(HOME, (home) => /^"[^"]*$/.test(home) ? '"~' : "~");
  const paths = (plain.match(PATH) ?? []).map((path) => fixedPartOf(path).replace(/\/+$/, ""));
  return [...new Set(paths)].filter((path) => /\/.*[^/.]/.test(path) && realNamedPath(path));
}

/** The real path of one that starts with `/` or `~`. */
export function realNamedPath(path: string): string | undefined {
  return realPathOf(expandPath(path, "/"));
}
