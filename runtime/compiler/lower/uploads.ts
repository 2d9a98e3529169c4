/** Makes each uploaded file a `path` parameter, or a path within the folder that it was found in. */
import { posix } from "node:path";
import { asText, type JsonObject, mapScalars, objectAt, own } from "../../base/json.ts";
import { variablesIn } from "../../query/syntax.ts";
import type { CallRecord } from "../../workspace/trace.ts";
import type { CompiledParameter, ParameterSet } from "../parameters.ts";
import {
  constant,
  literalOf,
  type RecordedAction,
  type Slot,
  type SlotPiece,
  tidy,
  valueAt,
} from "../normalize/actions.ts";
import { selectionsOf } from "./order.ts";

const FILE_KEYS = ["path", "filename", "media_type", "size"];
/** A file's time comes from a coarser clock than a response's. */
const CLOCK_SLACK_MS = 20;

interface UploadSlot {
  action: RecordedAction & { record: CallRecord };
  slot: Slot;
}

/**
 * Call it once the literals have their meanings. It gives the paths that a run must be allowed to
 * read, which matters if the Play has `permissions`.
 */
export function liftUploads(actions: RecordedAction[], parameters: ParameterSet): SlotPiece[][] {
  const uploads = actions.flatMap(uploadsOf);
  return uploads.flatMap((upload) => {
    const { slot } = upload;
    slot.isSettled = true;
    const maker = makerOf(upload, actions);
    const parameter = !maker && parameterFor(upload, parameters);
    if (parameter && makePath(parameter, { actions, uploads })) return [slot.pieces];
    return placeInFolder(upload, { parameters, wasMade: maker !== undefined });
  });
}

/** The slots that name a local file, as `path` does in `{attachment: {path: "a.bin"}}`. */
function uploadsOf(action: RecordedAction): UploadSlot[] {
  const { record, slots } = action;
  if (record.kind !== "call" || action.copied || !(record.uploads || record.localFiles)) return [];
  const holdsOnlyFile = (holder: Slot["path"]) =>
    slots.filter(({ path }) => holder.every((key, at) => key === path[at]))
      .every(({ path }) => FILE_KEYS.includes(path[holder.length] as string));
  return slots
    .filter(({ path }) => path.length > 1 && path.at(-1) === "path")
    .filter(({ path }) => holdsOnlyFile(path.slice(0, -1)))
    .map((slot) => ({ action: action as UploadSlot["action"], slot }));
}

/** The processes that made the files which an action uploads. */
export function makersOf(action: RecordedAction, actions: RecordedAction[]): RecordedAction[] {
  return uploadsOf(action).flatMap((upload) => makerOf(upload, actions) ?? []);
}

/** The earlier process that was running when the file was last changed. */
function makerOf({ action, slot }: UploadSlot, actions: RecordedAction[]) {
  const changedAt = own(action.record.localFiles?.changedAt ?? {}, asText(slot.sent ?? ""));
  if (changedAt === undefined) return undefined;
  return actions.find((other) =>
    (other.members ?? [other]).some(({ record, order, createdAt, value }) => {
      if (record.kind !== "process" || order >= action.order) return false;
      const durations = [value].flat().map((body) => objectAt(objectAt(body).status).duration_ms);
      const duration = durations.reduce<number>((sum, one) => sum + Number(one ?? 0), 0);
      const age = Date.parse(createdAt) - changedAt;
      const mayHaveWritten = record.write || Object.keys(record.template.capture).length > 0;
      return mayHaveWritten && age >= 0 && age <= duration + CLOCK_SLACK_MS;
    })
  );
}

/** The parameter that is the whole path. A literal gets one, as does its name where the call has that. */
function parameterFor({ action, slot }: UploadSlot, parameters: ParameterSet) {
  const recorded = literalOf(slot);
  if (typeof recorded === "string") {
    const { name } = parameters.add("file", { recorded });
    slot.pieces = [{ kind: "parameter", name }];
  }
  const [only, another] = slot.pieces;
  if (only?.kind !== "parameter" || another) return undefined;
  const parameter = parameters.named(only.name);
  for (const other of action.slots) {
    if (!other.isSettled && literalOf(other) === posix.basename(asText(parameter.recorded))) {
      other.pieces = [{ ...only, escape: "file name" }];
    }
  }
  return parameter;
}

