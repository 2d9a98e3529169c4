/**
 * A number that only rises, kept as the length of a file. Raising it is one write that cannot
 * lower it, so processes need no lock, a kill leaves no half of it, and no changed bit alters it.
 */
import { unlessMissing } from "../errors.ts";

export function readHighWater(path: string): number {
  return unlessMissing(() => Deno.statSync(path).size) ?? 0;
}

/** Never throws: the change is stored already, and a full disk here must not fail it. */
export function raiseHighWater(path: string, number: number): void {
  try {
    using file = Deno.openSync(path, { create: true, write: true, mode: 0o600 });
    file.seekSync(number - 1, Deno.SeekMode.Start);
    file.writeSync(new Uint8Array(1));
  } catch {
    // The next rise makes up for this one.
  }
}
