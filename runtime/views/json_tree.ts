/** JSON of any size as a tree. A page holds only a part of it, and links to the rest. */
import { html } from "hono/html";
import { RoteError } from "../base/errors.ts";
import { byteSize } from "../base/format.ts";
import { type Extent, extentAt, type JsonMember, membersAt } from "../base/json_outline.ts";
import { oneLine, plural } from "../base/text.ts";
import { type Markup, shown } from "./layout.ts";

const MEMBERS_AT_ONCE = 100;
const CHARACTERS = { first: 1000, later: 50_000, preview: 90 };
/** Values are unfolded from the top until this many rows show. */
const UNFOLDED_ROWS = 24;
/** A preview is redacted this far past its cut, since a secret that is cut in two is not found. */
const REDACTION_MARGIN = 8000;

/** `{path: [0, 3], from: 100}` is the fourth member of the first, from its 101st member on. */
export interface JsonTreePart {
  path: number[];
  from: number;
}

interface JsonSource {
  text: string;
  linkTo(part: JsonTreePart): string;
  redact(text: string): string;
}

export function jsonTree(source: JsonSource, part: JsonTreePart = { path: [], from: 0 }): Markup {
  const extent = extentAt(source.text, part.path);
  if (!extent) throw new RoteError("not_found", "the response has no such part");
  return html`<div class="json">${new Tree(source).contentOf(extent, part)}</div>`;
}

class Tree {
  readonly #source: JsonSource;
  #rowsLeft = UNFOLDED_ROWS;

  constructor(source: JsonSource) {
    this.#source = source;
  }

  contentOf(extent: Extent, part: JsonTreePart): Markup {
    return extent.size ? this.#members(extent, part) : this.#scalar(extent, part);
  }

  #members({ start, size = 0 }: Extent, { path, from }: JsonTreePart): Markup {
    const members = membersAt(this.#source.text, start).drop(from).take(MEMBERS_AT_ONCE).toArray();
    this.#rowsLeft -= members.length;
    const rows = members.map((member) => this.#row(member, [...path, member.position]));
    const next = from + members.length;
    return html`${rows}${next < size && this.#more({ path, from: next }, `${size - next} more`)}`;
  }

  #row(member: JsonMember, path: number[]): Markup {
    const { key, position, size } = member;
    const name = key === undefined
      ? html`<span class="position">[${position}]</span>`
      : html`<span class="key">${shown(this.#source.redact(key))}</span>`;
    const part = { path, from: 0 };
    if (!size) return html`<div>${name} ${this.#scalar(member, part)}</div>`;
    const summary = html`<summary>${name} ${this.#outline(member)}</summary>`;
    return size <= this.#rowsLeft
      ? html`<details open>${summary}${this.#members(member, part)}</details>`
      : html`<details>${summary}${this.#more(part, "Open")}</details>`;
  }

  #outline({ start, end, size = 0 }: Extent): Markup {
    const { text, redact } = this.#source;
    const count = plural(size, text[start] === "[" ? "item" : "field");
    const weight = end - start > 10_000 ? `, ${byteSize(end - start)}` : "";
    const opening = redact(text.slice(start, Math.min(end, start + REDACTION_MARGIN)));
    const preview = shown(oneLine(opening), CHARACTERS.preview);
    return html`<span class="quiet">${count}${weight} <span class="preview">${preview}</span></span>`;
  }

  #scalar({ start, end }: Extent, { path, from }: JsonTreePart): Markup {
    const literal = this.#source.text.slice(start, end);
    const isString = literal.startsWith('"');
    const whole = this.#source.redact(isString ? JSON.parse(literal) : literal);
    const limit = from + (from === 0 ? CHARACTERS.first : CHARACTERS.later);
    const next = whole.codePointAt(limit - 1)! > 0xffff ? limit + 1 : limit;
    const isCut = next < whole.length;
    const [open, close] = [isString && from === 0 ? '"' : "", isString && !isCut ? '"' : ""];
    const piece = open + shown(whole.slice(from, next), Infinity) + close;
    const more = isCut &&
      this.#more({ path, from: next }, plural(whole.length - next, "more character"));
    return html`<span class="${isString ? "string" : "literal"}">${piece}</span>${more}`;
  }

  #more(part: JsonTreePart, words: string): Markup {
    return html`<a class="more" href="${this.#source.linkTo(part)}">${words}</a>`;
  }
}
