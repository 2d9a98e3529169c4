/** Where a value stands in what the agent had seen: in a response, or in what a query showed of one. */
import { asText, isJsonText, isObject, type Json, parseJson, stringsIn } from "../../base/json.ts";
import { type PlaySelection, type RecordedAction, valueAt } from "./actions.ts";
import { type PathKey, queryPath } from "../../query/paths.ts";
import { capturesOfMarks } from "./printed_marks.ts";
import { splitAtWords } from "./words.ts";

const AS_JSON = ".stdout.text | fromjson";
export const AS_LINE = '.stdout.text | rtrimstr("\\n")';
export const AS_LINES = '.stdout.text | split("\\n") | map(select(. != ""))';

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
  /** That query chose or computed something. One that only reshapes is the origin of nothing. */
  decides?: boolean;
  /** That query only took the first few items, as `.[:5]` does. */
  isPeek?: boolean;
  /** That query read several responses, of which `action` is the last. */
  isAggregate?: boolean;
}

export interface ValueLocation {
  document: IndexedDocument;
  path: PathKey[];
}

/** Holds only the values that a request or a query could have taken, so that its size follows theirs. */
export class ValueIndex {
  readonly #byText = new Map<string, ValueLocation[]>();
  readonly #byAction = new Map<number, IndexedDocument[]>();
  readonly #words = new Set<string>();

  /** `queries` are those that the agent typed. */
  constructor(actions: RecordedAction[], queries: string[] = []) {
    for (const { slots, record, condition, forEach } of actions) {
      const locators = record.kind === "browser" ? stringsIn(record.locators as Json ?? []) : [];
      const typed = [...slots.flatMap(({ pieces }) => pieces), condition ?? [], forEach ?? []]
        .flat()
        .flatMap((piece) => "query" in piece ? piece.query : []);
      for (const text of [...slots.map(({ sent }) => asText(sent ?? "")), ...locators, ...typed]) {
        this.#want(text);
      }
    }
    for (const query of queries) this.#want(query);
    for (const action of actions) {
      const document = documentOf(action);
      this.#add(document);
      if (action.record.kind === "call" && !action.write) this.#addMentions(document);
      if (document.prefix !== AS_LINE && document.prefix !== AS_LINES) continue;
      const captures = capturesOfMarks(valueAt(action.value, ["stdout", "text"]) as string);
      for (const { query, mark } of captures) {
        this.#add({ ...document, prefix: query, value: { value: mark } });
      }
      this.#addWords(document, captures.map(({ mark }) => mark));
    }
  }

