/**
 * Keeps the recordings that a Play was compiled from in its `.rote/`, so that it can be compiled
 * again when their workspaces are gone. That folder is no part of the package, and git ignores it.
 */
import * as z from "zod";
import { orUndefined, refuseNewerFormat, RoteError, unlessMissing } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { writeAtomically } from "../../base/home.ts";
import { objectAt, parseArgumentJson, stringifyJson } from "../../base/json.ts";
import { jsonObject, schemaFaults } from "../../base/schema.ts";
import type { Recording, TraceDecisions } from "../../compiler/decisions.ts";
import type { Play } from "../../plays/format/play.ts";
import { type NewFile, writeInPieces } from "../../plays/library/atomic_write.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { ParameterSpec } from "../drafts/parameter_spec.ts";
import { keptPayloadReader, withHashedMarks } from "./sealed_values.ts";

const FORMAT = 1;
export const DEMONSTRATION_INDEX = ".rote/demonstrations.json";
const FOLDER = ".rote/demonstrations";
/** Ends each payload in its file. No JSON text holds this byte, so a payload is written as it is. */
const SEPARATOR = 0x1e;

/** A recording, with the workspace that it was just read from or the name of the files that keep it. */
export type DemonstrationSource =
  & { recording: Recording }
  & ({ workspace: Workspace } | { file: string });

/** What the author said of the Play, apart from the name and description that it has now. */
export interface KeptDecisions {
  params: string[];
  /** Literals of the first demonstration. A credential among them is a hashed mark. */
  param: Record<string, string>;
  shareFixture?: boolean;
  /** What `play template create` declared of the parameters. */
  declared?: ParameterSpec[];
}

export interface DemonstrationIndex {
  decisions: KeptDecisions;
  demonstrations: { workspace: string; file: string; decisions: TraceDecisions }[];
  /** The text of each file that a person might edit, as the compiler wrote it. */
  generated: Record<string, string>;
}

type IndexEntry = DemonstrationIndex["demonstrations"][number];

/** What its queries gave is left out, since it can be worked out again. */
type StoredTrace =
  & Omit<Recording, "workspace" | "payloads" | "outputs" | "ruleItems" | "trials" | "decisions">
  & { trials: number[]; payloads: number[] };

