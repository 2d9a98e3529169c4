/** Finds which of many short strings a text holds, in one pass over a part of it. */

export const ANCHOR_LENGTH = 12;

const GRAM = 6;
/** Sampling a text at this stride hits a gram (a substring of `GRAM`) of each anchor in it. */
const STRIDE = ANCHOR_LENGTH - GRAM + 1;
const BUCKETS = 2 ** 20;
/** Up to this many characters in all, to search for each anchor costs less than to build the table. */
const CHEAP_SEARCH = 20_000_000;

export class AnchorIndex<Item> {
  readonly #items = new Map<string, Item[]>();
  /** The anchors that are not in the table yet, and are searched for one by one. */
  #plain: string[] = [];
  readonly #table = new Map<number, string[]>();
  #isFilled: Uint8Array | undefined;
  #searched = 0;

  add(item: Item, anchors: string[]): void {
    for (const anchor of new Set(anchors)) {
      if (!this.#items.has(anchor)) this.#plain.push(anchor);
      this.#items.getOrInsert(anchor, []).push(item);
    }
  }

  /** The items that have an anchor in the text. */
  within(text: string): Item[] {
    this.#searched += (text.length + 200) * this.#plain.length;
    if (this.#searched > CHEAP_SEARCH && this.#plain.length > 4) this.#fillTable();
    const found = this.#plain.filter((anchor) => text.includes(anchor));
    const isFilled = this.#isFilled;
    for (let at = 0; isFilled && at + GRAM <= text.length; at += STRIDE) {
      const bucket = bucketOf(text, at);
      if (!isFilled[bucket]) continue;
      const near = text.slice(Math.max(0, at - STRIDE), at + ANCHOR_LENGTH);
      for (const anchor of this.#table.get(bucket)!) if (near.includes(anchor)) found.push(anchor);
    }
    if (found.length === 0) return [];
    return [...new Set([...new Set(found)].flatMap((anchor) => this.#items.get(anchor)!))];
  }

  #fillTable(): void {
    this.#searched = 0;
    for (const anchor of this.#plain.filter(({ length }) => length === ANCHOR_LENGTH)) {
      for (let at = 0; at < STRIDE; at++) {
        const bucket = bucketOf(anchor, at);
        (this.#isFilled ??= new Uint8Array(BUCKETS))[bucket] = 1;
        this.#table.getOrInsert(bucket, []).push(anchor);
      }
    }
    this.#plain = this.#plain.filter(({ length }) => length < ANCHOR_LENGTH);
  }
}

function bucketOf(text: string, start: number): number {
  let hash = 0;
  for (let at = start; at < start + GRAM; at++) hash = Math.imul(hash, 131) + text.charCodeAt(at);
  return (hash ^ hash >>> 17) & (BUCKETS - 1);
}
