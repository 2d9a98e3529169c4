/** Keeps a copy of a replayed Play beside its workspace, for the compiler to copy its steps from. */
import {
  filterValues,
  type Json,
  type JsonObject,
  objectAt,
  own,
  stringifyJson,
} from "../../base/json.ts";
import { decodeUtf8 } from "../../base/streams.ts";
import type { ReplayedPlay } from "../../compiler/copied_steps.ts";
import { compileError } from "../../compiler/decisions.ts";
import { bodyFileOf, endpointOf, type Play, type Step } from "../../plays/format/play.ts";
import { SEALED } from "../../query/sealed_marks.ts";
import type { Response } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { frontmatterOf, RECORD_FILES, sourceOf } from "../labels.ts";
import { undecidedLiterals } from "../release/undecided.ts";
import { workspaceNote } from "../store.ts";

/** The keys of a frontmatter that say something of its body, or of the Play as a whole. */
const BODY_KEYS = [
  "description",
  "tags",
  "writes",
  "output",
  "timeout_ms",
  "audit",
  "presentation_fixtures",
];
/** The line that starts the file, and its frontmatter or the note that it was unpacked. */
const HEAD = /^#!.*\n|\/\*\*(?:(?!\*\/)[^])*?(?:-frontmatter|Unpacked from)[^]*?\*\/\s*/g;

interface Kept extends ReplayedPlay {
  /** A file of the package that is no text, and so is not in `files`. */
  binary?: string;
  /** The Play's own `expect`, as it is written. */
  expect?: Json;
}

const KEPT = workspaceNote<Kept>("replayed play");

/** `given` are the values that the user chose, which become the defaults. */
export function keepReplayedPlay(
  workspace: Workspace,
  play: Play,
  run: Pick<ReplayedPlay, "values" | "clock"> & {
    given: JsonObject;
    steps: { id: number; step: Step }[];
  },
): void {
  const { values, clock, given } = run;
  const front = frontmatterOf(play)!;
  const texts = play.files
    .filter((file) => `${play.folder}/${file}` !== bodyFileOf(play) && !RECORD_FILES.includes(file))
    .map((file) => [file, decodeUtf8(Deno.readFileSync(`${play.folder}/${file}`))] as const);
  KEPT.write(workspace, {
    name: play.name,
    values,
    clock,
    steps: run.steps.map((one) => ({ ...one, entry: entryOf(one.step, front) })),
    parameters: play.parameters.map((parameter) => {
      const value = own(given, parameter.name);
      if (value === undefined || stringifyJson(value).includes(SEALED)) return parameter;
      // A date stays "today", and a number becomes one.
      const isAsTyped = ["path", "date", "datetime"].includes(parameter.items ?? parameter.type);
      return { ...parameter, required: false, default: isAsTyped ? value : values[parameter.name] };
    }),
    permissions: play.permissions,
    expect: front.expect,
    undecided: undecidedLiterals(play, front),
    files: Object.fromEntries(texts.filter(([, text]) => text !== undefined)) as Kept["files"],
    binary: texts.find(([, text]) => text === undefined)?.[0],
    body: play.body && {
      code: sourceOf(play).replace(HEAD, ""),
      keys: filterValues(front, (_, key) => BODY_KEYS.includes(key)),
    },
  });
}

/** The step as it is written, with the names that its adapter or Play has on this machine. */
function entryOf(step: Step, front: JsonObject): JsonObject {
  const written = objectAt(own(objectAt(front.steps), step.name));
  if (step.kind === "play") return { ...written, play: step.play };
  if (step.kind !== "adapter") return written;
  return { ...written, endpoint: endpointOf(step.adapter), method: step.operation };
}

/** `result` is JSON text. */
export function keepResult(workspace: Workspace, result: string): void {
  const stored = workspace.home.storedForm?.write(result) ?? result;
  KEPT.write(workspace, { ...KEPT.read(workspace)!, result: stored });
}

export function readReplayedPlay(workspace: Workspace): Kept | undefined {
  return KEPT.read(workspace);
}

/** Throws if a Play that is compiled from the workspace would lack a part of the replayed one. */
export function requireWhole(workspace: Workspace, responses: Response[]): void {
  const { name, steps = [], binary } = readReplayedPlay(workspace) ?? {};
  const open = responses.find(({ id, status, skipped }) =>
    status === "failed" && !skipped && id <= steps.length
  );
  if (open) {
    throw compileError(
      `the step ${steps[open.id - 1]!.step.name} of ${name} did not complete`,
      `rote replay --resume -w ${workspace.name} goes on; rote skip @${open.id} leaves it out`,
    );
  }
  if (binary === undefined) return;
  throw compileError(`${binary} of ${name} is not text`, "copy its folder, and edit the copy");
}
