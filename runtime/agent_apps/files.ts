/** Changes rote's part of a user's file, and keeps its other bytes, its mode and the links to it. */
import { Buffer } from "node:buffer";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { reasonOf, unlessMissing } from "../base/errors.ts";
import { writeAtomically } from "../base/home.ts";
import { Conflict, type Form, withoutPart, withPart } from "./marks.ts";

export interface ManagedText {
  path: string;
  form: Form;
  /** None to take the part out. */
  text?: string;
}

export interface InstallChange {
  path: string;
  action: "installed" | "updated" | "unchanged" | "removed" | "skipped";
  /** Why it was skipped, or what is left of it. */
  note?: string;
}

/** Gives nothing if there was no part to take out. One file's trouble does not stop the others. */
export function applyPart(part: ManagedText): InstallChange | undefined {
  const { path, text } = part;
  try {
    return text === undefined ? take(part) : put(part, text);
  } catch (error) {
    if (!(error instanceof Conflict || error instanceof Error && "code" in error)) throw error;
    return { path, action: "skipped", note: reasonOf(error) };
  }
}

/** Where a write to the path would land, also through links to what does not exist yet. */
export function writeDestination(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) return path;
  }
  const folder = writeDestination(dirname(path));
  const link = unlessMissing(() => Deno.readLinkSync(path));
  return link ? writeDestination(resolve(folder, link)) : join(folder, basename(path));
}

function put({ path, form }: ManagedText, text: string): InstallChange {
  const old = read(path);
  const fresh = withPart(old, Buffer.from(text).toString("latin1"), form);
  if (fresh === old) return { path, action: "unchanged" };
  write(writeDestination(path), fresh);
  return { path, action: old === undefined ? "installed" : "updated" };
}

function take({ path, form }: ManagedText): InstallChange | undefined {
  const old = read(path);
  const rest = old && withoutPart(old, form);
  if (rest === old) return undefined;
  if (rest !== undefined) {
    write(writeDestination(path), rest);
    return { path, action: "removed", note: "your own text stays" };
  }
  Deno.removeSync(writeDestination(path));
  if (basename(path) === "SKILL.md") removeIfEmpty(dirname(path));
  return { path, action: "removed" };
}

/** Latin-1 gives back every byte, whatever the file's encoding is. */
function read(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "latin1") : undefined;
}

function write(path: string, bytes: string): void {
  const old = unlessMissing(() => Deno.statSync(path));
  if (old && (old.mode! & 0o222) === 0) throw new Conflict("it is read-only");
  // A rename over it would break its hard links, or change its owner.
  if (old && (old.nlink! > 1 || old.uid !== Deno.uid())) {
    return writeFileSync(path, bytes, "latin1");
  }
  Deno.mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, (draft) => {
    writeFileSync(draft, bytes, "latin1");
    if (old) Deno.chmodSync(draft, old.mode!);
  });
}

function removeIfEmpty(folder: string): void {
  const isEmpty = Deno.lstatSync(folder).isDirectory && [...Deno.readDirSync(folder)].length === 0;
  if (isEmpty) Deno.removeSync(folder);
}
