/** Loads a Play: its package, its digest and its definition. */
import { reasonOf, RoteError, unlessMissing } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import type { Home } from "../../base/home.ts";
import { compareText } from "../../base/json.ts";
import { BUNDLED, locatePlay } from "./names.ts";
import { packageAround } from "./packaged.ts";
import { type Play, storedFilesOf } from "../format/play.ts";
import type { NewFile } from "./atomic_write.ts";
import { PlayStore } from "./store.ts";

export const MANIFEST_FILE = "deps.toml";
const MODULE = /^(lib|vendor)\/.*\.(m?[jt]sx?|json)$/;

/** All that belongs to a package. Whatever else lies beside a main.ts is not the Play's to read. */
const PACKAGE_ENTRIES = ["main.ts", MANIFEST_FILE, "resources", "lib", "vendor"];

export async function loadPlay(home: Home, target: string): Promise<Play> {
  const found = await locatePlay(home, target);
  // An installed rote reaches its own Plays through a link, because Deno will not run them in place.
  const entry = found.startsWith(BUNDLED) ? found : Deno.realPathSync(found);
  const folder = entry.slice(0, entry.lastIndexOf("/")) || "/";
  const name = entry.slice(entry.lastIndexOf("/") + 1);
  const invalid = (reason: string, file = name) =>
    new RoteError("invalid_play", `cannot load ${folder}/${file}: ${reason}`);
  if (name.includes(",")) throw invalid("the sandbox cannot open a file with a comma in its name");
  const files = name === "main.ts"
    ? PACKAGE_ENTRIES.flatMap((path) => filesUnder(folder, path, invalid))
    : [name];
  const contents = files.map((file) => Deno.readFileSync(`${folder}/${file}`));
  const hashes = await Promise.all(contents.map(sha256));
  const listing = files.map((file, at): [string, string] => [file, hashes[at]!]);
  const around = packageAround(home, entry, listing);
  const digest = await digestOf(listing);

  function parse<T>(file: string, read: (text: string) => T): T {
    try {
      const strict = new TextDecoder("utf-8", { fatal: true });
      return read(inner?.[file] ?? strict.decode(contents[files.indexOf(file)]));
    } catch (error) {
      throw invalid(error instanceof TypeError ? "it is not UTF-8 text" : reasonOf(error), file);
    }
  }

  let inner: Record<string, string> | undefined;
  let place = { folder, files };
  if (/\.sh$/i.test(name)) {
    const { filesIn, holdsPlay, unpack } = await import("../format/script_export.ts");
    inner = parse(name, (script) => holdsPlay(script) ? filesIn(script) : undefined);
    if (inner) {
      const unpacked = home.path(`cache/exports/${digest.replace(":", "-")}`);
      unpack(inner, unpacked);
      place = { folder: Deno.realPathSync(unpacked), files: Object.keys(inner) };
    }
  }

  const definition = await new PlayStore(home).definition(digest, async () => {
    const { readDefinition } = await import("../format/definition.ts");
    const { mentions, ...read } = parse(name, (source) => readDefinition(source, name));
    // Deno would load these with U+FFFD in place of each byte that is not UTF-8.
    for (const file of files.filter((one) => MODULE.test(one))) parse(file, String);
    const { faultIn } = await import("../format/step_checks.ts");
    const fault = await faultIn(home, mentions, place.files);
    if (fault !== undefined) throw invalid(fault);
    if (!place.files.includes(MANIFEST_FILE)) return read;
    const { readDependencyManifest } = await import("../../actions/process/manifest.ts");
    return { ...read, manifest: parse(MANIFEST_FILE, readDependencyManifest) };
  });
  return { ...definition, entry, ...place, digest, package: around };
}

/** The digest that it will have once those files are written. */
export async function digestWith(play: Play, changes: NewFile[]): Promise<string> {
  const { folder, files } = storedFilesOf(play);
  const texts = new Map(changes.map(({ path, text }) => [path, text]));
  const placeOf = (file: string) =>
    PACKAGE_ENTRIES.indexOf(file.split("/")[0]!) + file.replaceAll("/", "\0");
  const listing: [string, string][] = [];
  for (const file of new Set([...files, ...texts.keys()])) {
    listing.push([file, await sha256(texts.get(file) ?? Deno.readFileSync(`${folder}/${file}`))]);
  }
  return digestOf(listing.sort(([a], [b]) => compareText(placeOf(a), placeOf(b))));
}

async function digestOf(listing: [file: string, hash: string][]): Promise<string> {
  return `sha256:${await sha256(JSON.stringify(listing))}`;
}

function filesUnder(root: string, path: string, invalid: (reason: string) => RoteError): string[] {
  const info = unlessMissing(() => Deno.lstatSync(`${root}/${path}`));
  if (!info) return [];
  if (info.isFile) return [path];
  // Deno's read permission follows links, so one would open the rest of the disk to the Play's code.
  if (!info.isDirectory) {
    throw invalid(`${path} is a link or a special file, and a package holds none`);
  }
  const names = [...Deno.readDirSync(`${root}/${path}`)].map(({ name }) => name).sort();
  return names.flatMap((name) => filesUnder(root, `${path}/${name}`, invalid));
}
