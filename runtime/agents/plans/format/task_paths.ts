/** The paths that a task names, from the working directory. A folder stands for all that is in it. */
import picomatch from "picomatch";
import { clip } from "../../../base/text.ts";

/** Compiling a glob takes time that grows with the square of its length. */
const LONGEST_PATTERN = 1000;

export function patternFault(pattern: string): string | undefined {
  if (pattern.length > LONGEST_PATTERN) {
    return `${clip(pattern, 40)} is longer than ${LONGEST_PATTERN} characters`;
  }
  if (/^[/~]|^[A-Za-z]:[\\/]/.test(pattern) || pattern.split("/").includes("..")) {
    return `${pattern} is outside the working directory`;
  }
  if (pattern.includes("\\")) return `${pattern} has a backslash; write paths with /`;
  if (pattern.startsWith("!")) return `${pattern} is a negation; list what is included`;
  if (pattern.split("/").includes(".git")) return `${pattern} is git's own`;
}

/** With no patterns, all that is within the working directory matches. */
export function matcherOf(patterns: string[] | undefined): (path: string) => boolean {
  const tests = (patterns ?? [""]).map(plain).map((pattern) => {
    // Names such as [id].tsx are paths, though they look like globs.
    const isGlobbed = pattern === ""
      ? () => false
      : picomatch([pattern, `${pattern}/**`], { dot: true });
    return (path: string) => isWithin(path, pattern) || isGlobbed(path);
  });
  return (path) => !path.startsWith("../") && tests.some((test) => test(path));
}

/** Errs towards yes: two globs overlap if the folders that they start in do. */
export function overlap(a: string[] | undefined, b: string[] | undefined): boolean {
  const others = basesOf(b);
  return basesOf(a).some((one) =>
    others.some((other) => isWithin(one, other) || isWithin(other, one))
  );
}

function basesOf(patterns = [""]): string[] {
  return patterns.map((pattern) => picomatch.scan(plain(pattern)).base.toLowerCase());
}

function plain(pattern: string): string {
  return pattern.replace(/^(\.(\/+|$))+/, "").replace(/\/+$/, "");
}

function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}
