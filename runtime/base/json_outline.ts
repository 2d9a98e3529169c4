/**
 * Locates values in valid JSON text without parsing it. That needs no memory, and keeps the digits
 * of numbers and the order of keys.
 */
import { stringEnd } from "./nesting.ts";

const [QUOTE, COMMA] = [0x22, 0x2c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const FILLER = /[\s,:]*/y;
const SCALAR = /[^\s,\]}]+/y;

/** Where a value lies in the text. */
export interface Extent {
  start: number;
  end: number;
  /** How many members it has, if it is a list or an object. */
  size?: number;
}

export interface JsonMember extends Extent {
  position: number;
  /** Undefined for an item of a list. */
  key?: string;
}

/** The value that a path of positions leads to: `[1, 0]` is the first member of the second. */
export function extentAt(text: string, positions: number[]): Extent | undefined {
  let found: Extent | undefined;
  for (const position of positions) {
    found = membersAt(text, found?.start ?? pastFiller(text, 0)).drop(position).next().value;
    if (!found) return undefined;
  }
  return found ?? extentFrom(text, pastFiller(text, 0));
}

/** The members of the list or object at offset `start`. A scalar has none. */
export function* membersAt(text: string, start: number): Generator<JsonMember, undefined> {
  const isObject = text[start] === "{";
  if (!isObject && text[start] !== "[") return;
  let at = pastFiller(text, start + 1);
  for (let position = 0; !"]}".includes(text.charAt(at)); position++) {
    const keyEnd = isObject ? stringEnd(text, at) : at;
    const key = isObject ? JSON.parse(text.slice(at, keyEnd)) : undefined;
    const extent = extentFrom(text, pastFiller(text, keyEnd));
    yield { ...extent, position, key };
    at = pastFiller(text, extent.end);
  }
}

function extentFrom(text: string, start: number): Extent {
  if (text[start] === '"') return { start, end: stringEnd(text, start) };
  if (text[start] === "[" || text[start] === "{") return containerFrom(text, start);
  SCALAR.lastIndex = start;
  return { start, end: SCALAR.test(text) ? SCALAR.lastIndex : text.length };
}

function containerFrom(text: string, start: number): Extent {
  let depth = 1;
  let commas = 0;
  let at = start + 1;
  for (; depth > 0 && at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = stringEnd(text, at) - 1;
    else if (code === OPEN_LIST || code === OPEN_OBJECT) depth++;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === COMMA && depth === 1) commas++;
  }
  const isEmpty = pastFiller(text, start + 1) === at - 1;
  return { start, end: at, size: isEmpty ? 0 : commas + 1 };
}

function pastFiller(text: string, at: number): number {
  FILLER.lastIndex = at;
  FILLER.test(text);
  return FILLER.lastIndex;
}
