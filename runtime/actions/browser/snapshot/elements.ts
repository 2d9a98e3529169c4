/** Reads the flat list of a page's elements as the tree that it is. */
import type { Locator, PageElement } from "../../../../sdk/ts/browser.ts";
import { clip, oneLine } from "../../../base/text.ts";

export const FIELDS = "textbox searchbox combobox listbox checkbox radio switch slider spinbutton"
  .split(" ");
export const CLICKABLES = [
  ..."button link tab menuitem menuitemcheckbox menuitemradio treeitem".split(" "),
  ..."checkbox radio switch option".split(" "),
];

export function isControl({ ref, role, clickable }: PageElement): boolean {
  return ref !== undefined && (clickable || FIELDS.includes(role) || CLICKABLES.includes(role));
}

export function isRef(word: string): boolean {
  return /^(f\d+)?e\d+$/.test(word);
}

export class ElementTree {
  readonly elements: PageElement[];
  readonly #parents = new Map<PageElement, PageElement>();
  readonly #places = new Map<PageElement, number>();

  constructor(elements: PageElement[]) {
    this.elements = elements;
    const trail: PageElement[] = [];
    for (const [at, element] of elements.entries()) {
      trail[element.depth] = element;
      this.#places.set(element, at);
      if (element.depth > 0) this.#parents.set(element, trail[element.depth - 1]!);
    }
  }

  /** The element's ancestors, the nearest first. */
  around(element: PageElement): PageElement[] {
    const found: PageElement[] = [];
    for (let one = this.#parents.get(element); one; one = this.#parents.get(one)) found.push(one);
    return found;
  }

  inside(element: PageElement): PageElement[] {
    const start = this.#places.get(element)! + 1;
    let end = start;
    while (this.elements[end] && this.elements[end]!.depth > element.depth) end++;
    return this.elements.slice(start, end);
  }

  childrenOf(element: PageElement): PageElement[] {
    return this.inside(element).filter(({ depth }) => depth === element.depth + 1);
  }

  /** Up to so many elements on either side, and itself. */
  near(element: PageElement, count: number): PageElement[] {
    const at = this.#places.get(element)!;
    return this.elements.slice(Math.max(0, at - count), at + count + 1);
  }

  /** The text that stands directly in it, between its elements. */
  looseTextOf(element: PageElement): string {
    return this.childrenOf(element).filter(({ role }) => role === "text")
      .map(({ name }) => name).join(" … ");
  }

  /** What a field holds, or the options that are chosen in a list. */
  heldBy(element: PageElement): string | undefined {
    if (element.value !== undefined || !FIELDS.includes(element.role)) return element.value;
    const chosen = this.inside(element).filter(({ selected }) => selected);
    return chosen.map(({ name }) => name).join(", ") || undefined;
  }

  /** The text of an element, from the names of its leaves. */
  textOf(element: PageElement): string {
    const inside = this.inside(element);
    const leaves = inside.filter(({ depth }, at) => (inside[at + 1]?.depth ?? 0) <= depth);
    return leaves.map(({ name, text }) => text ?? name).filter(Boolean).join(" ");
  }
}

/** The refs of the elements that are new, or that read otherwise than before. */
export function changedRefs(before: PageElement[], after: PageElement[]): string[] {
  const earlier = statesOf(before);
  return [...statesOf(after)].filter(([ref, state]) => earlier.get(ref) !== state)
    .map(([ref]) => ref);
}

function statesOf(elements: PageElement[]): Map<string, string> {
  const tree = new ElementTree(elements);
  return new Map(
    elements.filter(({ ref }) => ref).map((one) => {
      const { name, text, checked, selected, expanded, disabled, invalid } = one;
      const content = [name || tree.looseTextOf(one), text, tree.heldBy(one)];
      return [one.ref!, [...content, checked, selected, expanded, disabled, invalid].join("\n")];
    }),
  );
}

export function elementLabel({ role, name }: Pick<Locator, "role" | "name">, longest = 80): string {
  return name ? `${role} ${JSON.stringify(clip(oneLine(name), longest))}` : role;
}

/** One line for an element. Links to the page's own origin show their path. */
export function elementLine(element: PageElement, pageUrl: string, longest = 80): string {
  const { ref, value, text, url, checked, password } = element;
  const flags = (["selected", "expanded", "disabled", "invalid"] as const)
    .filter((flag) => element[flag]);
  return [
    ref,
    elementLabel(element, longest),
    password && "(password)",
    (value ?? text) && `= ${JSON.stringify(clip(oneLine(value ?? text!), 40))}`,
    checked !== undefined && `(${checked === true ? "checked" : checked || "unchecked"})`,
    ...flags.map((flag) => `(${flag})`),
    url && clip(oneLine(addressFrom(pageUrl, url)), 60),
  ].filter(Boolean).join(" ");
}

export function addressFrom(pageUrl: string, url: string): string {
  const { origin } = new URL(pageUrl);
  return url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
}

export function describeLocator(locator: Locator): string {
  const { url, within, attributes = {} } = locator;
  return [
    elementLabel(locator, 200),
    url && `to ${url}`,
    within &&
    `in ${within.has === undefined ? "the" : "a"} ${elementLabel(within, 200)}`,
    within?.has !== undefined && `that has ${JSON.stringify(within.has)}`,
    within?.column && `under ${JSON.stringify(within.column)}`,
    ...Object.entries(attributes).map(([key, value]) => `with ${key}=${JSON.stringify(value)}`),
  ].filter(Boolean).join(" ");
}