const [TEXTS, NAMED_TEXTS] = [z.array(z.string()), z.record(z.string(), z.string())];
const INDEX_SCHEMA = z.looseObject({
  decisions: z.looseObject({ params: TEXTS, param: NAMED_TEXTS }),
  demonstrations: z.array(z.looseObject({
    workspace: z.string(),
    file: z.string().regex(/^[\da-f]+$/),
    decisions: z.looseObject({
      constants: TEXTS,
      bind: TEXTS,
      keep: z.array(z.int()),
      result: jsonObject.optional(),
    }),
  })).min(1),
  generated: NAMED_TEXTS.refine((files) =>
    !Object.keys(files).some((path) => /(^|\/)\.\.\//.test(path))
  ),
});

/** Those of a Play from elsewhere stay with its author, whatever lies in its folder. */
export function hasDemonstrations({ package: packaged, entry, folder }: Play): boolean {
  return !packaged && entry.endsWith("/main.ts") &&
    unlessMissing(() => Deno.statSync(`${folder}/${DEMONSTRATION_INDEX}`)) !== undefined;
}

/** `folder` is the Play's. Nothing if it has no demonstrations. */
export function readIndex(folder: string): DemonstrationIndex | undefined {
  const path = `${folder}/${DEMONSTRATION_INDEX}`;
  const text = unlessMissing(() => Deno.readTextFileSync(path));
  if (text === undefined) return undefined;
  const index = objectAt(orUndefined(() => parseArgumentJson(text.trim())));
  refuseNewerFormat(path, index.format, FORMAT);
  if (schemaFaults(INDEX_SCHEMA, index).length === 0) return index as unknown as DemonstrationIndex;
  throw new RoteError("invalid_play", `${path} is damaged`, {
    hint: "rote play compile WORKSPACE... --force starts the demonstrations afresh",
  });
}

/** A kept trace, without its payloads. Its file is named by its hash. */
export async function readTrace(folder: string, entry: IndexEntry): Promise<StoredTrace> {
  const text = unlessMissing(() => Deno.readTextFileSync(`${folder}/${FOLDER}/${entry.file}.json`));
  if (text === undefined || await fileNameOf(text) !== entry.file) throw damaged(folder, entry);
  return parseArgumentJson(text) as unknown as StoredTrace;
}

/** Its `outputs` have yet to be added. */
export async function readDemonstration(
  { home, folder }: Pick<Workspace, "home"> & { folder: string },
  entry: IndexEntry,
): Promise<DemonstrationSource> {
  const { workspace, file, decisions } = entry;
  const { payloads: ids, trials, ...trace } = await readTrace(folder, entry);
  const bytes = unlessMissing(() => Deno.readFileSync(`${folder}/${FOLDER}/${file}.payloads`));
  const payloads = new Map<number, string>();
  const read = await keptPayloadReader(home);
  let start = 0;
  for (const id of ids) {
    const end = bytes?.indexOf(SEPARATOR, start) ?? -1;
    if (end < 0) throw damaged(folder, entry);
    const stored = new TextDecoder().decode(bytes!.subarray(start, end));
    payloads.set(id, read(stored));
    start = end + 1;
  }
  const derived = { outputs: new Map(), ruleItems: new Map(), trials: new Set(trials) };
  return { file, recording: { ...trace, ...derived, workspace, payloads, decisions } };
}

/** Stores those that are new, and gives their entries. They count once the index has them. */
export async function storeDemonstrations(
  folder: string,
  demonstrations: DemonstrationSource[],
): Promise<IndexEntry[]> {
  Deno.mkdirSync(`${folder}/${FOLDER}`, { recursive: true, mode: 0o700 });
  const entries: IndexEntry[] = [];
  for (const one of demonstrations) {
    const { workspace, decisions } = one.recording;
    const file = "file" in one ? one.file : await store(`${folder}/${FOLDER}`, one);
    entries.push({ workspace, file, decisions });
  }
  return entries;
}

export function indexFile(index: DemonstrationIndex): NewFile {
  const text = `${stringifyJson({ ...index, format: FORMAT })}\n`;
  return { path: DEMONSTRATION_INDEX, text, mode: 0o600 };
}

/** Deletes the files of every demonstration but these. */
export function keepOnly(folder: string, entries: IndexEntry[]): void {
  for (const { name } of unlessMissing(() => [...Deno.readDirSync(`${folder}/${FOLDER}`)]) ?? []) {
    if (entries.some(({ file }) => name.startsWith(`${file}.`))) continue;
    unlessMissing(() => Deno.removeSync(`${folder}/${FOLDER}/${name}`));
  }
}

async function store(
  folder: string,
  { recording, workspace }: { recording: Recording; workspace: Workspace },
): Promise<string> {
  const { workspace: _name, outputs: _outputs, ruleItems: _items, decisions: _said, ...rest } =
    recording;
  const { payloads, trials } = rest;
  const trace: StoredTrace = { ...rest, trials: [...trials], payloads: [...payloads.keys()] };
  const text = stringifyJson(trace);
  const name = await fileNameOf(text);
  const stored: string[] = [];
  for (const [id, payload] of payloads) {
    // The recording has weak secrets in clear, and the workspace has them sealed.
    stored.push(
      workspace.home.storedForm ? await withHashedMarks(workspace.storedPayload(id)) : payload,
    );
  }
  writeAtomically(`${folder}/${name}.payloads`, (draft) => {
    using file = Deno.openSync(draft, { createNew: true, write: true, mode: 0o600 });
    for (const payload of stored) {
      writeInPieces(file, payload);
      file.writeSync(Uint8Array.of(SEPARATOR));
    }
  });
  writeAtomically(
    `${folder}/${name}.json`,
    (draft) => Deno.writeTextFileSync(draft, text, { mode: 0o600 }),
  );
  return name;
}

async function fileNameOf(trace: string): Promise<string> {
  return (await sha256(trace)).slice(0, 16);
}

function damaged(folder: string, { workspace }: IndexEntry): RoteError {
  return new RoteError(
    "invalid_play",
    `the demonstration ${workspace} in ${folder}/.rote is damaged`,
    {
      hint: `rote play learn with --drop ${workspace} goes on without it`,
    },
  );
}
