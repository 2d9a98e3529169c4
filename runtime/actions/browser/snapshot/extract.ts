/**
 * Reads data out of a snapshot. A workspace and a run share this, so a Play reads what was
 * recorded.
 */
import type { PageElement, Precondition } from "../../../../sdk/ts/browser.ts";
import { RoteError } from "../../../base/errors.ts";
import type { Json, JsonObject } from "../../../base/json.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { clip, oneLine, plural, shellQuote } from "../../../base/text.ts";
import { cellReader } from "./cells.ts";
import { CLICKABLES, ElementTree, FIELDS, isControl } from "./elements.ts";
import { REF_ATTRIBUTE } from "../in_page.ts";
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

export interface Extraction {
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
  if (word === "table") {
    return { ...tableAmong(tablesIn(roots, cellReader(page.elements)), columns ?? []), usesCss };
  }
  const reader = new Reader(page, root);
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
  throw new RoteError(
    "not_found",
    `the page has ${only ? plural(fitting.length, "table") : "no table"}${subject}${
      lines.join("")
    }`,
    {
      hint: tables.length === 0
        ? "what only looks like a table is read by a CSS selector for its rows"
        : `choose one by ${
          telling ? `--columns ${shellQuote(telling)}` : "--columns"
        }, or by --within CSS`,
    },
  );
}

class Reader {
  readonly #tree: ElementTree;
  readonly #url: string;
  readonly #nodes: Map<string | undefined, MarkupNode>;
  readonly #elements: Map<string | null | undefined, PageElement>;

  constructor({ elements, url }: PageSnapshot, root: MarkupNode) {
    this.#tree = new ElementTree(elements);
    this.#url = url;
    this.#nodes = new Map(marked(root).map((node) => [node.getAttribute(REF_ATTRIBUTE)!, node]));
    this.#elements = new Map(elements.filter(({ ref }) => ref).map((one) => [one.ref, one]));
  }

  elements(test: (element: PageElement) => boolean, roots?: MarkupNode[]): JsonObject[] {
    const inside = roots && new Set(roots.flatMap((root) => [root, ...marked(root)]));
    return this.#tree.elements
      .filter((one) => test(one) && (!inside || inside.has(this.#nodes.get(one.ref)!)))
      .map((element) => this.#entry(element, this.#nodes.get(element.ref)));
  }

  matches(roots: MarkupNode[], selector: string): JsonObject[] {
    const nodes = [...new Set(roots.flatMap((root) => select(root, selector)))];
    const meant = nodes.length === 0 && /^[a-z]{5,}$/i.test(selector) &&
      didYouMean(selector, [...SLICES.keys(), "table", "text", ...ROLES]);
    if (meant) throw new RoteError("not_found", `the page has no ${selector}${meant}`);
    return nodes.map((node) => {
      const attributes = [...node.attributes].filter(({ name }) => name !== REF_ATTRIBUTE);
      return {
        ...this.#entryOf(node),
        attributes: Object.fromEntries(attributes.map(({ name, value }) => [name, value])),
      };
    });
  }

  styledErrors(roots: MarkupNode[], known: JsonObject[]): JsonObject[] {
    const texts = known.map(({ text }) => text as string).filter(Boolean);
    return roots.flatMap((root) => select(root, ERROR_CLASSES))
      .filter((node) => select(node, `${ERROR_CLASSES}, input, select, textarea`).length === 0)
      .map((node) => this.#entryOf(node))
      .filter(({ text }) => text !== "" && !texts.some((one) => one.includes(text as string)));
  }

  #entryOf(node: MarkupNode): JsonObject {
    const element = this.#elements.get(node.getAttribute(REF_ATTRIBUTE));
    if (element) return this.#entry(element, node);
    const href = node.getAttribute("href");
    const url = href === null ? null : URL.parse(href, this.#url)?.href ?? null;
    return { ref: null, element_type: node.localName, text: textIn(node), url };
  }

  #entry(element: PageElement, node: MarkupNode | undefined): JsonObject {
    const { ref = null, role, name, url = null, checked, level } = element;
    const content = isControl(element) && name !== ""
      ? ""
      : node
      ? textIn(node)
      : this.#tree.textOf(element);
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
