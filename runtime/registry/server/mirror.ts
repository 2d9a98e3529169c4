/** Brings a folder to a set of files. A ledger there tells its own files from anyone else's. */
import { dirname } from "node:path";
import { refuseNewerFormat, RoteError, unlessMissing } from "../../base/errors.ts";
import { randomHex, sha256 } from "../../base/hash.ts";
import { isJsonText, objectAt } from "../../base/json.ts";

const LEDGER = ".rote-export.json";
const FORMAT = 1;

export type Content = string | { hash: string; chunks(): Iterable<Uint8Array> };

export interface Mirrored {
  files: number;
  written: number;
  removed: number;
  /** No longer wanted, but changed by someone else since they were written. */
  kept: string[];
}

/** Each is a path and a hash that rote wrote there. */
type Ledger = [string, string][];

export async function mirror(out: string, files: Map<string, Content>): Promise<Mirrored> {
  const before = readLedger(out);
  const known = new Set(before.map(String));
  const found = new Map<string, string>();
  for (const path of new Set([...before.map(([path]) => path), ...files.keys()])) {
    const hash = await hashAt(out, path);
    if (hash !== undefined) found.set(path, hash);
  }
  const isOurs = (path: string) => known.has(String([path, found.get(path)]));
  const foreign = [...found.keys()].find((path) => files.has(path) && !isOurs(path));
  if (foreign !== undefined) throw inTheWay(`${out}/${foreign}`);

  const after: Ledger = [];
  for (const [path, content] of files) {
    after.push([path, typeof content === "string" ? await sha256(content) : content.hash]);
  }
  // An export that is cut short leaves files of both kinds, and the next must know them all.
  await writeLedger(out, [...before, ...after]);
  const changed = after.filter(([path, hash]) => found.get(path) !== hash);
  for (const [path] of changed) await replace(`${out}/${path}`, files.get(path)!);
  const stale = [...found.keys()].filter((path) => !files.has(path));
  const removed = stale.filter(isOurs);
  for (const path of removed) remove(out, path);
  await writeLedger(out, after);
  const kept = stale.filter((path) => !isOurs(path));
  return { files: files.size, written: changed.length, removed: removed.length, kept };
}

/** What is no plain file, or lies behind a link, has a hash that matches none. */
async function hashAt(out: string, path: string): Promise<string | undefined> {
  const parts = path.split("/");
  for (let depth = 1; depth <= parts.length; depth++) {
    const info = unlessMissing(() => Deno.lstatSync([out, ...parts.slice(0, depth)].join("/")));
    if (!info) return undefined;
    if (!(depth < parts.length ? info.isDirectory : info.isFile)) return "none";
  }
  return sha256(await Deno.readFile(`${out}/${path}`));
}

function readLedger(out: string): Ledger {
  const text = unlessMissing(() => Deno.readTextFileSync(`${out}/${LEDGER}`))?.trim();
  if (text === undefined) return [];
  const { format, files } = objectAt(isJsonText(text) && JSON.parse(text));
  refuseNewerFormat(out, format, FORMAT);
  if (Array.isArray(files) && files.every(isEntry)) return files;
  throw inTheWay(`${out}/${LEDGER}`);
}

function isEntry(entry: unknown): entry is Ledger[number] {
  return Array.isArray(entry) && typeof entry[0] === "string" &&
    entry[0].split("/").every((part) => !["", ".", ".."].includes(part));
}

function writeLedger(out: string, files: Ledger): Promise<void> {
  return replace(`${out}/${LEDGER}`, `${JSON.stringify({ format: FORMAT, files })}\n`);
}

/** In one step, so that no reader gets half a file. */
async function replace(path: string, content: Content): Promise<void> {
  await Deno.mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${randomHex(6)}.tmp`;
  try {
    if (typeof content === "string") await Deno.writeTextFile(draft, content);
    else await Deno.writeFile(draft, ReadableStream.from(content.chunks()));
    await Deno.rename(draft, path);
  } finally {
    unlessMissing(() => Deno.removeSync(draft));
  }
}

/** An empty folder goes too, since its name would give away what was there. */
function remove(out: string, path: string): void {
  Deno.removeSync(`${out}/${path}`);
  const parent = dirname(path);
  if (parent !== "." && [...Deno.readDirSync(`${out}/${parent}`)].length === 0) remove(out, parent);
}

function inTheWay(path: string): RoteError {
  return new RoteError("already_exists", `${path} is in the way, and is not as an export left it`, {
    hint: "move it aside, or export to another folder; nothing was changed",
  });
}
