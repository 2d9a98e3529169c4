/** Shows that a process is at work. The system holds the lock, so it ends with one that is killed. */
import { unlessMissing } from "../errors.ts";
import type { Home } from "../home.ts";

export function openLockFile(home: Home, relative: string): Deno.FsFile {
  return Deno.openSync(home.prepare(relative), { create: true, write: true, mode: 0o600 });
}

/** Gives nothing if another process holds it. */
export function tryLock(home: Home, relative: string): Disposable | undefined {
  const file = openLockFile(home, relative);
  if (!file.tryLockSync(true)) return void file.close();
  return {
    [Symbol.dispose]() {
      unlessMissing(() => Deno.removeSync(home.path(relative)));
      file.close();
    },
  };
}

export function isLocked(home: Home, relative: string): boolean {
  using file = unlessMissing(() => Deno.openSync(home.path(relative)));
  return file !== undefined && !file.tryLockSync(false);
}
