/** Reading stored pages. */
import type { PageBody, PageElement } from "../../../sdk/ts/browser.ts";
import { RoteError } from "../../base/errors.ts";
import { byteSize } from "../../base/format.ts";
import { asText, type Json, type JsonObject, stringifyJson } from "../../base/json.ts";
import { byteLength, clip, oneLine, plural } from "../../base/text.ts";
import { lineOf, Tree } from "../../actions/browser/snapshot/elements.ts";
import { findText, shownMatch } from "../../actions/browser/snapshot/find.ts";
import { extractFrom, storedPage } from "../../actions/browser/recording.ts";
import { substitute } from "../../query/evaluate.ts";
import { currentWorkspace } from "../../workspace/locate.ts";
import { workspaceScope } from "../../workspace/scope.ts";
import { command, responseNumber } from "./command.ts";
import { wholeNumber } from "./input.ts";

const MATCHES = 10;
const SHOWN_CHARACTERS = 1000;

export const commands = [
  command({
    name: "browser-find",
    takes: "@N",
    tooMany: "give what to look for as --text 'two words'",
    summary: "Find elements in a stored page, and show their refs",
    flags: {
      text: {
        value: "TEXT",
        help: "Those whose name, text or value holds this, in any letter case",
      },
      ref: { value: "REF", help: "The one with this ref" },
      context: { value: "K", help: "Show so many elements before and after each" },
      limit: { value: "N", help: `The most matches to show (${MATCHES})` },
      literal: { help: "Take $name and @N{…} as typed" },
    },
    examples: ["rote browser-find @1 --text search", "rote browser-find @1 --ref e12 --context 2"],
    async run([address], flags, { home, workspace: asked }) {
      if ((flags.text === undefined) === (flags.ref === undefined)) {
        throw new RoteError("usage", "browser-find needs either --text TEXT or --ref REF");
      }
      const workspace = await currentWorkspace(home, asked);
      const id = responseNumber(address!);
      const { page } = storedPage(workspace, id);
      const typed = flags.text ?? flags.ref!;
      const wanted = flags.literal
        ? typed
        : asText(await substitute(typed, workspaceScope(workspace)));
      const found = flags.text === undefined ? withRef(page, wanted, id) : findText(page, wanted);
      const tree = new Tree(page.elements);
      const around = wholeNumber("context", flags.context, [0, 1000]) ?? 0;
      const shown = found.slice(0, wholeNumber("limit", flags.limit) ?? MATCHES);
      const entryOf = (element: PageElement) => {
        const { ref = null, role, name, url, value, checked } = shownMatch(tree, element, wanted);
        return { ref, role, name, url, value: value && clip(value, 120), checked };
      };
      const blocks = shown.map((match) =>
        tree.near(match, around).map((one) =>
          (around === 0 ? "" : one === match ? "> " : "  ") +
          lineOf(shownMatch(tree, one, wanted), page.url, 120)
        ).join("\n")
      );
      const more = found.length > shown.length
        ? [`and ${found.length - shown.length} more; --limit shows them`]
        : [];
      return {
        data: () => ({
          id,
          total: found.length,
          matches: shown.map((one) => ({
            ...entryOf(one),
            ...around > 0 && { context: tree.near(one, around).map(entryOf) },
          })),
        }),
        text: [...blocks, ...more].join(around > 0 ? "\n--\n" : "\n") ||
          `nothing in @${id} has that text`,
      };
    },
  }),
  command({
    name: "browser-extract",
    takes: "@N WHAT",
    tooMany: "a selector is one word: put it in single quotes",
    summary:
      "Keep a part of a stored page as a new @N: text, table, a role, CSS, or clickable, links, headings, forms or errors",
    flags: {
      within: { value: "CSS", help: "Only from the elements that this selects" },
      columns: { value: "A,B", help: "Of several tables, the one with these headers" },
      literal: { help: "Take $name and @N{…} as typed" },
    },
    examples: [
      "rote browser-extract @2 table",
      "rote browser-extract @2 links --within main",
      "rote browser-extract @2 \"button[type='submit']\"",
    ],
    async run([address, what], { within, columns, literal }, { home, workspace }) {
      const template = {
        what: what!,
        ...within !== undefined && { within },
        ...columns !== undefined && { columns: columns.split(",").map((name) => name.trim()) },
      };
      const request = { id: responseNumber(address!), template };
      const { id, value } = await extractFrom(await currentWorkspace(home, workspace), request, {
        literal,
      });
      const bytes = byteLength(stringifyJson(value));
      const lines = typeof value === "string"
        ? value.split("\n")
        : (value as Json[]).map(entryLine);
      const count = plural(lines.length, typeof value === "string" ? "line" : "item");
      let room = SHOWN_CHARACTERS;
      const shown = lines.map((line) => clip(oneLine(line), 300)).filter((line) =>
        (room -= line.length + 3) >= 0
      );
      const isWhole = shown.length === lines.length && !shown.some((line) => line.endsWith("…"));
      return {
        data: { id, source: request.id, count: lines.length, bytes },
        text: [
          `@${id} ${count}, ${byteSize(bytes)}`,
          ...shown,
          ...shown.length < lines.length ? ["…"] : [],
        ].join("\n  "),
        hints: isWhole ? [] : [
          typeof value === "string"
            ? `rote @${id} -r`
            : `rote @${id} '.[${shown.length < lines.length ? shown.length : 0}:][:10]'`,
        ],
      };
    },
  }),
];

function withRef({ elements }: PageBody, ref: string, id: number): PageElement[] {
  const element = elements.find((one) => one.ref === ref.toLowerCase());
  if (element) return [element];
  throw new RoteError("not_found", `@${id} has no element ${clip(ref, 40)}`);
}

function entryLine(entry: Json): string {
  const { attributes: _attributes, ...rest } = entry as JsonObject;
  const shown = "element_type" in rest
    ? Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== null))
    : entry;
  return stringifyJson(shown);
}
