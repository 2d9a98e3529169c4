/** Takes the snapshot of a page: its accessibility tree, its visible HTML and its text. */
import type { Frame, JSHandle, Page } from "playwright-core";
import type { PageBody, PageElement } from "../../../../sdk/ts/browser.ts";
import { RoteError } from "../../../base/errors.ts";
import { ElementTree, isControl } from "./elements.ts";
import { type ElementFacts, inPage, type PageCapture, tidyText } from "../in_page.ts";

export const CAPTURE_ENGINE = "rote-capture";
const LARGEST_MIB = 32;
const FRAME_MILLISECONDS = 1000;
const LONGEST_DERIVED_NAME = 200;
const TOGGLES = ["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"];

/** A node as Playwright gives it. */
interface AriaNode {
  role: string;
  name?: string;
  text?: string;
  ref?: string;
  cursor?: string;
  level?: number;
  checked?: boolean | "mixed";
  selected?: boolean;
  expanded?: boolean;
  disabled?: boolean;
  invalid?: boolean | string;
  children?: AriaTree;
}

type AriaTree = (AriaNode | string)[];

export type PageSnapshot = Pick<PageBody, "url" | "title" | "elements" | "text" | "html">;

export async function observe(page: Page, timeout: number): Promise<PageSnapshot> {
  const nodes = await treeOf(page, timeout);
  const [main, ...others] = await Promise.all([
    captureOf(page.mainFrame(), timeout),
    // A frame that has not loaded is empty in the tree too.
    ...page.frames().filter((frame) => frame.parentFrame() && frame.url() !== "")
      .map((frame) => captureOf(frame, FRAME_MILLISECONDS).catch(() => undefined)),
  ]);
  const facts = Object.assign({}, main.facts, ...others.map((one) => one?.facts));
  const elements = flatten(nodes, facts, 0);
  nameByContent(elements);
  const refs = new Set(elements.map(({ ref }) => ref));
  const shown = others.filter((one) => one && Object.keys(one.facts).some((ref) => refs.has(ref)));
  const captures = [main, ...shown] as PageCapture[];
  const allText = tidyText(captures.map(({ text }) => text).join("\n"));
  const allHtml = captures.map(({ html }) => html).join("\n");
  return { url: page.url(), title: main.title, elements, text: allText, html: allHtml };
}

async function treeOf(page: Page, timeout: number): Promise<AriaTree> {
  const unloaded = page.frames().filter((frame) => frame.parentFrame() && frame.url() === "");
  const hidden = await Promise.all(unloaded.map((one) => hideFrame(one).catch(() => undefined)));
  try {
    return await page.ariaSnapshotJSON({ mode: "ai", timeout }) as AriaTree;
  } finally {
    await Promise.allSettled(hidden.map((one) => one?.evaluate(inPage("it.cancel()"))));
  }
}

/**
 * Playwright waits for the document of each frame that is visible, and a lazy frame may never get
 * one. An animation hides it meanwhile, and leaves the markup alone.
 */
async function hideFrame(frame: Frame): Promise<JSHandle> {
  await using element = await frame.frameElement();
  return await element.evaluateHandle(
    inPage('it.animate({ visibility: ["hidden", "hidden"] }, { fill: "forwards" })'),
  );
}

async function captureOf(frame: Frame, timeout: number): Promise<PageCapture> {
  const json = (await frame.locator(`${CAPTURE_ENGINE}=all`).textContent({ timeout }))!;
  if (json.length <= LARGEST_MIB * 2 ** 20) return JSON.parse(json);
  throw new RoteError("call_failed", `the page is over the limit of ${LARGEST_MIB} MiB`);
}

function flatten(nodes: AriaTree, facts: PageCapture["facts"], depth: number): PageElement[] {
  return nodes.flatMap((node) => {
    if (typeof node === "string") return { depth, role: "text", name: node };
    const known = node.ref === undefined ? undefined : facts[node.ref];
    const children = known?.field || known?.concealed ? [] : node.children ?? [];
    return [elementOf(node, depth, known), ...flatten(children, facts, depth + 1)];
  });
}

function elementOf(node: AriaNode, depth: number, facts: ElementFacts | undefined): PageElement {
  const { ref, role, level } = node;
  // A field that the capture missed may be one for a password.
  const isField = facts ? facts.field || facts.concealed : role === "textbox";
  const given = node.name ?? facts?.name;
  const element: PageElement = {
    depth,
    ref,
    role,
    name: given ?? (isField ? "" : node.text ?? ""),
    text: given !== undefined && !isField && node.text !== given ? node.text : undefined,
    value: isField && facts && !facts.concealed ? node.text : undefined,
    url: facts?.url,
    level,
    checked: node.checked ?? (TOGGLES.includes(role) ? false : undefined),
    selected: node.selected || undefined,
    expanded: node.expanded || undefined,
    disabled: node.disabled || undefined,
    invalid: node.invalid ? true : undefined,
    password: facts?.password,
    attributes: facts?.attributes,
  };
  if (node.cursor === "pointer" && ref && !isControl(element)) element.clickable = true;
  return element;
}

/** A box that only a script makes clickable has no accessible name, and is known by what it says. */
function nameByContent(elements: PageElement[]): void {
  const tree = new ElementTree(elements);
  for (const element of elements.filter(({ clickable, name }) => clickable && name === "")) {
    element.name = tree.textOf(element).slice(0, LONGEST_DERIVED_NAME).toWellFormed();
  }
}
