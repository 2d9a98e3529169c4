/** Reads the items of each page. A page that cannot be read is an error, and never an empty list. */
import { failureSigns, successSigns } from "../../../answers/failure_signs.ts";
import { isObject, parseJson, stringifyJson } from "../../../base/json.ts";
import type { Json, JsonObject } from "../../../base/json.ts";
import { clip } from "../../../base/text.ts";
import { evaluateOne, type ReferenceScope } from "../../../query/evaluate.ts";
import type { Delivery } from "../delivery.ts";
import {
  findList,
  headerFields,
  type ListPage,
  listsIn,
  normalizeName,
  type PageField,
  pageFields,
  valueAtPath,
} from "./page.ts";
import { isNothing, saysMore, totalOf } from "./page_metadata.ts";

/** What a page may hold when it leaves an empty list out, as Google's APIs do. */
const ENVELOPE =
  /^(kind|etag|object|ok|success|odatacontext|selflink|requestid)$|^(links|responsemetadata)|page|paging|pagination|cursor|token|next|prev|total|count|limit|offset|size|more|start/;

const LATER_PAGES: PageField = { label: "header link", path: "header.hasmore", value: true };

interface ItemRules {
  /** A query for the list within a page. */
  query?: string;
  scope: ReferenceScope;
  /** The operation is known to give a list. */
  isPaged: boolean;
  /** Its pages lead on by a token, so that the last one may hold nothing at all. */
  hasCursor: boolean;
}

/** A page that reports an error, or holds no list. */
export class UnreadablePage extends Error {}

export class PageReader {
  readonly #rules: ItemRules;
  /** The keys that lead to the items, once a page has shown them. */
  path?: string[];
  #earlier: PageField[] = [];
  /** The first page that had items. It shows how this API reports success. */
  #good?: JsonObject;

  constructor(rules: ItemRules) {
    this.#rules = rules;
  }

  /** `wasPromised` says that the page before announced this one. */
  async read({ payload, reply }: Delivery, wasPromised: boolean): Promise<ListPage> {
    const value = unpaired(parseJson(payload));
    const list = await this.#listIn(value, payload);
    const items = Array.isArray(list) ? list : [];
    const body = { items, fields: pageFields(value, items) };
    const name = this.path?.at(-1);
    const fields = [...body.fields, ...headerFields(reply.http?.headers)];
    if (reply.hasLaterPages) fields.push(LATER_PAGES);
    const page = { name: name && normalizeName(name), items, fields };
    if (isObject(value)) this.#requireSuccess(value, items.length > 0);
    if (Array.isArray(list)) {
      this.#earlier = body.fields;
      return page;
    }
    // Go writes an empty list as null, and some servers answer 204. A 200 with no body is neither.
    const isNoContent = value === null && !wasPromised && reply.http !== undefined &&
      (reply.http.status === 204 || !reply.http.isEmpty);
    if (isNoContent) return page;
    if (isObject(value) && (list ?? null) === null && this.#isLeftOut(body, wasPromised)) {
      return page;
    }
    const where = this.#rules.query ?? (this.path?.length ? `.${this.path.join(".")}` : undefined);
    throw new UnreadablePage(
      `an answer that holds no list${where ? ` at ${where}` : ""}: ${clip(payload, 200)}`,
    );
  }

  #requireSuccess(page: JsonObject, hasItems: boolean): void {
    if (hasItems) this.#good ??= page;
    const good = this.#good ?? {};
    const signs = failureSigns(page, successSigns(good))
      .filter(({ key, isPlain }) => isPlain || (!hasItems && page[key] !== good[key]));
    if (signs.length === 0) return;
    const said = signs.map(({ key }) => `${key}: ${clip(stringifyJson(page[key]!), 200)}`);
    throw new UnreadablePage(`a page that is an error (${said.join(", ")})`);
  }

  async #listIn(value: Json, payload: string): Promise<Json | undefined> {
    const { query, scope } = this.#rules;
    if (query === undefined) {
      this.path ??= findList(value);
      return this.path && valueAtPath(value, this.path);
    }
    const lists = listsIn(value);
    const label = `--items ${query}`;
    const text = await evaluateOne(payload, query, { scope, label }).catch((error) => {
      if (lists.every(({ length }) => length === 0) && error.code !== "invalid_query") {
        return "null";
      }
      throw error;
    });
    const list = parseJson(text);
    if (!Array.isArray(list)) return list;
    // Offsets and ends are counted from the items, so they must be all that the page holds.
    const sameLength = lists.filter(({ length }) => length === list.length);
    if (lists.length > 0 && sameLength.length === 0 && !isMapOf(value, list)) {
      throw new Error(`${label}, which changes the list; filter the result instead`);
    }
    // `.items // []` must not make an empty list of a page that has none.
    if (list.length === 0 && sameLength.length === 0 && !isMapOf(value, list)) return undefined;
    return sameLength.find((one) => stringifyJson(one) === stringifyJson(list)) ?? list;
  }

  /**
   * Whether a page with no list means an empty one. `{"resultSizeEstimate": 0}` does, and
   * `{"message": "Try later"}` does not.
   */
  #isLeftOut(page: ListPage, wasPromised: boolean): boolean {
    const isKnown = ({ path, value }: PageField) =>
      isNothing(value) || (!Array.isArray(value) && (
        isObject(value) || ENVELOPE.test(path) ||
        this.#earlier.some((one) => one.path === path && one.value === value)
      ));
    const isNull = page.fields.some(({ label, path, value }) =>
      value === null && (this.path ? label === this.path.join(".") : !ENVELOPE.test(path))
    );
    // A page that states its emptiness may have other fields, as a FHIR bundle with a total of 0
    // does.
    const isStated = this.path ? isNull && !wasPromised : totalOf(page) === 0;
    if (isStated) return !page.fields.some(({ path }) => /message|detail|reason/.test(path));
    const isImplied = isNull || this.#rules.hasCursor || totalOf(page) === 0 ||
      saysMore(page) === false;
    return this.#rules.isPaged && isImplied && page.fields.every(isKnown);
  }
}

/** The World Bank's pages are `[{"page": 1, "pages": 3}, [ITEMS]]`. */
function unpaired(value: Json): Json {
  if (!Array.isArray(value) || value.length !== 2) return value;
  const [meta, items] = value;
  const isPair = isObject(meta) && "page" in meta && (Array.isArray(items) || items === null);
  return isPair ? { meta, items: items ?? [] } : value;
}

/** Whether the page has an object with one member for each item, as `{"12": {…}, "13": {…}}`. */
function isMapOf(value: Json, list: Json[]): boolean {
  return isObject(value) &&
    (Object.keys(value).length === list.length ||
      Object.values(value).some((member) => isMapOf(member, list)));
}
