/** The form that the passes work on: each call or process, with every value of it in a slot. */
import type { RoteError } from "../../base/errors.ts";
import { asText, isObject, type Json, type JsonObject } from "../../base/json.ts";
import type {
  BrowserRecord,
  CallRecord,
  OperationSnapshot,
  PlayRecord,
  ProcessRecord,
  StepRecord,
} from "../../workspace/trace.ts";
import type { ItemType } from "../../plays/format/play.ts";
import type { CopiedStep } from "../copied_steps.ts";
import type { HttpHead } from "../../query/http.ts";
import type { PathKey } from "../../query/paths.ts";

/** A query in the terms of a Play, except that it still names responses by number. */
export type PlaySelection = { kind: "selection"; source: number; query: string };

/** The source of a query that reads no response of its own. */
export const NO_SOURCE = 0;

/** A condition that a run must meet, on the answer of the step that `that` reads. */
export interface StepExpectation {
  that: PlaySelection;
  shown: string;
  found?: PlaySelection;
  /** Each settles what it leaves open, and so removes it. */
  commands: string[];
  forms: CommandForm[];
  isRoutine?: boolean;
}

/** A command that is right only for an author who knows that `when` is so. A word in capitals is theirs to fill in. */
export interface CommandForm {
  when: string;
  command: string;
}

/** What a step asks its caller. */
export interface StepQuestion {
  forms: CommandForm[];
  name: string;
  question: string;
  type: ItemType;
  data: SlotPiece[][];
}

/** How a value is spelled within the text around it. */
export type Escape = "json" | "uri" | "secret uri" | "file name";

export type SlotPiece = { kind: "constant"; value: Json } | Reference & { escape?: Escape };

type Reference =
  | { kind: "parameter"; name: string }
  /** A part of the item of a loop. With `counts`, its position. */
  | { kind: "item"; path: PathKey[]; counts?: true }
  | { kind: "resource"; path: string }
  | PlaySelection;

/** One scalar of a request. Several pieces make a string; one keeps its type. */
export interface Slot {
  path: PathKey[];
  pieces: SlotPiece[];
  /** What was sent there, if anything was. */
  sent: Json | undefined;
  /** The author has accepted its literal, or it is a part of the command and no value. */
  isSettled?: boolean;
}

export interface RecordedAction {
  /** Its `@N`. A call of a batch, or a loop, has a number past the end of the trace. */
  id: number;
  /** The `@N` that the user knows it by. */
  at: number;
  /** Its position among the calls of its batch. */
  inBatch?: number;
  /** Its position in the order of the recording. */
  order: number;
  createdAt: string;
  record: CallRecord | ProcessRecord | PlayRecord | BrowserRecord | StepRecord;
  operation?: OperationSnapshot;
  write: boolean;
  slots: Slot[];
  /** Its answer. That of a loop lists the answers of its items. The body of an error is null here. */
  value: Json;
  /** Each request that was made, and its answer as JSON text, with its status and headers if it was HTTP. */
  exchanges: ({ sent: JsonObject; payload: string } & Partial<HttpHead>)[];
  /** The error statuses that are answers to it, such as 404. */
  okStatus?: number[];
  forEach?: PlaySelection;
  condition?: PlaySelection;
  until?: { query: string; timeoutMs?: number };
  /** How often the same read was made again, and told the same. */
  repeats: number;
  /** The actions that it is the loop over, in the order of the list. */
  members?: RecordedAction[];
  /** Set if it asks for a list that can have more pages. */
  pages?: Pages;
  /** The key that keeps its list whole and leaves the form of its answer alone. */
  listKey?: "all_pages" | "whole_list" | "up_to_size";
  /** The lists that it is taken to give whole, with no such key. A run watches them for signs of more. */
  watched?: JsonObject[];
  /** The action that left the page which it works on. */
  buildsOn?: number;
  /** Set for a step of a replayed Play. It waits for `needs`, and is skipped with any of `inputs`. */
  copied?: CopiedStep & { needs: number[]; inputs: number[] };
  expectations?: StepExpectation[];
  ask?: StepQuestion;
  /** Why it cannot be a step. That matters only if the Play needs it. */
  problem?: RoteError;
  notes: string[];
}

export interface Pages {
  /** The keys that lead to the items within a page. */
  list: string[];
  /** The actions that fetched them. The list of `value` has the items of them all. */
  fetched: number[];
  /** The recording followed it to its end, with `--all-pages`. */
  wasFollowed?: boolean;
  /** Whether the step follows the list to its end, and so gives the bare items. */
  isFollowed?: boolean;
}

export function constant(value: Json): SlotPiece {
  return { kind: "constant", value };
}

