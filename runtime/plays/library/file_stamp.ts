import { unlessMissing } from "../../base/errors.ts";

/** A cheap stand-in for a hash: text that changes when the file, or a folder's listing, does. */
export function stampOf(path: string, info = statOf(path)): string {
  // Deno gives ctime in whole seconds, and mtime can be set back: neither is enough alone.
  const times = `${info?.ctime?.getTime()} ${info?.mtime?.getTime()}`;
  return `${info?.ino} ${info?.size} ${info?.nlink} ${times}`;
}

export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return unlessMissing(() => Deno.statSync(path));
  } catch (error) {
    if (error instanceof Deno.errors.NotADirectory) return undefined;
    throw error;
  }
}
