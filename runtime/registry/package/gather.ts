/** Lays out a Play and those that it calls as the files of a package. */
import { RoteError } from "../../base/errors.ts";
import { executablesOf, type PlayTreeMember } from "../../engine/play_tree.ts";
import { storedFilesOf } from "../../plays/format/play.ts";
import type { Bytes, Draft } from "./archive.ts";

export interface Gathered extends Pick<Draft, "entry" | "calls" | "executable"> {
  files: Map<string, Bytes>;
}

export function gather(tree: PlayTreeMember[]): Gathered {
  const bare = tree.find(({ endpoints }) => endpoints === undefined);
  if (bare) {
    throw new RoteError(
      "invalid_play",
      `${bare.name} has no frontmatter, so nobody could see what it does`,
      {
        hint: "rote play template create --name NAME writes a Play that has one",
      },
    );
  }
  const stored = tree.map((play) => ({ ...play, ...storedFilesOf(play) }));
  const folders = tree.map((_, at) => at === 0 ? "play" : `plays/${at}`);
  const entries = new Map(
    stored.map(({ entry, folder }, at) => [entry, folders[at] + entry.slice(folder.length)]),
  );
  const calls = tree.filter(({ calls }) => calls.length > 0).map(({ entry, steps, calls }) => {
    const names = steps.filter(({ kind }) => kind === "play").map(({ name }) => name);
    return [
      entries.get(entry),
      Object.fromEntries(names.map((name, at) => [name, entries.get(calls[at]!)])),
    ];
  });
  return {
    entry: entries.get(tree[0]!.entry)!,
    calls: Object.fromEntries(calls),
    executable: tree.flatMap((play, at) =>
      executablesOf(play).map((file) => `${folders[at]}/${file}`)
    ),
    files: new Map(
      stored.flatMap(({ files, folder }, at) =>
        files.map((
          file,
        ): [string, Bytes] => [`${folders[at]}/${file}`, Deno.readFileSync(`${folder}/${file}`)])
      ),
    ),
  };
}