/**
 * A run makes a `path` parameter absolute. So where `a.bin` was also sent as a name, the Play sends
 * the last part of the path. A relative path with any other use must stay text, and this gives false.
 */
function makePath(
  parameter: CompiledParameter,
  { actions, uploads }: { actions: RecordedAction[]; uploads: UploadSlot[] },
): boolean {
  const recorded = asText(parameter.recorded);
  const isUse = (piece: SlotPiece) =>
    piece.kind === "parameter" && piece.name === parameter.name && piece.escape !== "file name";
  if (!posix.isAbsolute(recorded)) {
    const others = actions.flatMap(({ record, slots }) =>
      slots.filter((slot) => slot.pieces.some(isUse) && !uploads.some((one) => one.slot === slot))
        .map((slot) => ({ slot, isName: record.kind === "call" && !recorded.includes("/") }))
    );
    const isQueried = actions.flatMap(selectionsOf)
      .some(({ query }) => variablesIn(query).includes(parameter.name));
    const isEscaped = others.some(({ slot }) =>
      slot.pieces.some((piece) => isUse(piece) && "escape" in piece && piece.escape)
    );
    if (isQueried || isEscaped || others.some(({ isName }) => !isName)) return false;
    for (const { slot } of others) {
      slot.pieces = slot.pieces.map((one) => isUse(one) ? { ...one, escape: "file name" } : one);
    }
  }
  parameter.type = "path";
  parameter.description ??= "The file to upload";
  return true;
}

/**
 * A run works in a scratch folder, so a relative path needs the caller's folder before it. A file
 * that a process left in the workspace's own folder will be in that scratch folder.
 */
function placeInFolder(
  upload: UploadSlot,
  { parameters, wasMade }: { parameters: ParameterSet; wasMade: boolean },
): SlotPiece[][] {
  const { slot, action } = upload;
  const [first, ...rest] = slot.pieces;
  const start = first!.kind === "constant" ? asText(first!.value) : undefined;
  const calledFrom = action.record.localFiles?.folder;
  const isAbsolute = posix.isAbsolute(start || asText(slot.sent ?? ""));
  if (!isAbsolute && calledFrom === undefined) return [];
  if (isAbsolute && !start) return wasMade ? [] : readOf(slot.pieces);
  const whole = isAbsolute ? start! : `${calledFrom}/${start ?? ""}`;
  const following = start === undefined ? slot.pieces : rest;
  const scratch = wasMade && /^.*\/rote\/workspaces\/[^/]+\//.exec(whole)?.[0];
  if (scratch) {
    slot.pieces = tidy([constant(whole.slice(scratch.length)), ...following]);
    if (isAbsolute) changeSent(upload, (path) => path.slice(scratch.length));
    return [];
  }
  const folder =
    parameters.all.find(({ isFolder, recorded }) =>
      isFolder && whole.startsWith(`${asText(recorded)}/`)
    ) ?? (isAbsolute ? undefined : addFolder(calledFrom!, parameters));
  if (!folder) return wasMade ? [] : readOf(slot.pieces);
  const root: SlotPiece = { kind: "parameter", name: folder.name };
  slot.pieces = tidy([root, constant(whole.slice(asText(folder.recorded).length)), ...following]);
  if (!isAbsolute) changeSent(upload, (path) => `${calledFrom}/${path}`);
  return [[root]];
}

/** A grant can hold parameters, and nothing that only a run finds out. */
function readOf(pieces: SlotPiece[]): SlotPiece[][] {
  const isKnown = pieces.every(({ kind }) => kind === "constant" || kind === "parameter");
  return isKnown ? [pieces] : [];
}

function addFolder(recorded: string, parameters: ParameterSet): CompiledParameter {
  const description = "The folder that the files to upload are in";
  const details = { recorded, description, type: "path", isFolder: true, default: "." } as const;
  return parameters.add("dir", details);
}

/** Keeps the recorded requests in step with what the Play will send. */
function changeSent({ action, slot }: UploadSlot, change: (path: string) => string): void {
  for (const exchange of action.exchanges) {
    exchange.sent = mapScalars(exchange.sent, (value) => value) as JsonObject;
    const file = objectAt(valueAt(exchange.sent, slot.path.slice(0, -1)));
    if (typeof file.path === "string") file.path = change(file.path);
  }
}