  #want(text: string): void {
    for (const word of text.match(WORD) ?? []) this.#words.add(word);
  }

  /** "Fixes #2, #4" in the body of what was read is a list of two numbers. */
  #addMentions(document: IndexedDocument): void {
    for (const key of ["body", "description", "message"]) {
      const text = valueAt(document.value, [key]);
      if (text === undefined || (text !== null && typeof text !== "string")) continue;
      const value = [...(text ?? "").matchAll(/#([0-9]{1,9})\b/g)].map(([, digits]) => ({
        number: Number(digits),
      }));
      const prefix = `[.${key} // "" | scan("#([0-9]{1,9})\\\\b") | {number: (.[0] | tonumber)}]`;
      this.#add({ ...document, prefix, value });
    }
  }

  /** A hash or an id is often only one word of a line that a process printed. */
  #addWords(lines: IndexedDocument, captured: string[]): void {
    const value = ([lines.value].flat() as string[]).map((line) => [...line.match(/\S+/g) ?? []]);
    const isId = (word: string, [line]: PathKey[]) =>
      value[line as number]!.length > 1 && /\d/.test(word) && isUnlikelyCoincidence(word) &&
      !captured.includes(word);
    this.#add({ ...lines, prefix: AS_WORDS, value }, isId);
  }

  addView(document: IndexedDocument): void {
    this.#add(document, () => document.decides === true);
  }

  #add(document: IndexedDocument, counts = (_text: string, _path: PathKey[]) => true): void {
    this.#byAction.getOrInsert(document.action.id, []).push(document);
    const isWanted = (word?: string) => word === undefined || this.#words.has(word);
    eachScalar(document.value, (value, path) => {
      const text = typeof value === "number" ? JSON.stringify(value) : asText(value);
      if (!isWanted(FIRST_WORD.exec(text)?.[0])) return;
      if (!isWanted(LAST_WORD.exec(text.slice(-200))?.[1]) || !counts(text, path)) return;
      this.#byText.getOrInsert(text, []).push({ document, path: [...path] });
    });
  }

  /** What a query gave on an action's answer, if it was run. */
  view(action: RecordedAction, prefix: string): Json | undefined {
    if (prefix === "") return action.value;
    const known = this.#byAction.get(action.id)?.find((one) => one.prefix === prefix);
    if (known || prefix !== AS_LINES) return known?.value;
    const text = valueAt(action.value, ["stdout", "text"]);
    return typeof text === "string" ? text.split("\n").filter(Boolean) : undefined;
  }

  /** Where a value had appeared before an action. */
  before(action: RecordedAction, value: Json | undefined): ValueLocation[] {
    const all = value !== undefined && isValue(value) ? this.#byText.get(asText(value)) ?? [] : [];
    return all.filter(({ document }) => document.order < Math.floor(action.order));
  }

  /** The values that a text holds as whole words, and none within another. */
  within(action: RecordedAction, text: string): string[] {
    const bounds = [...text.matchAll(/[\p{L}\p{N}_]+|[^\s]/gu)].slice(0, MAX_WORDS);
    const found: string[] = [];
    for (let first = 0; first < bounds.length; first++) {
      const slice = (last: number) =>
        text.slice(bounds[first]!.index, bounds[last]!.index + bounds[last]![0].length);
      for (let last = Math.min(bounds.length, first + LONGEST_QUOTE) - 1; last >= first; last--) {
        const part = slice(last);
        if (!this.#byText.has(part) || this.before(action, part).length === 0) continue;
        found.push(part);
        first = last;
        break;
      }
    }
    return [...new Set(found)];
  }

  /** Where a value had appeared only as a part of a longer text, as an id does in an address. */
  around(action: RecordedAction, part: string): ValueLocation[] {
    const found: ValueLocation[] = [];
    for (const [document] of this.#byAction.values()) {
      const { order, action: { exchanges } } = document!;
      if (order >= Math.floor(action.order)) continue;
      if (exchanges.length === 1 && !exchanges[0]!.payload.includes(part)) continue;
      eachScalar(document!.value, (value, path) => {
        if (typeof value !== "string" || !value.includes(part)) return;
        if (splitAtWords(value, [part]).length > 1) {
          found.push({ document: document!, path: [...path] });
        }
      });
    }
    return found;
  }

  /** The place that a typed selection names, if it is a plain path. */
  locate({ source, query }: PlaySelection): ValueLocation | undefined {
    const document = this.#byAction.get(source)?.[0];
    const spaced = query.replace(/\s*\|\s*/g, " | ");
    if (!document || !spaced.startsWith(document.prefix)) return undefined;
    const path = queryPath(spaced.slice(document.prefix.length) || ".");
    return path && valueAt(document.value, path) !== undefined ? { document, path } : undefined;
  }

  of(action: RecordedAction): IndexedDocument {
    return this.#byAction.get(action.id)![0]!;
  }
}

const MAX_WORDS = 4000;
const LONGEST_QUOTE = 40;
const WORD = /[\p{L}\p{N}]{1,40}/gu;
const FIRST_WORD = /[\p{L}\p{N}]{1,40}/u;
const LAST_WORD = /(?<![\p{L}\p{N}])([\p{L}\p{N}]{1,40})[^\p{L}\p{N}]*$/u;

/** `path` is reused from one call to the next, so that a large response costs no array for each value. */
function eachScalar(
  value: Json,
  visit: (value: Json, path: PathKey[]) => void,
  path: PathKey[] = [],
) {
  if (isValue(value)) return visit(value, path);
  const keys = Array.isArray(value) ? value.keys() : Object.keys(isObject(value) ? value : {});
  for (const key of keys) {
    path.push(key);
    eachScalar((value as Record<PathKey, Json>)[key]!, visit, path);
    path.pop();
  }
}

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
