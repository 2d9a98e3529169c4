/** Finds the item of a list that each request was made for, by the values that it sent. */
import { asText, type Json, stringifyJson } from "../../base/json.ts";
import { clip, listOf, plural } from "../../base/text.ts";
import { splitAtWords } from "../../compiler/normalize/words.ts";
import { leavesOf } from "../../compiler/normalize/actions.ts";
import { type PathKey, pathText } from "../../query/paths.ts";
import type { TargetRequest } from "./targets.ts";

/** One argument of all the requests, or one field of all the items. */
interface Column {
  path: PathKey[];
  texts: (string | undefined)[];
}

/** A field that tells the elements of the source apart. `peers` are its values in all of them. */
type KeyColumn = Column & { peers: string[] };

/** For each item, the positions of the requests that could be its own. */
type Candidates = number[][];

/** How many requests are searched for the field that explains a mismatch best. */
const SAMPLE = 20;

/**
 * Gives the requests in the order of the items, or says why they do not pair one to one. `source`
 * is the payload that the items were taken from.
 */
export function pairWithItems(
  requests: TargetRequest[],
  { items, source }: { items: Json[]; source: Json },
): TargetRequest[] | string {
  const sent = columnsOf(requests.map(({ sent }) => sent[0]!))
    .filter(({ texts }) => texts.length === 1 || new Set(texts).size > 1);
  const fields = columnsOf(items).filter(({ texts }) => !texts.includes(undefined));
  const keys = keysAmong(fields, source);
  if (items.length !== requests.length) {
    const counts = `it gives ${plural(items.length, "item")} for ${
      plural(requests.length, "request")
    }`;
    return [counts, mismatchIn(requests, sent, keys) ?? []].flat().join(": ");
  }
  const byKeys = candidatesBy(sent, keys);
  const mismatch = byKeys ? undefined : mismatchIn(requests, sent, keys);
  if (mismatch) return mismatch;
  const candidates = byKeys ?? candidatesBy(sent, fields);
  return candidates ? matchingOf(candidates)!.map((at) => requests[at]!) : requests;
}

function columnsOf(values: Json[]): Column[] {
  const columns = new Map<string, Column>();
  for (const [at, value] of values.entries()) {
    for (const [path, leaf] of leavesOf(value)) {
      if (!isTelling(leaf)) continue;
      const empty = () => ({ path, texts: Array.from(values, () => undefined) });
      columns.getOrInsertComputed(stringifyJson(path), empty).texts[at] = asText(leaf);
    }
  }
  return [...columns.values()];
}

function isTelling(leaf: Json): boolean {
  return !["", "null", "true", "false", "[]", "{}"].includes(asText(leaf));
}

/**
 * The one item `{id: 7, owner: "lab"}` of three with that owner: a call that sent "lab" may have
 * been for any of them, and one that sent 7 was for this one.
 */
function keysAmong(fields: Column[], source: Json): KeyColumn[] {
  const places = new Map<string, string[]>();
  for (const [path, leaf] of leavesOf(source)) {
    const place = path.map((key) => typeof key === "number" ? "" : key).join(".");
    places.getOrInsertComputed(place, () => []).push(asText(leaf));
  }
  const lists = [...places.values()].sort((a, b) => b.length - a.length)
    .map((texts) => ({ texts, distinct: new Set<string | undefined>(texts) }));
  return fields.flatMap((field) => {
    const own = { texts: field.texts as string[], distinct: new Set(field.texts) };
    const home = lists.find(({ distinct }) => field.texts.every((text) => distinct.has(text)));
    const isKey = [own, home ?? own].every(({ texts, distinct }) => distinct.size === texts.length);
    return isKey ? { ...field, peers: (home ?? own).texts } : [];
  });
}

/** Each argument that holds a field in every request rules out pairs. Whole values count first. */
function candidatesBy(sent: Column[], fields: Column[]): Candidates | undefined {
  let candidates: Candidates | undefined;
  for (const fits of [Object.is, holdsWord]) {
    for (const argument of sent) {
      for (const field of fields) {
        const fewer: Candidates = [];
        const isFull = field.texts.every((text, item) => {
          const open = candidates?.[item] ?? [...argument.texts.keys()];
          return (fewer[item] = open.filter((at) => fits(argument.texts[at], text))).length > 0;
        });
        if (isFull && matchingOf(fewer)) candidates = fewer;
      }
    }
  }
  return candidates;
}

function holdsWord(text: string | undefined, word: string | undefined): boolean {
  if (text === undefined || word === undefined || !text.includes(word)) return false;
  return splitAtWords(text, [word]).length > 1;
}

/** A request of its own for each item, by augmenting paths. Among equals the order is kept. */
function matchingOf(candidates: Candidates): number[] | undefined {
  const [owners, chosen] = [new Map<number, number>(), [] as number[]];
  function assign(item: number, tried: Set<number>): boolean {
    const request = candidates[item]!.find((at) => !owners.has(at)) ??
      candidates[item]!.find((at) => !tried.has(at) && assign(owners.get(at)!, tried.add(at)));
    if (request === undefined) return false;
    owners.set(request, item);
    chosen[item] = request;
    return true;
  }
  return candidates.every((_, item) => assign(item, new Set())) ? chosen : undefined;
}

/** Nothing if no request names an element of the source, so that only their order can pair them. */
function mismatchIn(requests: TargetRequest[], sent: Column[], keys: KeyColumn[]) {
  const [best] = sent.flatMap((argument) =>
    keys.map((key) => {
      const named = argument.texts.slice(0, SAMPLE)
        .filter((text) => key.peers.some((peer) => holdsWord(text, peer)));
      const whole = named.filter((text) => key.peers.includes(text!));
      return { argument, key, score: named.length + whole.length };
    })
  ).sort((a, b) => b.score - a.score);
  if (!best?.score) return undefined;
  const { argument, key } = best;
  const left = [...key.texts];
  const strays = requests.flatMap(({ label }, at) => {
    const text = argument.texts[at];
    const own = left.findIndex((one) => holdsWord(text, one));
    if (own < 0) return `${label} (${argument.path.join(".")} ${shown(text)})`;
    left.splice(own, 1);
    return [];
  });
  const field = key.path.length > 0 ? `with ${pathText(key.path)} ` : "";
  return [
    left.length > 0 && `nothing was sent for the item ${field}${someOf(left.map(shown))}`,
    strays.length > 0 && `no item is left for ${someOf(strays)}`,
  ].filter(Boolean).join(", and ");
}

function shown(text: string | undefined): string {
  return text === undefined ? "not given" : clip(JSON.stringify(text), 60);
}

function someOf(texts: string[]): string {
  const more = texts.length > 3 ? [`${texts.length - 3} more`] : [];
  return listOf([...texts.slice(0, 3), ...more], "or");
}
