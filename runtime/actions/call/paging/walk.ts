/** The state of one walk through a list, and the checks that hold whichever way its pages lead on. */
import type { Outgoing } from "../../../adapters/protocol.ts";
import { canonicalJson, isObject, type Json, type JsonObject } from "../../../base/json.ts";
import type { Delivery } from "../delivery.ts";
import { argumentValue, isPosition, startsAtTop, withValue } from "./paging_arguments.ts";
import type { PagingArgument, PagingRole } from "./paging_arguments.ts";
import type { PageReader } from "./items.ts";
import { type NextPageHints, nextPageHints } from "./next_page_hints.ts";
import { isForeign, type ListPage } from "./page.ts";
import {
  countIn,
  flagsOf,
  isNothing,
  saysMore,
  totalOf,
  truncationField,
} from "./page_metadata.ts";

const LIMIT_MIB = 256;
/** Requests beyond `maxPages`, which only find out how a list is paged or that it has ended. */
const SPARE_REQUESTS = 8;
const ID = /^(_?id|uu?id|gid|sid|sha)$/i;

/** The request for a page: one that the server gave, or all the arguments of one. */
export type NextPageRequest = { outgoing: Outgoing } | { arguments: JsonObject };

/** A page as it arrived. */
export interface FetchedPage extends ListPage {
  delivery: Delivery;
  /** The arguments that it was asked for with, or else those of the last page that had some. */
  sent: JsonObject;
  hints: NextPageHints;
}

/** Nothing shows how the list goes on, or that it ends. The user can state that. */
export class UnknownScheme extends Error {}

/** An `UnknownScheme` where nothing shows that there are more items, either. */
export class NoEvidence extends UnknownScheme {}

export class FailedPage extends Error {
  constructor(readonly delivery: Delivery) {
    super(delivery.problem);
  }

  get status(): number | undefined {
    return this.delivery.reply.http?.status;
  }
}

interface WalkTerms {
  controls: PagingArgument[];
  given: JsonObject;
  reader: PageReader;
  maxPages: number;
  /** The user has stated the scheme, and so knows what a 206 or a repeated item means. */
  isStated: boolean;
  /** Takes the place of the total that a page seems to give. */
  totalOf?(page: FetchedPage): Promise<number | undefined>;
  fetch(next: NextPageRequest): Promise<Delivery>;
}

export class PageWalk {
  readonly controls: PagingArgument[];
  readonly given: JsonObject;
  readonly items: Json[] = [];
  /** The page that was last taken. */
  last!: FetchedPage;
  pages = 0;
  /** How many items the server counts. */
  total?: number;
  /** How many items come before the first that was asked for, if that is known. */
  skipped?: number;
  readonly #terms: WalkTerms;
  readonly #asked = new Set<string>();
  readonly #pages = new Set<string>();
  readonly #items = new Set<string>();
  #bytes = 0;
  #requests = 0;

  constructor(terms: WalkTerms) {
    this.#terms = terms;
    this.controls = terms.controls;
    this.given = terms.given;
    const moved = this.controls.filter((one) => isPosition(one) && !startsAtTop([one], this.given));
    const [only] = moved.length === 1 && moved[0]!.role === "offset" ? moved : [];
    this.skipped = moved.length === 0 ? 0 : only && countIn(argumentValue(only, this.given));
  }

  having(role: PagingRole): PagingArgument[] {
    return this.controls.filter((one) => one.role === role);
  }

  /** The page size that the caller asked for. The server may send fewer. */
  get size(): number | undefined {
    return this.having("size").map((one) => countIn(argumentValue(one, this.given))).find(Boolean);
  }

  /** The keys that lead to the items, unless a query chose them. */
  get listPath(): string[] | undefined {
    return this.#terms.reader.path;
  }

  get isTotalMet(): boolean {
    return this.skipped !== undefined && this.total !== undefined &&
      this.skipped + this.items.length === this.total;
  }

