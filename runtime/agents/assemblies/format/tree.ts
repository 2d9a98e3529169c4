/** Takes a folder into memory once, so that what is checked, hashed and run is the same bytes. */
import { Buffer } from "node:buffer";
import { reasonOf } from "../../../base/errors.ts";
import { sha256 } from "../../../base/hash.ts";
import { entriesIn } from "../../../sandbox/paths.ts";
import type { AssemblyFile } from "./assembly.ts";
import { type FaultCollector, invalidAssembly } from "./faults.ts";

const MAX_ENTRIES = 5000;
const MAX_MIB = 64;
const MAX_DEPTH = 32;

export interface File extends AssemblyFile {
  kind: "file";
  name: string;
  path: string;
}

export interface Folder {
  kind: "folder";
  name: string;
  path: string;
  /** In the order of their names, without README.md. */
  children: Child[];
  /** An entry of it was refused and left out, so a missing file is not a second fault. */
  partial: boolean;
}

export type Child = File | Folder;

export function compareBytes(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

/** Without dot-entries. What is no folder, or may not be read, holds nothing. */
export function namesIn(folder: string): string[] {
  return entriesIn(folder).map(({ name }) => name).filter((name) => !name.startsWith("."))
    .sort(compareBytes);
}

export function folderIn({ children }: Pick<Folder, "children">, name: string): Folder | undefined {
  return children.find((child): child is Folder => child.kind === "folder" && child.name === name);
}

export class AssemblySnapshot {
  readonly files = new Map<string, AssemblyFile>();
  #entries = 0;
  #bytes = 0;

  constructor(private readonly root: string, private readonly report: FaultCollector) {}

  /** The names in a folder, without dot-entries. */
  list(path: string): string[] {
    const names: string[] = [];
    for (const { name } of Deno.readDirSync(`${this.root}/${path}`)) {
      if (name.startsWith(".")) continue;
      if (++this.#entries > MAX_ENTRIES) throw overLimit(path, `${MAX_ENTRIES} files and folders`);
      names.push(name);
    }
    return names.sort(compareBytes);
  }

  /** Gives nothing for what it refuses. */
  take(path: string): Child | undefined {
    const segments = path.split("/");
    const name = segments.at(-1)!;
    if (segments.length > MAX_DEPTH) throw overLimit(path, `${MAX_DEPTH} levels of folders`);
    if (/\p{Cc}/u.test(name)) {
      return this.report.add("entry-unknown", path, "its name holds a control character");
    }
    try {
      const info = Deno.lstatSync(`${this.root}/${path}`);
      if (info.isDirectory) return this.#folder(name, path);
      if (info.isFile) return this.#file(name, path, info);
      return info.isSymlink
        ? this.report.add("symlink", path, "it is a symbolic link; put a copy in its place")
        : this.report.add("entry-unknown", path, "it is neither a file nor a folder");
    } catch (error) {
      const [, reason] = /^(.*) \(os error/.exec(reasonOf(error)) ?? [];
      if (reason === undefined) throw error;
      return this.report.add("entry-unknown", path, `it cannot be read: ${reason}`);
    }
  }

  /** Its name and kind only, for what is refused unread. */
  takeUnread(name: string): Child | undefined {
    const place = { name, path: name };
    const { isDirectory, isSymlink } = Deno.lstatSync(`${this.root}/${name}`);
    if (isSymlink) return this.take(name);
    return isDirectory
      ? { ...place, kind: "folder", children: [], partial: true }
      : { ...place, kind: "file", bytes: new Uint8Array(), executable: false };
  }

  async digest(): Promise<string> {
    const lines = [...this.files].sort(([a], [b]) => compareBytes(a, b))
      .map(async ([path, { bytes, executable }]) =>
        `${path}:${await sha256(bytes)}${executable ? ":x" : ""}\n`
      );
    return sha256((await Promise.all(lines)).join(""));
  }

  #folder(name: string, path: string): Folder {
    const taken = this.list(path).map((child) => this.take(`${path}/${child}`));
    const children = taken.filter((child) => child !== undefined)
      .filter((child) => child.name !== "README.md");
    return { kind: "folder", name, path, children, partial: taken.includes(undefined) };
  }

  #file(name: string, path: string, { size, mode }: Deno.FileInfo): File {
    this.#bytes += size;
    if (this.#bytes > MAX_MIB * 2 ** 20) throw overLimit(path, `${MAX_MIB} MiB`);
    const bytes = Deno.readFileSync(`${this.root}/${path}`);
    const executable = ((mode ?? 0) & 0o111) !== 0;
    this.files.set(path, { bytes, executable });
    return { kind: "file", name, path, bytes, executable };
  }
}

function overLimit(path: string, limit: string): Error {
  const remedy = "keep data in a root folder that `folders` in ASSEMBLY.md names, or in a slot";
  const message = `an assembly holds at most ${limit}; ${remedy}`;
  return invalidAssembly([{ code: "limit-exceeded", path, message }]);
}
