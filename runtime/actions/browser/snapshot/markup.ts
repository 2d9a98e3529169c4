/** The stored HTML of a page, as far as extractions read it. */
import { parseHTML } from "linkedom";
import { reasonOf, RoteError } from "../../../base/errors.ts";
import { tidyText } from "../in_page.ts";

export interface Node {
  localName: string;
  textContent: string;
  childNodes: Iterable<Node>;
  parentElement: Node | null;
  attributes: Iterable<{ name: string; value: string }>;
  getAttribute(name: string): string | null;
  matches(selector: string): boolean;
  closest(selector: string): Node | null;
  querySelectorAll(selector: string): Iterable<Node>;
}

export function parseMarkup(html: string): Node {
  const { document } = parseHTML(`<html>${html}</html>`) as unknown as {
    document: { documentElement: Node };
  };
  return document.documentElement;
}

export function select(root: Node, selector: string): Node[] {
  try {
    return [...root.querySelectorAll(selector)];
  } catch (error) {
    throw new RoteError("usage", `${selector} is no CSS selector: ${reasonOf(error)}`);
  }
}

/** The nearest element around this one that matches. */
export function closest(node: Node, selector: string): Node | null {
  return node.parentElement?.closest(selector) ?? null;
}

export function textIn(node: Node): string {
  return tidyText(node.textContent);
}
