/** What a cell of data shows. Stored HTML has no values of fields, so they come from the elements. */
import type { PageElement } from "../../../../sdk/ts/browser.ts";
import { ElementTree } from "./elements.ts";
import { REF_ATTRIBUTE, tidyText } from "../in_page.ts";
import { type MarkupNode, select } from "./markup.ts";

export function cellReader(elements: PageElement[]): (cell: MarkupNode) => string {
  const tree = new ElementTree(elements);
  const byRef = new Map(elements.filter(({ ref }) => ref).map((one) => [one.ref, one]));
  const elementOf = (node: MarkupNode) => byRef.get(node.getAttribute(REF_ATTRIBUTE) ?? undefined);

  function contentOf(node: MarkupNode): string {
    if (node.localName === "#text") return node.textContent;
    const field = ["input", "select", "textarea"].includes(node.localName) && elementOf(node);
    return field ? ` ${tree.heldBy(field) ?? ""} ` : [...node.childNodes].map(contentOf).join("");
  }

  function signsIn(cell: MarkupNode): string {
    return select(cell, `[${REF_ATTRIBUTE}]`).flatMap((node) => elementOf(node) ?? [])
      .map(({ role, name, checked }) => String(checked ?? (role === "img" ? name : "")))
      .filter(Boolean).join(" ");
  }

  return (cell) => tidyText(contentOf(cell)) || signsIn(cell);
}
