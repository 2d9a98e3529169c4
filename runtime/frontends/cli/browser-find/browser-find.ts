import type { PageBody, PageElement } from "../../../../sdk/ts/browser.ts";
import { storedPage } from "../../../actions/browser/recording.ts";
import { elementLine, ElementTree } from "../../../actions/browser/snapshot/elements.ts";
import { findText, shownMatch } from "../../../actions/browser/snapshot/find.ts";
import { RoteError } from "../../../base/errors.ts";
import { asText } from "../../../base/json.ts";
import { clip } from "../../../base/text.ts";
import { substitute } from "../../../query/evaluate.ts";
import { workspaceScope } from "../../../workspace/scope.ts";
import { command, responseNumber, usageError } from "../command.ts";

const MATCHES = 10;

export default command({
  takes: "@N",
  tooMany: "give what to look for as --text 'two words'",
  summary: "Find elements in a stored page, and show their refs",
  flags: {
    text: {
      value: "TEXT",
      help: "Match elements whose name, text or value contains this, in any case",
    },
    ref: { value: "REF", help: "Match the element with this ref" },
    context: { value: "K", range: [0, 1000], help: "Show K elements before and after each match" },
    limit: { value: "N", help: `The most matches to show (${MATCHES})` },
    literal: { help: "Take $name and @N{…} as typed" },
  },
  examples: ["rote browser-find @1 --text search", "rote browser-find @1 --ref e12 --context 2"],
  async run([address], flags, { openWorkspace }) {
    if ((flags.text === undefined) === (flags.ref === undefined)) {
      throw usageError("browser-find needs either --text TEXT or --ref REF");
    }
    const workspace = await openWorkspace();
    const id = responseNumber(address!);
    const { page } = storedPage(workspace, id);
    const typed = flags.text ?? flags.ref!;
    const wanted = flags.literal
      ? typed
      : asText(await substitute(typed, workspaceScope(workspace)));
    const found = flags.text === undefined ? withRef(page, wanted, id) : findText(page, wanted);
    const tree = new ElementTree(page.elements);
    const around = flags.context ?? 0;
    const shown = found.slice(0, flags.limit ?? MATCHES);
    const entryOf = (element: PageElement) => {
      const { ref = null, role, name, url, value, checked } = shownMatch(tree, element, wanted);
      return { ref, role, name, url, value: value && clip(value, 120), checked };
    };
    const blocks = shown.map((match) =>
      tree.near(match, around).map((one) =>
        (around === 0 ? "" : one === match ? "> " : "  ") +
        elementLine(shownMatch(tree, one, wanted), page.url, 120)
      ).join("\n")
    );
    if (found.length > shown.length) {
      blocks.push(`and ${found.length - shown.length} more; --limit shows them`);
    }
    return {
      data: () => ({
        id,
        total: found.length,
        matches: shown.map((one) => ({
          ...entryOf(one),
          ...around > 0 && { context: tree.near(one, around).map(entryOf) },
        })),
      }),
      text: blocks.join(around > 0 ? "\n--\n" : "\n") || `nothing in @${id} has that text`,
    };
  },
});

function withRef({ elements }: PageBody, ref: string, id: number): PageElement[] {
  const element = elements.find((one) => one.ref === ref.toLowerCase());
  if (element) return [element];
  throw new RoteError("not_found", `@${id} has no element ${clip(ref, 40)}`);
}
