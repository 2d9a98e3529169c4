/** What a process may read when no `permissions` say so: where it was called from, and what it was given. */
import { orUndefined } from "../base/errors.ts";
import { realPathOf } from "./paths.ts";
import { repositoryAround } from "./git/repositories.ts";

/** A folder, by default the caller's, and the repository that it lies in. */
export function folderAndRepository(folder = orUndefined(() => Deno.cwd())): string[] {
  const real = folder && realPathOf(folder);
  return real ? [real, repositoryAround(real) ?? []].flat() : [];
}

/**
 * The texts among values that may be paths. A value may list several, as in `/a,/b`. The `/` of
 * "either / or" and the `~` of "about ~ 5" are only words.
 */
export function possiblePaths(values: unknown[]): string[] {
  return values.flat().filter((one) => typeof one === "string").flatMap((text) => [
    text,
    ...text.split(/[,:=\s]+/).filter((piece) => /[^~/.]/.test(piece)),
  ]);
}
