import { openLockFile } from "../base/store/file_lock.ts";
import { delay } from "../base/time/delay.ts";
import { RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";

const POLL_MS = 25;

/**
 * Takes the lock of one credential until the result is disposed of. The system holds it, so it also
 * ends with a process that is killed. The file stays: removing it would let two holders in.
 */
export async function lockCredential(home: Home, name: string, seconds: number) {
  const file = openLockFile(home, `rote/locks/${name.toLowerCase()}.lock`);
  const deadline = Date.now() + seconds * 1000;
  while (!file.tryLockSync(true)) {
    if (Date.now() > deadline) {
      file.close();
      const message = `another rote has been renewing the credential ${name} for over ${seconds} s`;
      const hint = "try again; if that process is suspended, resume or end it";
      throw new RoteError("call_failed", message, { hint });
    }
    await delay(POLL_MS);
  }
  return file;
}
