/**
 * Finds signs that a list goes on, in an answer that nothing declares to be a page. Only plain words
 * count: an order may be `done: false`, and have the status "incomplete".
 */
import { isObject, type Json } from "../../../base/json.ts";
import { listIn } from "./first_page.ts";
import { headerFields, normalizeName, type PageField, pageFields, valueAtPath } from "./page.ts";
import { countIn, flagIn, isNothing, MORE, TOTALS } from "./page_metadata.ts";

const METADATA_PREFIX =
  /^((header|pageinfo|meta|metadata|responsemetadata|paging|pagination|pages?|links|cursors?|info)\.)+/;
const FLAG = new RegExp(
  `^(${MORE}|(is|results?|list)?(truncated|capped)|partial(results)?|incompleteresults|(results?)?limit(reached|hit))$`,
);
const LAST = /^(islast|islastpage|lastpage|endoflist)$/;
const NEXT_PAGE =
  /^((odata)?next(page|records|results)?\.?(token|cursor|marker|url|uri|link|href|offset|after)?|continuation(token)?|lastevaluatedkey)$/;
const TOTAL = new RegExp(`^(${TOTALS.join("|")}|total|count|total\\.value)$`);
const PAGES = /^(totalpages|lastpage)$/;
const LEFT = /^remaining(itemcount|items|count|records|results)?$/;

interface SignOfMore {
  /** The field's name, as `normalizeName` gives it. */
  name: string;
  label: string;
  /** False for a `total` that is no number of items, such as 19.99. */
  saysMore: boolean;
}

/** What came with the payload. */
export interface ResponseMetadata {
  hasNext?: boolean;
  status?: number;
  headers?: Record<string, string>;
}

/** `place` leads to a list, or to an object with one. Nothing if there is no list. */
export function signsOfMore(
  answer: Json,
  place: string[],
  { hasNext, status, headers }: ResponseMetadata = {},
): SignOfMore[] | undefined {
  const found = listIn(valueAtPath(answer, place) ?? null);
  if (!found) return undefined;
  const { items } = found;
  const path = [...place, ...found.path];
  const main = listIn(answer)?.path ?? path;
  // What the whole answer says is about its main list, and not about the `tags` beside that.
  const isMain = String(main) === String(path);
  const holders = path.map((_, depth) => path.slice(0, depth)).filter((keys) =>
    isMain || keys.some((key, depth) => key !== main[depth])
  );
  const inBody = holders.flatMap((keys) => pageFields(valueAtPath(answer, keys)!, items));
  const fields = [...inBody, ...isMain ? headerFields(headers) : []];
  const list = normalizeName(path.at(-1) ?? "");
  return [
    ...isMain && hasNext ? [{ name: "link", label: "header link", saysMore: true }] : [],
    ...isMain && status === 206 ? [{ name: "status", label: "HTTP 206", saysMore: true }] : [],
    ...fields.flatMap((field) => signOfMoreIn(field, items.length, list) ?? []),
  ];
}

function signOfMoreIn({ path, label, value }: PageField, length: number, list: string) {
  const name = path.replace(METADATA_PREFIX, "");
  const count = countIn(value) ?? 0;
  if (TOTAL.test(name) || name === `total${list}`) {
    return countIn(value) === length ? undefined : { name, label, saysMore: count > length };
  }
  const saysMore = FLAG.test(name) || name === `${list}truncated`
    ? flagIn(value)
    : NEXT_PAGE.test(name)
    ? !isNothing(value) && (name !== "next" || !isObject(value))
    : (LAST.test(name) && value === false) || (PAGES.test(name) && count > 1) ||
      (LEFT.test(name) && count > 0);
  return saysMore ? { name, label, saysMore } : undefined;
}
