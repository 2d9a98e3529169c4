/** The shape that a step's answers had in the recording. It holds types, and no value but a code of success. */
import {
  isJsonText,
  isObject,
  type Json,
  type JsonObject,
  type JsonType,
  own,
  parseShared,
  typeOf,
} from "../base/json.ts";
import { failureSigns, successSigns } from "./failure_signs.ts";
import type { Shape } from "./shape.ts";

/** An object with more names than this is a map, whose names are data. */
const MAX_FIELDS = 300;
const SOMETIMES = "absent";

/**
 * The types that were seen, as in `string|null`, with `absent` for a field that some objects lacked.
 * A value with nothing known within it is that text alone.
 */
type RecordedShape = string | {
  type: string;
  fields?: Record<string, RecordedShape>;
  members?: RecordedShape;
  /** The shape of the JSON within a string. */
  json?: RecordedShape;
  /** As in `Shape`, and only for a whole answer. */
  success?: JsonObject;
  failed?: string[];
};

/**
 * The shape of some answers. A field name can be private, as in `{"ada@example.com": 3}`, and the
 * shape is shared with its Play. So only names among the Play's `words` are kept, and others are
 * hashed.
 */
export function recordShape(answers: Json[], words: Set<string>): RecordedShape {
  const outline = typesOutline(answers, words);
  if (typeof outline === "string") return outline;
  const objects = answers.filter(isObject);
  const success: JsonObject = Object.assign({}, ...objects.map(successSigns));
  const signs = objects.flatMap((one) => failureSigns(one, success));
  return {
    ...outline,
    ...Object.keys(success).length > 0 && { success },
    ...signs.length > 0 && { failed: [...new Set(signs.map(({ key }) => key))] },
  };
}

/** An answer can hold millions of values, so only those are listed that have a shape to go into. */
function typesOutline(values: Json[], words: Set<string>, isSometimes = false): RecordedShape {
  const type = typesText(values, isSometimes);
  const objects = values.filter(isObject);
  const counts = new Map<string, number>();
  for (const object of objects) {
    for (const name in object) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const fields = [...counts.size > MAX_FIELDS ? [] : counts].map(([name, count]) => {
    const column = objects.values().map((one) => own(one, name)).filter((one) => one !== undefined);
    return words.has(name)
      ? [name, typesOutline([...column], words, count < objects.length)]
      : [hashOf(name), typesText(column, count < objects.length)];
  });
  const unnamed = () =>
    objects.values().flatMap((one) =>
      Object.keys(one).flatMap((name) => words.has(name) ? [] : [one[name]!])
    );
  const isMap = fields.every(([name]) => !words.has(name as string)) && unnamed().every(isObject);
  const members = values.filter(Array.isArray).flat().concat(isMap ? [...unnamed()] : []);
  const texts = words.has("fromjson") ? values.filter((value) => typeof value === "string") : [];
  const decoded = texts.every(holdsJson) ? texts.map(parseShared) : [];
  if (fields.length + members.length + decoded.length === 0) return type;
  return {
    type,
    ...fields.length > 0 && { fields: Object.fromEntries(fields) },
    ...members.length > 0 && { members: typesOutline(members, words) },
    ...decoded.length > 0 && { json: recordShape(decoded, words) },
  };
}

/** The names that a text could read as fields, bare or in quotes. */
export function wordsIn(text: string): Set<string> {
  const quoted = [...text.matchAll(/(?<=\\?["'])[^"'\\\n]{1,80}(?=\\?["'])/g)].map(([one]) => one);
  return new Set([...text.match(/[A-Za-z_]\w*/g) ?? [], ...quoted]);
}

/** Reads a recorded shape. It comes from a file, so any malformed part counts as unknown. */
export function recordedShape(outline: Json | undefined): Shape | undefined {
  const { type, fields, members, json, success, failed }: Partial<JsonObject> = isObject(outline)
    ? outline
    : { type: outline };
  if (typeof type !== "string") return undefined;
  const known = isObject(fields) ? fields : {};
  const outlineAt = (name: string) => own(known, name) ?? own(known, hashOf(name));
  const isAlways = (field: Json | undefined) =>
    field !== undefined && !String(isObject(field) ? field.type : field).includes(SOMETIMES);
  const shapes = new Map<string, Shape | undefined>();
  return {
    types: typesIn(type),
    get fieldTypes() {
      return Object.values(known).flatMap((one) => typesIn(String(isObject(one) ? one.type : one)))
        .filter((one) => one !== "null");
    },
    requiresAny: Object.values(known).some(isAlways),
    isMap: false,
    success: isObject(success) ? success : undefined,
    failed: Array.isArray(failed) ? failed.map(String) : undefined,
    size: Object.keys(known).length,
    field: (name) => shapes.getOrInsertComputed(name, () => recordedShape(outlineAt(name))),
    requires: (name) => isAlways(outlineAt(name)),
    members: () => recordedShape(members),
    decoded: () => recordedShape(json),
  };
}

function typesIn(text: string): JsonType[] {
  return text.split("|").filter((one) => one !== SOMETIMES) as JsonType[];
}

function holdsJson(text: string): boolean {
  return /^\s*[[{]/.test(text) && isJsonText(text);
}

function typesText(values: Iterable<Json>, isSometimes: boolean): string {
  return [
    ...[...new Set(Iterator.from(values).map(typeOf))].sort(),
    ...isSometimes ? [SOMETIMES] : [],
  ].join(
    "|",
  );
}

/** FNV-1a, cut to 24 bits: enough to tell one object's names apart, too few to recover one. */
function hashOf(name: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return `#${(hash >>> 8).toString(16).padStart(6, "0")}`;
}
