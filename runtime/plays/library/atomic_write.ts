/** Writes several files of a Play so that a full disk changes none, and a crash leaves no half of one. */
import { unlessMissing } from "../../base/errors.ts";

export interface NewFile<Text = string> {
  /** Within the Play's folder. */
  path: string;
  text: Text;
  /** By default, that of the file that it replaces. */
  mode?: number;
}

/** `beforehand` runs once all is on the disk. The files then take their places in the order given. A text can come in pieces. */
export function replaceFiles(
  folder: string,
  files: NewFile<string | Iterable<string>>[],
  beforehand = () => {},
): void {
  // Not beside their files: whatever is left under resources/ would become part of the Play.
  const staged = files.map(({ path, ...file }) => (
    { ...file, path: `${folder}/${path}`, draft: `${folder}/.${crypto.randomUUID()}.tmp` }
  ));
  try {
    for (const { path, draft, text, mode } of staged) {
      Deno.mkdirSync(path.slice(0, path.lastIndexOf("/")) || "/", { recursive: true });
      const present = unlessMissing(() => Deno.statSync(path).mode);
      using file = Deno.openSync(draft, { createNew: true, write: true, mode: 0o600 });
      for (const piece of typeof text === "string" ? [text] : text) writeInPieces(file, piece);
      Deno.chmodSync(draft, (mode ?? present ?? 0o644) & 0o777);
    }
    beforehand();
    for (const { path, draft } of staged) Deno.renameSync(draft, path);
  } catch (error) {
    for (const { draft } of staged) unlessMissing(() => Deno.removeSync(draft));
    throw error;
  }
}

let pieceBuffer: Uint8Array | undefined;

/** A text can be large, and is not held in memory a second time. */
export function writeInPieces(file: Deno.FsFile, text: string): void {
  const buffer = pieceBuffer ??= new Uint8Array(2 ** 16);
  for (let at = 0; at < text.length;) {
    // The buffer is full before this slice ends, so no character is cut in two.
    const { read, written } = new TextEncoder().encodeInto(
      text.slice(at, at + buffer.length + 1),
      buffer,
    );
    for (let done = 0; done < written;) done += file.writeSync(buffer.subarray(done, written));
    at += read;
  }
}
