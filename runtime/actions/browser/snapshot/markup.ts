/** The stored HTML of a page, as far as extractions read it. */
import { parseHTML } from "linkedom";
import { reasonOf, RoteError } from "../../../base/errors.ts";
import { tidyText } from "../in_page.ts";

export interface MarkupNode {
  localName: string;
  textContent: string;
  childNodes: Iterable<MarkupNode>;
  parentElement: MarkupNode | null;
  attributes: Iterable<{ name: string; value: string }>;
  getAttribute(name: string): string | null;
  matches(selector: string): boolean;
  closest(selector: string): MarkupNode | null;
  querySelectorAll(selector: string): Iterable<MarkupNode>;
}

export function parseMarkup(html: string): MarkupNode {
  const page = parseHTML(`<html>${html}</html>`) as unknown;
  return (page as { document: { documentElement: MarkupNode } }).document.documentElement;
}

export function select(root: MarkupNode, selector: string): MarkupNode[] {
  try {
    return [...root.querySelectorAll(selector)];
  } catch (error) {
    throw new RoteError("usage", `${selector} is no CSS selector: ${reasonOf(error)}`);
  }
}

/** The nearest element around this one that matches. */
export function closest(node: MarkupNode, selector: string): MarkupNode | null {
  return node.parentElement?.closest(selector) ?? null;
}

export function textIn(node: MarkupNode): string {
  return tidyText(node.textContent);
}
