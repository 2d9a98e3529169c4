/** Reads data out of a snapshot, in a workspace and a run alike: a Play reads what was recorded. */
import type { PageElement, Precondition } from "../../../../sdk/ts/browser.ts";
import { RoteError } from "../../../base/errors.ts";
import type { Json, JsonObject } from "../../../base/json.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { clip, oneLine, plural, shellQuote } from "../../../base/text.ts";
import { CLICKABLES, ElementTree, FIELDS, isControl } from "./elements.ts";
import { REF_ATTRIBUTE, tidyText } from "../in_page.ts";
import { type MarkupNode, parseMarkup, select, textIn } from "./markup.ts";
import type { PageCommand } from "../messages.ts";
import type { PageSnapshot } from "./observe.ts";
import { type Table, tablesIn } from "./tables.ts";

const ROLES = [
  ...FIELDS,
  ...CLICKABLES,
  ...`alert alertdialog article banner blockquote caption cell code columnheader complementary
  contentinfo definition dialog figure form grid gridcell group heading img list listitem log main
  menu menubar meter navigation note paragraph progressbar radiogroup region row rowgroup rowheader
  search separator status tablist tabpanel term time toolbar tooltip tree`.split(/\s+/),
];

const SLICES = new Map<string, (element: PageElement) => boolean>([
  ["clickable", (one) => isControl(one) && (one.clickable || CLICKABLES.includes(one.role))],
  ["links", ({ role }) => role === "link"],
  ["headings", ({ role }) => role === "heading"],
  ["forms", ({ role }) => FIELDS.includes(role) || role === "button"],
  ["errors", ({ role, invalid }) => invalid || role === "alert" || role === "alertdialog"],
]);

/** Most pages mark their error messages only by a class. */
const ERROR_CLASSES = ".error, .errors, .flash-error, .alert-danger, .invalid-feedback, .errorlist";

interface Extraction {
  value: Json;
  /** What a later page must offer for the same extraction to mean the same. */
  precondition: Precondition;
  /** Whether it leans on the page's markup, which a restyling can change. */
  usesCss: boolean;
}

/** Throws `not_found` if the page lacks what is asked for, and `usage` if no page could have it. */
export function extract(page: PageSnapshot, request: PageCommand): Extraction {
  const { what = "", within, columns } = request;
  const word = what.trim().toLowerCase();
  if (columns && word !== "table") throw new RoteError("usage", "columns choose only among tables");
  if (word === "text" && within === undefined) {
    return { value: page.text, precondition: {}, usesCss: false };
  }
  const root = parseMarkup(page.html);
  const roots = within === undefined ? [root] : select(root, within);
  if (roots.length === 0) throw new RoteError("not_found", `nothing on the page matches ${within}`);
  const usesCss = within !== undefined;
  if (word === "text") return { value: roots.map(textIn).join("\n"), precondition: {}, usesCss };
  const reader = new Reader(page, root);
  if (word === "table") {
    return { ...tableAmong(tablesIn(roots, (cell) => reader.cell(cell)), columns ?? []), usesCss };
  }
  const test = SLICES.get(word) ??
    (ROLES.includes(word) ? ({ role }: PageElement) => role === word : undefined);
  const value = test
    ? reader.elements(test, within === undefined ? undefined : roots)
    : reader.matches(roots, what.replace(/^css=/, ""));
  if (word === "errors") value.push(...reader.styledErrors(roots, value));
  // Finding no errors is a valid answer, but finding no links may mean that the page was restyled.
  const precondition = value.length > 0 && word !== "errors" ? { at_least: 1 } : {};
  return { value, precondition, usesCss: usesCss || !test };
}

function tableAmong(tables: Table[], wanted: string[]): Omit<Extraction, "usesCss"> {
  const fitting = tables.filter(({ columns }) => wanted.every((name) => columns.includes(name)));
  const [only, other] = fitting;
  if (only && !other) return { value: only.rows, precondition: { columns: only.columns } };
  const subject = wanted.length > 0 ? ` with the columns ${wanted.join(", ")}` : "";
  const lines = tables.slice(0, 10).map(({ columns, rows }) =>
    `\n  ${plural(rows.length, "row")}: ${clip(oneLine(columns.join(", ")), 160)}`
  );
  const telling = only?.columns.find((name) =>
    fitting.filter(({ columns }) => columns.includes(name)).length === 1
  );
  const count = only ? plural(fitting.length, "table") : "no table";
  const flag = telling ? `--columns ${shellQuote(telling)}` : "--columns";
  throw new RoteError("not_found", `the page has ${count}${subject}${lines.join("")}`, {
    hint: tables.length === 0
      ? "what only looks like a table is read by a CSS selector for its rows"
      : `choose one by ${flag}, or by --within CSS`,
  });
}

