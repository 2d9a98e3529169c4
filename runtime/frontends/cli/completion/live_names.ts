/** The names that fit a placeholder of the command table. No look-up creates a home. */
import type { Home } from "../../../base/home.ts";
import type { Candidate } from "./candidates.ts";

interface Place {
  /** A command or flag and its placeholder, as in `play run PLAY` or `--workspace NAME`. */
  slot: string;
  /** The command's words before it. */
  words: string[];
}

type Source = (home: Home, place: Place) => Promise<(string | Candidate)[]> | string[];

/** The first pattern that matches a slot gives its names. */
const SOURCES: [RegExp, Source][] = [
  [/^adapter (new|catalog info) ID$/, catalogIds],
  [/^adapter new-from-mcp /, () => []],
  [/^(adapter .*|--adapter) ID$|^token \w+ NAME$/, adapterIds],
  [/ (ADAPTER|ENDPOINT|adapter\/ID)$/, endpoints],
  [/^ID_(call OPERATION|probe QUERY)$/, operations],
  [/ WORKSPACE$|^(cd|init|workspace \w+|--workspace) NAME$/, workspaces],
  [/ PLAY$/, async (home) => (await plays(home)).map(({ name }) => name)],
  [/^(play )?run NAME=VALUE$/, parameters],
  [/^(guidance|grammar|machine) \w/, topics],
  [/^--output /, () => ["human", "summary", "json"]],
  [/ RUN$/, () => ["latest"]],
  [/\|/, (_home, { slot }) => slot.split(" ").at(-1)!.match(/\b[a-z][a-z-]*/g) ?? []],
];

export async function namesFor(home: Home, place: Place): Promise<Candidate[]> {
  const source = SOURCES.find(([pattern]) => pattern.test(place.slot))?.[1];
  const names = await quietly(async () => await source?.(home, place) ?? []);
  return names.map((name) => typeof name === "string" ? { name } : name);
}

export function adapterIds(home: Home): Promise<string[]> {
  return quietly(async () => {
    const { listAdapters } = await import("../../../adapters/adapter.ts");
    return listAdapters(home).map(({ id }) => id);
  });
}

/** A damaged store or Play is for the command itself to report, once the line is entered. */
function quietly<Name>(lookUp: () => Promise<Name[]>): Promise<Name[]> {
  return lookUp().catch(() => []);
}

async function endpoints(home: Home): Promise<string[]> {
  return (await adapterIds(home)).map((id) => `adapter/${id}`);
}

async function catalogIds(home: Home): Promise<string[]> {
  const { listEntries } = await import("../../../adapters/catalog/store.ts");
  return (await listEntries(home)).map(({ id }) => id);
}

async function operations(home: Home, { words: [id] }: Place): Promise<string[]> {
  const { findAdapter } = await import("../../../adapters/adapter.ts");
  return findAdapter(home, id!)?.operationNames() ?? [];
}

async function workspaces(home: Home): Promise<string[]> {
  const { workspaceStorePath, WORKSPACES } = await import("../../../workspace/workspace.ts");
  return home.list(WORKSPACES).filter((name) => home.has(workspaceStorePath(name)));
}

async function plays(home: Home): Promise<{ name: string; path: string }[]> {
  const { BUNDLED, FLOWS, listPlays } = await import("../../../plays/library/names.ts");
  if (home.has(FLOWS)) return listPlays(home);
  const bundled = [...Deno.readDirSync(BUNDLED)].map(({ name }) => name).sort();
  return bundled.map((name) => ({ name, path: `${BUNDLED}/${name}/main.ts` }));
}

async function parameters(home: Home, { words: [play, ...given] }: Place): Promise<Candidate[]> {
  const path = (await plays(home)).find(({ name }) => name === play)?.path ?? play!;
  const { readDefinition } = await import("../../../plays/format/definition.ts");
  return readDefinition(new TextDecoder().decode(Deno.readFileSync(path)), path).parameters
    .map(({ name, description }) => ({ name: `${name}=`, about: description || "A parameter" }))
    .filter(({ name }) => !given.some((word) => word.startsWith(name)));
}

async function topics(_home: Home, { slot, words }: Place): Promise<string[]> {
  return (await import("../guidance/manual.ts")).choicesAfter([slot.split(" ")[0]!, ...words]);
}
