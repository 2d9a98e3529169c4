/** Folders that a confined process has filled, any part of which may be closed or gone. */
import { orUndefined } from "../base/errors.ts";
import { entriesIn } from "./paths.ts";

export function removeTree(path: string): void {
  orUndefined(() => Deno.removeSync(path, { recursive: true }));
}

/** The bytes in a file or folder. Links are not followed. */
export function sizeOf(path: string): number {
  return orUndefined(() => {
    const { isDirectory, size } = Deno.lstatSync(path);
    if (!isDirectory) return size;
    return entriesIn(path).reduce((sum, { name }) => sum + sizeOf(`${path}/${name}`), 0);
  }) ?? 0;
}