class Reader {
  readonly #tree: ElementTree;
  readonly #url: string;
  readonly #root: MarkupNode;
  readonly #elements: Map<string | null | undefined, PageElement>;

  constructor({ elements, url }: PageSnapshot, root: MarkupNode) {
    this.#tree = new ElementTree(elements);
    this.#url = url;
    this.#root = root;
    this.#elements = new Map(elements.filter(({ ref }) => ref).map((one) => [one.ref, one]));
  }

  elements(test: (element: PageElement) => boolean, roots?: MarkupNode[]): JsonObject[] {
    const inside = roots && new Set(roots.flatMap((root) => [root, ...marked(root)]));
    const nodes = new Map(marked(this.#root).map((one) => [one.getAttribute(REF_ATTRIBUTE), one]));
    const nodeOf = ({ ref }: PageElement) => nodes.get(ref!);
    return this.#tree.elements.filter((one) => test(one) && (!inside || inside.has(nodeOf(one)!)))
      .map((element) => this.#entry(element, nodeOf(element)));
  }

  /** What a cell of data shows: its text, or else the states of its boxes and its images' names. */
  cell(cell: MarkupNode): string {
    return tidyText(this.#contentOf(cell)) ||
      marked(cell).flatMap((node) => this.#elementOf(node) ?? [])
        .map(({ role, name, checked }) => String(checked ?? (role === "img" ? name : "")))
        .filter(Boolean).join(" ");
  }

  matches(roots: MarkupNode[], selector: string): JsonObject[] {
    const nodes = [...new Set(roots.flatMap((root) => select(root, selector)))];
    const meant = nodes.length === 0 && /^[a-z]{5,}$/i.test(selector) &&
      didYouMean(selector, [...SLICES.keys(), "table", "text", ...ROLES]);
    if (meant) throw new RoteError("not_found", `the page has no ${selector}${meant}`);
    return nodes.map((node) => {
      const attributes = [...node.attributes].filter(({ name }) => name !== REF_ATTRIBUTE);
      const byName = Object.fromEntries(attributes.map(({ name, value }) => [name, value]));
      return { ...this.#entryOf(node), attributes: byName };
    });
  }

  styledErrors(roots: MarkupNode[], known: JsonObject[]): JsonObject[] {
    const texts = known.map(({ text }) => text as string).filter(Boolean);
    return roots.flatMap((root) => select(root, ERROR_CLASSES))
      .filter((node) => select(node, `${ERROR_CLASSES}, input, select, textarea`).length === 0)
      .map((node) => this.#entryOf(node))
      .filter(({ text }) => text !== "" && !texts.some((one) => one.includes(text as string)));
  }

  /** Stored HTML has no values of fields, so they come from the elements. */
  #contentOf(node: MarkupNode): string {
    if (node.localName === "#text") return node.textContent;
    const field = ["input", "select", "textarea"].includes(node.localName) && this.#elementOf(node);
    if (field) return ` ${this.#tree.heldBy(field) ?? ""} `;
    return [...node.childNodes].map((child) => this.#contentOf(child)).join("");
  }

  #elementOf(node: MarkupNode): PageElement | undefined {
    return this.#elements.get(node.getAttribute(REF_ATTRIBUTE));
  }

  #entryOf(node: MarkupNode): JsonObject {
    const element = this.#elementOf(node);
    if (element) return this.#entry(element, node);
    const href = node.getAttribute("href");
    const url = href === null ? null : URL.parse(href, this.#url)?.href ?? null;
    return { ref: null, element_type: node.localName, text: textIn(node), url };
  }

  #entry(element: PageElement, node: MarkupNode | undefined): JsonObject {
    const { ref = null, role, name, url = null, checked, level } = element;
    const isNamed = isControl(element) && name !== "";
    const content = !isNamed && (node ? textIn(node) : this.#tree.textOf(element));
    const chosen = this.#tree.heldBy(element);
    return {
      ref,
      element_type: role === "generic" && node ? node.localName : role,
      text: content || name,
      url,
      ...chosen !== undefined && { value: chosen },
      ...checked !== undefined && { checked },
      ...level !== undefined && { level },
    };
  }
}

function marked(root: MarkupNode): MarkupNode[] {
  return select(root, `[${REF_ATTRIBUTE}]`);
}
