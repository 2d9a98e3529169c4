import { extract } from "../../../api/browser.ts";
import { byteSize } from "../../../base/format.ts";
import { filterValues, type Json, type JsonObject, stringifyJson } from "../../../base/json.ts";
import { byteLength, clip, oneLine, plural } from "../../../base/text.ts";
import { command, responseNumber } from "../command.ts";

const SHOWN_CHARACTERS = 1000;

export default command({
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
  async run([address, what], { within, columns, literal }, { ask }) {
    const source = responseNumber(address!);
    const headers = columns?.split(",").map((name) => name.trim());
    const input = { id: source, what: what!, within, columns: headers, literal };
    const { id, value } = await ask(extract, input);
    const bytes = byteLength(stringifyJson(value));
    const lines = typeof value === "string" ? value.split("\n") : (value as Json[]).map(entryLine);
    const count = plural(lines.length, typeof value === "string" ? "line" : "item");
    let room = SHOWN_CHARACTERS;
    const shown = lines.map((line) => clip(oneLine(line), 300)).filter((line) =>
      (room -= line.length + 3) >= 0
    );
    const isCut = shown.length < lines.length;
    const isWhole = !isCut && !shown.some((line) => line.endsWith("…"));
    const query = typeof value === "string" ? "-r" : `'.[${isCut ? shown.length : 0}:][:10]'`;
    return {
      data: { id, source, count: lines.length, bytes },
      text: [`@${id} ${count}, ${byteSize(bytes)}`, ...shown, ...isCut ? ["…"] : []].join("\n  "),
      hints: isWhole ? [] : [`rote @${id} ${query}`],
    };
  },
});

function entryLine(entry: Json): string {
  const { attributes: _attributes, ...rest } = entry as JsonObject;
  const shown = "element_type" in rest ? filterValues(rest, (value) => value !== null) : entry;
  return stringifyJson(shown);
}
