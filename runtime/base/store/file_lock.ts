/** Shows that a process is at work. The system holds the lock, so it ends with one that is killed. */
import { unlessMissing } from "../errors.ts";
import type { Home } from "../home.ts";

/** Gives nothing if another process holds it. */
export function tryLock(home: Home, relative: string): Disposable | undefined {
  const path = home.prepare(relative);
  const file = Deno.openSync(path, { create: true, write: true, mode: 0o600 });
  if (!file.tryLockSync(true)) return void file.close();
  return {
    [Symbol.dispose]() {
      unlessMissing(() => Deno.removeSync(path));
      file.close();
    },
  };
}

export function isLocked(home: Home, relative: string): boolean {
  using file = unlessMissing(() => Deno.openSync(home.path(relative)));
  return file !== undefined && !file.tryLockSync(false);
}
