/** Says what a response holds in a few lines, so that an agent need not read all of it. */
import { isObject, type Json, typeOf } from "../base/json.ts";
import { clip, oneLine } from "../base/text.ts";

const LONGEST_SHAPE = 420;
const TELLING_KEYS = ["id", "number", "key", "name", "title", "login", "label", "status", "state"];

/** The keys of a value, and the size of its lists: `{items: [12 × {id, name}], total}`. */
export function previewShape(value: Json): string {
  const deep = outline(value, 2);
  return clip(oneLine(deep.length <= LONGEST_SHAPE ? deep : outline(value, 1)), LONGEST_SHAPE);
}

function outline(value: Json, depth: number): string {
  if (Array.isArray(value)) {
    return value.length === 0 ? "[]" : `[${value.length} × ${outline(value[0]!, depth)}]`;
  }
  if (!isObject(value)) return typeOf(value);
  if (depth === 0) return "{…}";
  const members = Object.entries(value).slice(0, 100).map(([key, member]) =>
    Array.isArray(member) || isObject(member) ? `${key}: ${outline(member, depth - 1)}` : key
  );
  return `{${members.join(", ")}}`;
}

/** A query that shows the telling part of a large value. */
export function queryToTry(value: Json): string {
  if (typeof value === "string") return ".[:400]";
  if (Array.isArray(value)) return `.[:5]${isObject(value[0]) ? ` | map(${pick(value[0])})` : ""}`;
  if (!isObject(value)) return ".";
  const isRecord = TELLING_KEYS.some((key) => Object.hasOwn(value, key));
  const list = Object.entries(value)
    .find(([key, member]) =>
      /^[A-Za-z_]\w{0,80}$/.test(key) && Array.isArray(member) && member.length > 0
    );
  return list && !isRecord ? `.${list[0]}${queryToTry(list[1]).slice(1)}` : pick(value);
}

function pick(value: Record<string, Json>): string {
  const plain = Object.keys(value).filter((key) => /^[A-Za-z_]\w{0,40}$/.test(key));
  const telling = TELLING_KEYS.filter((key) => plain.includes(key));
  const keys = (telling.length > 0 ? telling : plain).slice(0, 4);
  return keys.length > 0 ? `{${keys.join(", ")}}` : "keys[:20]";
}