/** The value of a slot that holds no reference. */
export function literalOf({ pieces }: Slot): Json | undefined {
  return pieces.length === 1 && pieces[0]!.kind === "constant" ? pieces[0]!.value : undefined;
}

/** Joins neighbouring text. Empty text is kept only where it makes a lone reference a string. */
export function tidy(pieces: SlotPiece[]): SlotPiece[] {
  if (pieces.length === 1) return pieces;
  const joined: SlotPiece[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    if (piece.kind !== "constant") joined.push(piece);
    else if (last?.kind === "constant") {
      joined[joined.length - 1] = constant(`${last.value}${asText(piece.value)}`);
    } else joined.push(constant(asText(piece.value)));
  }
  const full = joined.filter((piece) => piece.kind !== "constant" || piece.value !== "");
  return full.length > 1 ? full : joined.length > 0 ? joined : [constant("")];
}

/** Each scalar, and each empty list or object, with the keys that lead to it. */
export function* leavesOf(value: Json, path: PathKey[] = []): Generator<[PathKey[], Json]> {
  const members: [PathKey, Json][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(isObject(value) ? value : {});
  if (members.length === 0) yield [path, value];
  for (const [key, member] of members) yield* leavesOf(member, [...path, key]);
}

export function valueAt(value: Json | undefined, path: PathKey[]): Json | undefined {
  return path.reduce(
    (parent, key) =>
      (typeof key === "number" ? Array.isArray(parent) : isObject(parent)) &&
        Object.hasOwn(parent as object, key)
        ? (parent as Record<PathKey, Json>)[key]
        : undefined,
    value,
  );
}

/** The object that has these values at these paths. */
export function assemble(entries: [PathKey[], Json][]): JsonObject {
  const root: JsonObject = {};
  for (const [path, value] of entries) {
    let parent = root as Record<PathKey, Json>;
    for (const [depth, key] of path.entries()) {
      const empty = typeof path[depth + 1] === "number" ? [] : {};
      const child = depth === path.length - 1 ? value : empty;
      // Defined and not assigned, since the key may be __proto__.
      if (!Object.hasOwn(parent, key)) {
        Object.defineProperty(parent, key, {
          value: child,
          enumerable: true,
          writable: true,
          configurable: true,
        });
      }
      parent = parent[key] as Record<PathKey, Json>;
    }
  }
  return root;
}

export function argumentOf({ path }: Slot): string {
  return path.join(".");
}

/** What a slot is called: its last key, or for a word of a command the flag before it. */
export function slotName(slot: Slot, { record }: RecordedAction): string {
  const [part, at] = slot.path;
  if (record.kind !== "process" || part !== "argv") {
    return slot.path.findLast((key) => typeof key === "string") as string;
  }
  return /^--([\w-]+)=/.exec(record.argv[at as number]!)?.[1] ??
    /^--([\w-]+)$/.exec(record.argv[at as number - 1] ?? "")?.[1] ?? "";
}

/** Equal for actions that could be turns of one loop, or pages of one list. */
export function actionKind({ record, id }: RecordedAction): string {
  // What a browser does depends on all that it did before, so no two of its actions are alike.
  if (record.kind === "browser" || record.kind === "step") return `${record.kind} ${id}`;
  if (record.kind === "play") return `play ${record.target}`;
  if (record.kind === "call") return `${record.adapter} ${record.operation}`;
  const { secrets, okExit, plainOutput } = record.template;
  return JSON.stringify([record.argv[0], record.cwd, record.write, secrets, okExit, plainOutput]);
}

export function changeSelections(
  action: RecordedAction,
  change: (selection: PlaySelection) => PlaySelection,
): void {
  // Pieces can be shared between slots, so none is changed in place.
  const changed = (pieces: SlotPiece[]) =>
    pieces.map((piece) => piece.kind === "selection" ? change(piece) : piece);
  for (const slot of action.slots) slot.pieces = changed(slot.pieces);
  action.forEach &&= change(action.forEach);
  action.condition &&= change(action.condition);
  action.ask &&= { ...action.ask, data: action.ask.data.map(changed) };
  action.expectations &&= action.expectations.map(({ that, found, ...rest }) => (
    { ...rest, that: change(that), found: found && change(found) }
  ));
}

export function hasRule(action: RecordedAction): boolean {
  return action.record.rule !== undefined;
}

/** The text that was sent for each piece that is no constant. */
export function sentValuesOf({ pieces, sent }: Slot): string[] {
  const pattern = pieces
    .map((piece) => piece.kind === "constant" ? RegExp.escape(asText(piece.value)) : "(.*?)");
  return new RegExp(`^${pattern.join("")}$`, "s").exec(asText(sent ?? ""))?.slice(1) ?? [];
}
