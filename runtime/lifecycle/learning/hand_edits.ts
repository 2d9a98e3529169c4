/** Finds what was changed by hand in a compiled Play, which compiling it again would undo. */
import { RoteError, unlessMissing } from "../../base/errors.ts";
import { filterValues } from "../../base/json.ts";
import { clip, listOf } from "../../base/text.ts";
import type { Play } from "../../plays/format/play.ts";
import { replaceFiles } from "../../plays/library/atomic_write.ts";
import { diffText, filesDiff, type PlayChanges } from "./changes.ts";

type Files = Record<string, string>;

/** Those of these files that the Play has now. */
export function presentFiles({ folder }: Play, paths: string[]): Files {
  return Object.fromEntries(paths.flatMap((path) => {
    const text = unlessMissing(() => Deno.readTextFileSync(`${folder}/${path}`));
    return text === undefined ? [] : [[path, text]];
  }));
}

/** Throws if there are any, unless they may be replaced. */
export function handEdits(
  { name }: Play,
  { generated, present, force }: { generated: Files; present: Files; force?: boolean },
): string[] {
  const diff: PlayChanges["diff"] = filesDiff(generated, present);
  const files = diff.map(({ file }) => file);
  if (diff.length === 0 || force) return files;
  const heading = `${listOf(files, "and")} of ${name} ${
    files.length > 1 ? "were" : "was"
  } edited by hand, and learning would undo that`;
  const lines = diffText(diff, 20).map((line) => clip(line, 160));
  throw new RoteError("already_exists", [heading, ...lines].join("\n  "), {
    hint:
      "--force replaces the edit, and keeps a copy; rote rule states a rule that learning keeps",
    details: { edited: files },
  });
}

/** Gives the folder that holds the copies. */
export function keepCopies({ folder }: Play, present: Files, edited: string[]): string {
  const earlier = unlessMissing(() => [...Deno.readDirSync(`${folder}/.rote/edited`)]) ?? [];
  const number = Math.max(0, ...earlier.map(({ name }) => Number(name) || 0)) + 1;
  const copies = Object.entries(filterValues(present, (_, path) => edited.includes(path)));
  const place = `${folder}/.rote/edited/${number}`;
  replaceFiles(place, copies.map(([path, text]) => ({ path, text, mode: 0o600 })));
  return place;
}