  async begin(delivery: Delivery): Promise<void> {
    this.#asked.add(canonicalJson(this.given));
    await this.take(await this.#read(delivery, this.given, false));
  }

  hasAsked(next: NextPageRequest): boolean {
    return this.#asked.has(keyOfRequest(next));
  }

  /** Fetches a page without taking its items. `wasPromised` says that the last page announced it. */
  async ask(next: NextPageRequest, wasPromised = false): Promise<FetchedPage> {
    if (++this.#requests > this.#terms.maxPages + SPARE_REQUESTS) throw this.#tooMany();
    this.#asked.add(keyOfRequest(next));
    const sent = "arguments" in next ? next.arguments : this.last.sent;
    return await this.#read(await this.#terms.fetch(next), sent, wasPromised);
  }

  /** Like `ask`, with the caller's arguments and one of them changed. */
  askWith(control: PagingArgument, value: Json, wasPromised = false): Promise<FetchedPage> {
    return this.ask({ arguments: withValue(this.given, control, value) }, wasPromised);
  }

  /** Whether a page has come before, even if a count or a time within its items has moved on. */
  isRepeat({ items }: ListPage): boolean {
    return items.length > 0 && this.#pages.has(items.map(itemKey).join());
  }

  /** Adds a page's items, or the `fresh` ones among them. */
  async take(page: FetchedPage, fresh?: Json[]): Promise<void> {
    if (!fresh && this.isRepeat(page)) {
      throw new UnknownScheme("a page that repeats an earlier one");
    }
    await this.#noteTotal(page);
    // An item that is added meanwhile pushes the end of one page onto the start of the next.
    fresh ??= page.items.slice(page.items.every(hasId) ? this.overlapWith(page) : 0);
    const texts = this.#terms.isStated ? [] : fresh.filter(hasId).map(canonicalJson);
    if (texts.some((text) => this.#items.has(text))) {
      throw new Error(
        "an item that came on two pages, so the order changed and others may be missing",
      );
    }
    if (fresh.length > 0 && ++this.pages > this.#terms.maxPages) throw this.#tooMany();
    for (const text of texts) this.#items.add(text);
    for (const item of fresh) this.items.push(item);
    this.#pages.add(page.items.map(itemKey).join());
    this.last = page;
  }

  /** How many items at the start of a page are the last that were taken. */
  overlapWith({ items }: ListPage): number {
    const tail = items.length > 0 ? this.items.slice(-items.length).map(canonicalJson) : [];
    const head = items.map(canonicalJson);
    const from = tail.findIndex((_, at) => tail.slice(at).every((one, n) => one === head[n]));
    return from < 0 ? 0 : tail.length - from;
  }

  /** Throws if what the server said contradicts the end that was found. */
  finish(): void {
    if (saysMore(this.last)) {
      throw new UnknownScheme("a page that says there is more, but not how to ask for it");
    }
    // Gitea counts commits before it filters them by date, and says in a header where they end.
    if (flagsOf(this.last, "header\\.hasmore").includes(false)) return;
    const count = (this.skipped ?? Infinity) + this.items.length;
    if (this.total !== undefined && count < this.total) {
      throw new UnknownScheme(`only ${count} of the ${this.total} items that the server counts`);
    }
  }

  async #read(delivery: Delivery, sent: JsonObject, wasPromised: boolean): Promise<FetchedPage> {
    if (delivery.problem) throw new FailedPage(delivery);
    this.#bytes += delivery.payload.length;
    if (this.#bytes > LIMIT_MIB * 2 ** 20) {
      throw new Error(`pages that are over the limit of ${LIMIT_MIB} MiB`);
    }
    const { reader, isStated } = this.#terms;
    if (delivery.reply.http?.status === 206 && !isStated) {
      throw new UnknownScheme("HTTP 206, which is only a part of the list");
    }
    const page = await reader.read(delivery, wasPromised);
    const canCount = this.controls.some(({ role }) => role === "number" || role === "offset");
    // An unrelated `season: {next: null}` must not end a list whose pages can be counted.
    page.fields = page.fields.filter((field) => {
      const mayEnd = /(last|\.done)$/.test(field.path)
        ? field.value === true
        : isNothing(field.value);
      return !(canCount && mayEnd && isForeign(field, page));
    });
    const hints = nextPageHints(page, this.controls, sent);
    // Gitea calls each page of a tree but the last `truncated`. Its total will show what is missing.
    const isCounted = this.skipped !== undefined && (totalOf(page) ?? 0) > page.items.length &&
      canCount;
    const cut = truncationField(page, isCounted || Boolean(hints.arguments ?? hints.address));
    if (cut) throw new Error(`a list that the server has cut short (${cut})`);
    return { ...page, delivery, sent, hints };
  }

  async #noteTotal(page: FetchedPage): Promise<void> {
    const sizes = this.having("size").map(({ name }) => name);
    const total = this.#terms.totalOf ? await this.#terms.totalOf(page) : totalOf(page, sizes);
    if (total === undefined || total === this.total) return;
    if (this.total === undefined) {
      if (this.items.length === 0) this.total = total;
      return;
    }
    // Some totals count only the page, or what is left from the page on.
    const isOwnLength = total === page.items.length && this.total <= this.items.length;
    const isRest = total + this.items.length === this.total || page.items.length + total === 0;
    if (isOwnLength || isRest) return;
    throw new Error(
      `a total that went from ${this.total} to ${total}, so the list changed while it was read`,
    );
  }

  #tooMany(): Error {
    return new Error(
      `more than ${this.#terms.maxPages} pages; --max-pages N, or all_pages.max_pages in a Play, raises the cap`,
    );
  }
}

function keyOfRequest(next: NextPageRequest): string {
  return "outgoing" in next ? next.outgoing.preview().request : canonicalJson(next.arguments);
}

function hasId(item: Json): boolean {
  return isObject(item) && Object.keys(item).some((key) => ID.test(key));
}

/** Whether any of the items is not among the known ones. */
export function hasOthers(items: Json[], known: Json[]): boolean {
  const keys = new Set(known.map(itemKey));
  return items.some((item) => !keys.has(itemKey(item)));
}

export function itemKey(item: Json): string {
  return canonicalJson(isObject(item) ? item.id ?? item : item);
}
