/** Judges what became of one field of an object: whether it is there, and whether it must be. */
import { isObject, own } from "../base/json.ts";
import { type Direction, HARMLESS, type LevelByDirection, NARROWED, RESHAPED } from "./levels.ts";
import { propertiesOf, requiredOf, type Schema } from "./schema.ts";
import type { SchemaGraph } from "./side_by_side.ts";

/** The keyword that says that a field is never sent in that direction. */
const ABSENT_IF: Record<Direction, string> = { request: "readOnly", response: "writeOnly" };

interface ComparedField {
  parent: Schema;
  /** Nothing if its parent does not describe it. */
  schema?: Schema;
  required: boolean;
  /** `readOnly` or `writeOnly`, if that keeps the field from being sent in this direction. */
  hiddenBy?: string;
  default?: unknown;
}

interface FieldChange {
  /** The rest of a sentence that starts with the field's name. */
  words: string;
  verdict: LevelByDirection;
}

export function fieldNames(old: Schema, now: Schema): Set<string> {
  const namesOf = (schema: Schema) => [...Object.keys(propertiesOf(schema)), ...requiredOf(schema)];
  return new Set([...namesOf(old), ...namesOf(now)]);
}

export function fieldOf(
  parent: Schema,
  name: string,
  { graph, direction }: { graph: SchemaGraph; direction: Direction },
): ComparedField {
  const schema = own(propertiesOf(parent), name);
  const resolved = schema && graph.resolve(schema);
  const hiddenBy = resolved?.[ABSENT_IF[direction]] ? ABSENT_IF[direction] : undefined;
  const required = requiredOf(parent).includes(name);
  return { parent, schema, required, hiddenBy, default: resolved?.default };
}

/** `isPromised` says that an answer has every field that is described, required or not. */
export function judgeField(
  old: ComparedField,
  now: ComparedField,
  isPromised: boolean,
): FieldChange | undefined {
  if (!old.schema && now.schema) {
    const words = `was added${now.required ? " and is required" : ""}`;
    return { words, verdict: now.hiddenBy ? HARMLESS : judgeArrival(old, now) };
  }
  if (old.schema && !now.schema) {
    return { words: "was removed", verdict: judgeLoss(old, now, isPromised) };
  }
  if (old.hiddenBy && !now.hiddenBy) {
    return { words: `is no longer ${old.hiddenBy}`, verdict: judgeArrival(old, now) };
  }
  if (now.hiddenBy && !old.hiddenBy) {
    return { words: `became ${now.hiddenBy}`, verdict: judgeLoss(old, now, isPromised) };
  }
  return old.required === now.required ? undefined : judgeRequirement(now);
}

function judgeRequirement({ required, schema, hiddenBy }: ComparedField): FieldChange {
  const words = `became ${required ? "required" : "optional"}`;
  if (hiddenBy) return { words, verdict: HARMLESS };
  if (!required) return { words, verdict: RESHAPED };
  if (schema) return { words, verdict: NARROWED };
  // A required name with no schema is as often a mistake in the spec as a demand of the server.
  const verdict: LevelByDirection = { request: "warning", response: "compatible" };
  return { words: `${words}, and is not described`, verdict };
}

function judgeArrival(old: ComparedField, now: ComparedField): LevelByDirection {
  const { parent } = old;
  const wasMap = isObject(parent.additionalProperties) || parent.patternProperties !== undefined ||
    isObject(parent.unevaluatedProperties);
  const wasFreeForm = !parent.properties && !isClosed(parent);
  const wasRequired = old.required && !old.hiddenBy;
  const wasInUse = wasMap || wasFreeForm || wasRequired;
  const [isDemanded, isLost] = [now.required && !wasRequired, wasRequired && !now.required];
  return {
    request: isDemanded ? "breaking" : wasInUse || hasDefault(now) ? "warning" : "compatible",
    response: isLost ? "breaking" : wasMap || isClosed(parent) ? "warning" : "compatible",
  };
}

function judgeLoss(old: ComparedField, now: ComparedField, isPromised: boolean): LevelByDirection {
  // rote lets a caller give a read-only field, since some APIs take one.
  if (old.hiddenBy) return { request: "warning", response: "compatible" };
  const request = isClosed(now.parent) && !now.schema ? "breaking" : "warning";
  return { request, response: old.required || isPromised ? "breaking" : "warning" };
}

/** A default applies to every call that was made before, as a new `limit` of 30 would. */
export function hasDefault(input: { default?: unknown }): boolean {
  return (input.default ?? null) !== null;
}

function isClosed(schema: Schema): boolean {
  return schema.additionalProperties === false || schema.unevaluatedProperties === false;
}
