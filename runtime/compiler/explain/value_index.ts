/** Where a value stands in what the agent had seen: in a response, or in what a query showed of one. */
import { asText, isJsonText, isObject, type Json, parseJson } from "../../base/json.ts";
import {
  leavesOf,
  type PlaySelection,
  type RecordedAction,
  valueAt,
} from "../normalize/actions.ts";
import { type PathKey, queryPath } from "../../query/paths.ts";
import { capturesOfMarks } from "./printed_marks.ts";
import { splitAtWords } from "./words.ts";

const AS_JSON = ".stdout.text | fromjson";
const AS_LINE = '.stdout.text | rtrimstr("\\n")';
const AS_LINES = '.stdout.text | split("\\n") | map(select(. != ""))';

const AS_WORDS = `${AS_LINES} | map([scan("\\\\S+")])`;

export interface IndexedDocument {
  action: RecordedAction;
  /** The query that gives `value` from the action's answer. */
  prefix: string;
  value: Json;
  /** It can be the origin of what comes after this place in time. */
  order: number;
  /** Set if it is what a query of the agent's showed. */
  query?: number;
  /** That query only took the first few items, as `.[:5]` does. */
  isPeek?: boolean;
}

export interface ValueLocation {
  document: IndexedDocument;
  path: PathKey[];
}

export class ValueIndex {
  readonly #byText = new Map<string, ValueLocation[]>();
  readonly #byAct = new Map<number, IndexedDocument>();
  /** Every document, so that a pasted list can be looked for. */
  readonly documents: IndexedDocument[] = [];

  constructor(actions: RecordedAction[]) {
    for (const action of actions) {
      const document = documentOf(action);
      this.#byAct.set(action.id, document);
      this.add(document);
      if (document.prefix !== AS_LINE && document.prefix !== AS_LINES) continue;
      const captures = capturesOfMarks(valueAt(action.value, ["stdout", "text"]) as string);
      for (const { query, mark } of captures) {
        this.add({ ...document, prefix: query, value: { value: mark } });
      }
      this.#addWords(document, captures.map(({ mark }) => mark));
    }
  }

  /** A hash or an id is often only one word of a line that a process printed. */
  #addWords(lines: IndexedDocument, captured: string[]): void {
    const value = ([lines.value].flat() as string[]).map((line) => [...line.match(/\S+/g) ?? []]);
    const isId = (word: string, [line]: PathKey[]) =>
      value[line as number]!.length > 1 && /\d/.test(word) && isUnlikelyCoincidence(word) &&
      !captured.includes(word);
    this.add({ ...lines, prefix: AS_WORDS, value }, isId);
  }

  add(document: IndexedDocument, counts = (_text: string, _path: PathKey[]) => true): void {
    this.documents.push(document);
    for (const [path, value] of leavesOf(document.value)) {
      if (!isValue(value) || !counts(asText(value), path)) continue;
      this.#byText.getOrInsert(asText(value), []).push({ document, path });
    }
  }

  /** Where a value had appeared before an action. */
  before(action: RecordedAction, value: Json | undefined): ValueLocation[] {
    const all = value !== undefined && isValue(value) ? this.#byText.get(asText(value)) ?? [] : [];
    return all.filter(({ document }) => document.order < Math.floor(action.order));
  }

  anywhere(text: string): ValueLocation[] {
    return this.#byText.get(text) ?? [];
  }

  /** The distinctive values that a text holds as whole words, the longest first and none within another. */
  within(action: RecordedAction, text: string, counts = isUnlikelyCoincidence): string[] {
    const bounds = [...text.matchAll(/[\p{L}\p{N}_]+|[^\s]/gu)].slice(0, MAX_WORDS);
    const found: string[] = [];
    for (let first = 0; first < bounds.length; first++) {
      const slice = (last: number) =>
        text.slice(bounds[first]!.index, bounds[last]!.index + bounds[last]![0].length);
      for (let last = Math.min(bounds.length, first + LONGEST_QUOTE) - 1; last >= first; last--) {
        const part = slice(last);
        if (
          !this.#byText.has(part) || !counts(part) || this.before(action, part).length === 0
        ) continue;
        found.push(part);
        first = last;
        break;
      }
    }
    return [...new Set(found)];
  }

  /** Where a value had appeared only as a part of a longer text, as an id does in an address. */
  around(action: RecordedAction, part: string): ValueLocation | undefined {
    for (const text of this.#byText.keys()) {
      if (!text.includes(part) || splitAtWords(text, [part]).length === 1) continue;
      const [first] = this.before(action, text);
      if (first) return first;
    }
  }

  /** The place that a typed selection names, if it is a plain path. */
  locate({ source, query }: PlaySelection): ValueLocation | undefined {
    const document = this.#byAct.get(source);
    const spaced = query.replace(/\s*\|\s*/g, " | ");
    if (!document || !spaced.startsWith(document.prefix)) return undefined;
    const path = queryPath(spaced.slice(document.prefix.length) || ".");
    return path && valueAt(document.value, path) !== undefined ? { document, path } : undefined;
  }

  of(action: RecordedAction): IndexedDocument {
    return this.#byAct.get(action.id)!;
  }
}

const MAX_WORDS = 4000;
const LONGEST_QUOTE = 40;

export function isValue(value: Json): boolean {
  if (typeof value === "string") return value !== "";
  return value !== null && typeof value !== "boolean" && !Array.isArray(value) && !isObject(value);
}

/** Whether two of these are unlikely to be equal by chance. */
export function isUnlikelyCoincidence(text: string): boolean {
  if (/^-?[\d.]+$/.test(text)) return text.replace(/0+$|\D/g, "").length >= 4;
  return text.length >= 12 || (text.length >= 5 && /\d/.test(text)) ||
    (text.length >= 8 && /[\s/_@-]/.test(text));
}

/** In written text, two words in a row are evidence enough. */
export function isQuotable(text: string): boolean {
  return isUnlikelyCoincidence(text) || /\S\s\S/.test(text);
}

function documentOf(action: RecordedAction): IndexedDocument {
  const text = action.record.kind === "process" && !action.forEach
    ? valueAt(action.value, ["stdout", "text"])
    : undefined;
  // An extraction runs with its page, but showed its values only when it was made.
  const order = action.record.kind === "browser" ? action.at : action.order;
  // A page holds nearly every word that an agent could type, and so is the origin of none.
  if (action.record.kind === "browser" && action.record.op !== "extract") {
    return { action, order, prefix: ".result", value: valueAt(action.value, ["result"]) ?? null };
  }
  if (typeof text !== "string") {
    const value = action.record.kind === "process" ? null : action.value;
    return { action, order, prefix: "", value };
  }
  if (/^\s*[[{]/.test(text) && isJsonText(text)) {
    return { action, order, prefix: AS_JSON, value: parseJson(text) };
  }
  const lines = text.split("\n").filter(Boolean);
  return lines.length === 1 && text.replace(/\n$/, "") === lines[0]
    ? { action, order, prefix: AS_LINE, value: lines[0]! }
    : { action, order, prefix: AS_LINES, value: lines };
}
