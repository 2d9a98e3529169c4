/** Turns an element into descriptions that outlast its ref, and finds what a description means. */
import type { Locator, PageElement } from "../../../sdk/ts/browser.ts";
import { addressFrom, ElementTree } from "./snapshot/elements.ts";
import type { PageSnapshot } from "./snapshot/observe.ts";

const LANDMARKS = "dialog alertdialog form search navigation banner contentinfo complementary main"
  .split(" ");
const AREAS = ["group", "region", "table"];
const ITEMS = ["row", "listitem", "article", "group", "region", "form", "dialog"];
const TABLES = ["table", "grid", "treegrid"];
const COUNT = /(?<!\S)\(?\d[\d.,]*[kKM+]?\)?(?!\S)/g;
const MAX_TEXTS = 12;
const LONGEST_TEXT = 200;

type Within = NonNullable<Locator["within"]>;

export class Locators {
  readonly #tree: ElementTree;
  readonly #url: string;

  constructor({ elements, url }: PageSnapshot) {
    this.#tree = new ElementTree(elements);
    this.#url = url;
  }

  /** Links that lead to the same place count as one. */
  find(locator: Locator): PageElement[] {
    const { url, within, attributes = {} } = locator;
    const alike = this.#alike(locator);
    const crowded = this.#crowded(alike);
    const found = alike.filter((one) =>
      (url === undefined || this.#leadsTo(one, url)) &&
      Object.entries(attributes).every(([key, value]) => one.attributes?.[key] === value) &&
      (!within || this.#isWithin(one, within, crowded))
    );
    const [first] = found;
    const isOnePlace = first && this.#isPlace(first) && found.every(({ url }) => url === first.url);
    return isOnePlace ? [first] : found;
  }

  /** Role and name, if they suffice. If not, each fallback that singles the element out. */
  of(element: PageElement): Locator[] {
    const plain = { role: element.role, name: element.name };
    const singlesOut = (locator: Locator) => {
      const [only, other] = this.find(locator);
      return only && !other &&
        (only === element || (this.#isPlace(only) && only.url === element.url));
    };
    const url = this.#isPlace(element) ? [{ url: addressFrom(this.#url, element.url!) }] : [];
    const counted = url.filter(({ url }) => showsCount(element.name, url))
      .map((place) => ({ ...plain, ...place, any_count: true })).filter(singlesOut);
    if (element.name !== "" && singlesOut(plain)) return [...counted, plain];
    const attributes = Object.entries(element.attributes ?? {})
      .map(([key, value]) => ({ attributes: { [key]: value } }));
    const containers = this.#containers(element).map((within) => ({ within }));
    const neighbours = this.#neighbours(element).map((within) => ({ within }));
    const ids = attributes.filter((one) => "id" in one.attributes);
    const others = attributes.filter((one) => !ids.includes(one));
    // An element whose role is unique on the page is not described by what is around it.
    const fallbacks = singlesOut(plain)
      ? [...url, ...others, {}]
      : [...containers, ...url, ...neighbours, ...others, ...ids];
    return [...counted, ...fallbacks.map((one) => ({ ...plain, ...one })).filter(singlesOut)];
  }

  #alike({ role, name, url, any_count: anyCount }: Locator): PageElement[] {
    const read = anyCount && url !== undefined ? withoutCounts : (text: string) => text;
    return this.#tree.elements.filter((one) =>
      one.ref !== undefined && one.role === role &&
      (name === undefined || read(one.name) === read(name))
    );
  }

  /** The elements that contain more than one of these. */
  #crowded(alike: PageElement[]): Set<PageElement> {
    const [seen, crowded] = [new Set<PageElement>(), new Set<PageElement>()];
    for (const around of alike.flatMap((one) => this.#tree.around(one))) {
      (seen.has(around) ? crowded : seen).add(around);
    }
    return crowded;
  }

  #isWithin(element: PageElement, within: Within, crowded: Set<PageElement>): boolean {
    const { role, name, has, column, levels } = within;
    const around = this.#tree.around(element).slice(0, levels)
      .filter((one) => one.role === role && (name === undefined || one.name === name));
    if (has === undefined) return around.length > 0;
    // The text of another row must not vouch for this one.
    return (levels ? around : around.slice(0, 1))
      .some((one) =>
        !crowded.has(one) && this.#textsIn(one).includes(has) &&
        (column === undefined || this.#headersOver(has, one).includes(column))
      );
  }

  #containers(element: PageElement): Within[] {
    return this.#tree.around(element)
      .filter(({ role, name }) => LANDMARKS.includes(role) || (name !== "" && AREAS.includes(role)))
      .map(({ role, name }) => name === "" ? { role } : { role, name });
  }

  /** The texts of the row, or whatever else holds this element and none of its twins. */
  #neighbours(element: PageElement): Within[] {
    const crowded = this.#crowded(this.#alike({ role: element.role, name: element.name }));
    const own = this.#tree.around(element).filter((one) => !crowded.has(one));
    const item = own.find(({ role }) => ITEMS.includes(role));
    const holder = item ?? own.at(-1);
    if (!holder) return [];
    const hasWords = (text: string) => Number(/\p{L}{2}/u.test(text));
    return [...new Set(this.#textsIn(holder))]
      .filter((text) => text !== element.name && text.length <= LONGEST_TEXT)
      .sort((a, b) => hasWords(b) - hasWords(a)).slice(0, MAX_TEXTS)
      .map((has) => {
        // The column is noted too, since "ada" may be one row's title and another's owner.
        const [column] = this.#headersOver(has, holder);
        const levels = !item && { levels: own.length };
        return { role: holder.role, has, ...column && { column }, ...levels };
      });
  }

  /**
   * The headers of the columns in which a row has this text. The tree knows no spans, so only a
   * header row with as many cells is used.
   */
  #headersOver(text: string, row: PageElement): string[] {
    const tree = this.#tree;
    const table = row.role === "row" && tree.around(row).find(({ role }) => TABLES.includes(role));
    if (!table) return [];
    const cells = tree.childrenOf(row);
    const headers = tree.inside(table).filter(({ role }) => role === "row")
      .map((one) => tree.childrenOf(one))
      .find((all) =>
        all.length === cells.length && all.some(({ role }) => role === "columnheader")
      );
    return (headers ?? [])
      .filter((_, at) => [cells[at]!.name, ...this.#textsIn(cells[at]!)].includes(text))
      .map((header) => header.name || tree.textOf(header)).filter(Boolean);
  }

  #textsIn(element: PageElement): string[] {
    return this.#tree.inside(element).map(({ name }) => name).filter(Boolean);
  }

  #leadsTo(element: PageElement, url: string): boolean {
    return element.url !== undefined && element.url === URL.parse(url, this.#url)?.href;
  }

  /** Whether a link leads to another page. One to `#` or to a script only runs its handler. */
  #isPlace({ url }: PageElement): boolean {
    return url !== undefined && /^https?:/.test(url) && !url.endsWith("#") &&
      url !== this.#url.split("#")[0];
  }
}

/**
 * Whether a name has a count that may change, as "Issues 12" does. Not if the address ends in a
 * number too, as that of "Page 2" does.
 */
function showsCount(name: string, url: string): boolean {
  const [count, other] = name.match(COUNT) ?? [];
  return count !== undefined && other === undefined && /\p{L}/u.test(withoutCounts(name)) &&
    !/\d/.test(url.split("/").findLast(Boolean) ?? "");
}

function withoutCounts(name: string): string {
  return name.replace(COUNT, "").replace(/ +/g, " ").trim();
}
