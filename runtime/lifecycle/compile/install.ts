/** Writes the files of a compiled Play, and the demonstrations that they come from. */
import { orUndefined, RoteError, unlessMissing } from "../../base/errors.ts";
import { type Home, writeAtomically } from "../../base/home.ts";
import { filterValues } from "../../base/json.ts";
import { listOf } from "../../base/text.ts";
import { type Fixture, LOCAL_FIXTURE, SHARED_FIXTURE } from "../../plays/format/fixture.ts";
import { SHAPES_FILE } from "../../plays/format/play.ts";
import { type NewFile, replaceFiles } from "../../plays/library/atomic_write.ts";
import { MANIFEST_FILE } from "../../plays/library/load.ts";
import { FLOWS } from "../../plays/library/names.ts";
import { RECORD_FILES } from "../labels.ts";
import {
  DEMONSTRATION_INDEX,
  type DemonstrationIndex,
  type DemonstrationSource,
  indexFile,
  keepOnly,
  type KeptDecisions,
  readIndex,
  storeDemonstrations,
} from "./demonstrations.ts";
import { fixtureText } from "./fixture_text.ts";

type Files = Record<string, string>;

/** What a Play was compiled from. */
export interface PlaySources {
  demonstrations: DemonstrationSource[];
  decisions: KeptDecisions;
  /** Unless it is shared, and so one of the Play's files. */
  fixture?: Fixture;
}

/** With `force`, the demonstrations of an earlier Play of that name go with it. */
export async function installPlay(
  home: Home,
  { name, files, force, sources, warn }: {
    name: string;
    files: Files;
    force?: boolean;
    sources?: PlaySources;
    warn?(message: string): void;
  },
): Promise<void> {
  const folder = home.path(`${FLOWS}/${name}`);
  const exists = home.has(`${FLOWS}/${name}/main.ts`);
  // Its scripts can have been edited too. The other files are records, and follow the trace.
  const differs = Object.entries(files).filter(([path]) => !path.endsWith(".json"))
    .some(([path, text]) => holdsOtherText(`${folder}/${path}`, text));
  const earlier = !exists
    ? undefined
    : force
    ? orUndefined(() => readIndex(folder))
    : readIndex(folder);
  if (differs && exists && !force) {
    const learn = earlier && sources
      ? `; rote play learn ${name} WORKSPACE adds to what it was shown`
      : "";
    throw new RoteError("already_exists", `a different Play named ${name} exists already`, {
      hint: `--force replaces it, edits and all; --name gives this one another name${learn}`,
    });
  }
  const others = (earlier?.demonstrations ?? []).filter(({ workspace }) =>
    !sources?.demonstrations.some(({ recording }) => recording.workspace === workspace)
  );
  home.prepare(`${FLOWS}/${name}/main.ts`);
  const stale = [LOCAL_FIXTURE, SHARED_FIXTURE, SHAPES_FILE, MANIFEST_FILE, DEMONSTRATION_INDEX];
  await writePlay(folder, {
    files,
    // Left in place, the old main.ts could be found among the files of the new one.
    removed: [...differs ? ["main.ts"] : [], ...stale.filter((path) => !(path in files))],
    sources: sources &&
      { ...sources, generated: editableFiles(files), others: force ? [] : others },
  });
  if (force && others.length > 0 && earlier!.demonstrations.length > 1) {
    warn?.(
      `${name} no longer has what ${listOf(others.map((one) => one.workspace), "and")} showed it`,
    );
  }
}

/** main.ts goes last: a folder without it is no Play, so a crash leaves none half installed. */
export async function writePlay(
  folder: string,
  { files, removed, sources }: {
    files: Files;
    /** These go once the new files are on the disk, before those take their places. */
    removed: string[];
    /** `others` are kept already, and stay. */
    sources?: PlaySources & { generated: Files; others?: DemonstrationIndex["demonstrations"] };
  },
): Promise<void> {
  ignoreRecording(folder);
  const entries = !sources
    ? []
    : [...await storeDemonstrations(folder, sources.demonstrations), ...sources.others ?? []];
  const index = sources &&
    indexFile({
      decisions: sources.decisions,
      demonstrations: entries,
      generated: sources.generated,
    });
  const written = Object.entries(files).map(([path, text]): NewFile => (
    { path, text, mode: text.startsWith("#!") ? 0o755 : 0o644 }
  ));
  const isMain = ({ path }: { path: string }) => path === "main.ts";
  const ordered = [
    ...written.filter((one) => !isMain(one)),
    ...sources?.fixture
      ? [{ path: LOCAL_FIXTURE, text: fixtureText(sources.fixture), mode: 0o600 }]
      : [],
    ...index ? [index] : [],
    ...written.filter(isMain),
  ];
  replaceFiles(folder, ordered, () => {
    for (
      const path of removed.filter((path) =>
        !ordered.some((one) => one.path === path && !isMain(one))
      )
    ) {
      unlessMissing(() => Deno.removeSync(`${folder}/${path}`));
    }
  });
  keepOnly(folder, entries);
}

/** Those that a person might edit. The rest are rote's records. */
export function editableFiles(files: Files): Files {
  return filterValues(
    files,
    (_, path) => ![...RECORD_FILES, SHAPES_FILE].includes(path),
  );
}

export function holdsOtherText(path: string, text: string): boolean {
  return (unlessMissing(() => Deno.readTextFileSync(path)) ?? text) !== text;
}

/** Users keep their Plays in git, and the recorded responses can hold private data. */
function ignoreRecording(folder: string): void {
  const [file, line] = [`${folder}/.gitignore`, `${LOCAL_FIXTURE.split("/")[0]}/`];
  const text = unlessMissing(() => Deno.readTextFileSync(file)) ?? "";
  if (text.split(/\r?\n/).includes(line)) return;
  const whole = `${text}${/[^\n]$/.test(text) ? "\n" : ""}${line}\n`;
  writeAtomically(file, (draft) => Deno.writeTextFileSync(draft, whole, { mode: 0o644 }));
}
