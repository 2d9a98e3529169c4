/** Shows the part of a snapshot that an agent needs, in as few bytes as will do. */
import type { PageBody, PageElement } from "../../../../sdk/ts/browser.ts";
import { clip, oneLine, plural } from "../../../base/text.ts";
import { elementLine, ElementTree, FIELDS, isControl } from "./elements.ts";

const OUTLINE_CHARACTERS = 1100;
const EXCERPT_CHARACTERS = 120;
const MARGINS = ["navigation", "banner", "contentinfo"];
const URGENT = ["alert", "alertdialog", "dialog", "status"];

/** Exact names and controls come first. Plain text has the ref of what it stands in. */
export function findText({ elements }: PageBody, text: string): PageElement[] {
  const tree = new ElementTree(elements);
  const wanted = folded(text);
  const fits = ({ name, text, value }: PageElement) =>
    [name, text, value].some((one) => one !== undefined && folded(one).includes(wanted));
  const all = new Set(elements.filter(fits));
  const found = [...all].filter((one) =>
    isControl(one) || (
      !tree.inside(one).some((inner) => all.has(inner)) &&
      !tree.around(one).some((outer) => all.has(outer) && isControl(outer))
    )
  );
  const rank = (one: PageElement) =>
    Number(folded(one.name) === wanted) * 2 + Number(isControl(one));
  return found.sort((a, b) => rank(b) - rank(a));
}

/** A match as it is shown: with a ref, and of a long text only the part around what was asked for. */
export function shownMatch(tree: ElementTree, element: PageElement, text = ""): PageElement {
  const { name } = element;
  const start = name.length <= EXCERPT_CHARACTERS
    ? 0
    : Math.max(0, name.toLowerCase().indexOf(text.toLowerCase()) - EXCERPT_CHARACTERS / 3);
  return {
    ...element,
    ref: element.ref ?? tree.around(element).find(({ ref }) => ref)?.ref,
    name: clip((start > 0 ? "…" : "") + name.slice(start).toWellFormed(), EXCERPT_CHARACTERS),
  };
}

/** The headings and controls of a page, or of those that are `added` their text as well. */
export function pageOutline(page: PageBody, added?: string[]): string[] {
  const tree = new ElementTree(page.elements);
  const fresh = added && new Set(added);
  const isListed = (one: PageElement) =>
    fresh
      ? fresh.has(one.ref!) && (isControl(one) || one.name !== "" || tree.looseTextOf(one) !== "")
      : isControl(one) || ["heading", "table"].includes(one.role) || URGENT.includes(one.role);
  const listed = withoutRepeatedLinks(page.elements.filter(isListed));
  const lines = new Map<PageElement, string>();
  let room = OUTLINE_CHARACTERS;
  const ranks = new Map(listed.map((one) => [one, rankOf(one, tree)]));
  for (const element of listed.toSorted((a, b) => ranks.get(b)! - ranks.get(a)!)) {
    const isSpoken = URGENT.includes(element.role) && element.name === "";
    const name = isSpoken ? tree.textOf(element) : element.name || tree.looseTextOf(element);
    if (isSpoken && name === "") continue;
    const url = name === "" ? element.url : undefined;
    const line = elementLine({ ...element, name, value: tree.heldBy(element), url }, page.url, 60);
    if ((room -= line.length + 3) < 0) break;
    lines.set(element, line);
  }
  const rest = room < 0 ? [`and ${plural(listed.length - lines.size, "more element")}`] : [];
  return [...listed.flatMap((one) => lines.get(one) ?? []), ...rest];
}

function withoutRepeatedLinks(elements: PageElement[]): PageElement[] {
  const keyOf = (one: PageElement) =>
    one.url && !one.url.endsWith("#") ? `${one.name} ${one.url}` : one;
  return [...Map.groupBy(elements, keyOf).values()].map(([first]) => first!);
}

function rankOf(element: PageElement, tree: ElementTree): number {
  const around = [element, ...tree.around(element)].map(({ role }) => role);
  if (around.some((role) => URGENT.includes(role))) return 5;
  if (FIELDS.includes(element.role)) return 4;
  if (around.some((role) => MARGINS.includes(role)) || element.name === "") return 0;
  return ["heading", "button", "table"].includes(element.role) ? 3 : 2;
}

function folded(text: string): string {
  return oneLine(text).normalize("NFKC").toLowerCase();
}
