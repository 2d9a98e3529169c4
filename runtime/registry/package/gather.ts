/** Lays out a Play and those that it calls as the files of a package. */
import { RoteError } from "../../base/errors.ts";
import { executablesOf, type PlayTreeMember } from "../../engine/play_tree.ts";
import { storedFilesOf } from "../../plays/format/play.ts";
import type { Bytes, Draft } from "./archive.ts";

interface Gathered extends Pick<Draft, "entry" | "calls" | "executable"> {
  files: Map<string, Bytes>;
}

export function gather(tree: PlayTreeMember[]): Gathered {
  const bare = tree.find(({ endpoints }) => endpoints === undefined);
  if (bare) {
    const message = `${bare.name} has no frontmatter, so nobody could see what it does`;
    throw new RoteError("invalid_play", message, {
      hint: "rote play template create --name NAME writes a Play that has one",
    });
  }
  const stored = tree.map((play) => ({ ...play, ...storedFilesOf(play) }));
  const folders = tree.map((_, at) => at === 0 ? "play" : `plays/${at}`);
  const entries = new Map(
    stored.map(({ entry, folder }, at) => [entry, folders[at] + entry.slice(folder.length)]),
  );
  const calls = tree.filter(({ calls }) => calls.length > 0).map(({ entry, steps, calls }) => {
    const names = steps.filter(({ kind }) => kind === "play").map(({ name }) => name);
    const called = names.map((name, at) => [name, entries.get(calls[at]!)]);
    return [entries.get(entry), Object.fromEntries(called)];
  });
  const executable = tree.flatMap((play, at) =>
    executablesOf(play).map((file) => `${folders[at]}/${file}`)
  );
  const files = new Map<string, Bytes>();
  for (const [at, { folder, files: names }] of stored.entries()) {
    for (const name of names) {
      files.set(`${folders[at]}/${name}`, Deno.readFileSync(`${folder}/${name}`));
    }
  }
  const root = entries.get(tree[0]!.entry)!;
  return { entry: root, calls: Object.fromEntries(calls), executable, files };
}
