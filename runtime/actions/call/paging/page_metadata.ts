/** What a page says about the rest of its list: that more follow, how many, or that some were cut. */
import { isObject, type Json, stringifyJson } from "../../../base/json.ts";
import { clip } from "../../../base/text.ts";
import { fieldsLike, type ListPage, type PageField } from "./page.ts";

export const MORE = "(has|is)?more(items|results|records|data|pages|rows|entries|elements)?" +
  "(available|incollection|exists?)?|hasnext(page)?|hasadditional\\w*|exceededtransferlimit";
const LAST = "islast|last|lastpage|islastpage|endofstream|endoflist|nomore\\w*";
const TRUNCATED = "\\w*truncated";
const CUT =
  "(is)?(incomplete|partial)\\w*|timedout|terminatedearly|\\w*limit(reached|exceeded|hit)|" +
  "(is)?capped|overflow|toomany\\w*";
const CUT_WORDS = /incomplete|partial|truncat|timed?.?out/i;

/** In order of preference: Datadog's `total_count` ignores the filter. */
export const TOTALS = [
  "(total)?filtered(count|total)|recordsfiltered",
  "total(count|items|elements|results?|size|records|entries|rows|hits|matches)(count)?|" +
  "total(item|record|row)count|odatacount|numfound|nbhits|numbermatched|recordstotal",
];
/** Where `total` and `count` are about the list, and not a sum of money or a number of shards. */
const ABOUT_THE_LIST =
  /^((meta|metadata|paging|pagination|page|pageinfo|info|resultinfo|header|attr|data|result|response|hits)\.)*(total|count|total\.value)$/;

export function flagsOf(page: ListPage, names: string): boolean[] {
  return fieldsLike(page, names).flatMap(({ value }) => flagIn(value) ?? []);
}

export function flagIn(value: Json): boolean | undefined {
  if (value === true || value === "true" || value === 1) return true;
  if (value === false || value === "false" || value === 0) return false;
}

/** Whether the page says in so many words that more follow, or that none do. */
export function saysMore(page: ListPage): boolean | undefined {
  const isLast = [...fieldsLike(page, LAST), ...page.fields.filter(({ path }) => path === "done")];
  const remaining = fieldsLike(page, "remaining(itemcount|items|count|records|results)");
  const said = [
    ...flagsOf(page, MORE),
    // Datastore says `moreResults: "NOT_FINISHED"` or `"NO_MORE_RESULTS"`.
    ...fieldsLike(page, MORE).flatMap(({ value }) =>
      /^(yes$|no$|no_more|more_|not_finished)/i.test(typeof value === "string" ? value : "")
        ? !/^no(_|$)/i.test(value as string)
        : []
    ),
    ...isLast.flatMap(({ value }) => typeof value === "boolean" ? !value : []),
    ...remaining.flatMap(({ value }) => countIn(value) === undefined ? [] : countIn(value)! > 0),
    // AWS says `IsTruncated` for "more follow". Elsewhere `truncated: false` says nothing of pages.
    ...flagsOf(page, "istruncated"),
  ];
  return said.length > 0 ? said.includes(true) : undefined;
}

/**
 * How many items there are in all, if the page says. `perPage` has the names of the size arguments:
 * a `count` among them is no total.
 */
export function totalOf(page: ListPage, perPage: string[] = []): number | undefined {
  // Elasticsearch stops counting at 10,000, and says so.
  if (fieldsLike(page, "total\\.relation").some(({ value }) => value === "gte")) return undefined;
  const near = page.fields.filter(({ path }) => ABOUT_THE_LIST.test(path));
  const counts = (fields: PageField[]) => fields.flatMap(({ value }) => countIn(value) ?? []);
  // The larger of two totals wins: Gitea's `total_count` can count just the page, unlike its
  // header.
  const total = [
    ...TOTALS.map((names) => fieldsLike(page, names)),
    near.filter(({ path }) => !path.endsWith("count")),
    page.name ? fieldsLike(page, `total${page.name}|${page.name}?(total|count)`) : [],
  ].map((fields) => Math.max(-1, ...counts(fields))).find((count) => count >= page.items.length);
  if (total !== undefined || perPage.includes("count")) return total;
  // `count` is the total in Django's pages and the page's own length in DynamoDB's.
  return counts(near).find((count) => count > page.items.length);
}

export function pageCountOf(page: ListPage): number | undefined {
  const names = "totalpages?(count)?|pagecount|pages|lastpage|(nb|num|numberof)pages|pages\\.total";
  return fieldsLike(page, names).flatMap(({ value }) => countIn(value) ?? [])[0];
}

export function countIn(value: Json | undefined): number | undefined {
  const isDigits = ["number", "string"].includes(typeof value) && /^\d{1,15}$/.test(String(value));
  return isDigits ? Number(value) : undefined;
}

/**
 * The field by which a page admits that items are missing. `truncated` does not count if there is a
 * next page.
 */
export function truncationField(page: ListPage, hasNext: boolean): string | undefined {
  const isSet = ({ value }: PageField) => value === true || value === "true";
  const hasWords = ({ value }: PageField) =>
    (typeof value === "string" || Array.isArray(value)) && CUT_WORDS.test(stringifyJson(value));
  const [cut] = [
    ...fieldsLike(page, hasNext ? CUT : `${CUT}|${TRUNCATED}`).filter(isSet),
    ...fieldsLike(page, "status|state|status\\.type|warnings?").filter(hasWords),
    ...fieldsLike(page, "incomplete\\w*|unreachable\\w*|shards\\.failed")
      .filter(({ value }) => !isNothing(value) && value !== "false"),
    ...fieldsLike(page, "(is)?complete").filter(({ value }) => value === false && !hasNext),
  ];
  return cut && `${cut.label}: ${clip(stringifyJson(cut.value), 200)}`;
}

/** The values by which APIs say "none": Twitter's last cursor is 0, and Slack's is empty. */
export function isNothing(value: Json): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isObject(value)) return Object.values(value).every(isNothing);
  return [null, false, "", 0, "0", -1].includes(value as string);
}
