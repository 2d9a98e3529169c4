/** Text that starts with a YAML mapping between two `---` lines. Errors are about "it", the file. */
import { reasonOf } from "../../../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../../../base/json.ts";
import { decodeUtf8 } from "../../../base/streams.ts";
import { parseYaml } from "../../../base/yaml.ts";

const MAX_KIB = 64;
const MAX_DEPTH = 32;
const OPENING = /^\s*---[ \t]*(?:\r\n?|\n|$)/;
const CLOSING = /(?<![^\r\n])---[ \t]*(?:\r\n?|\n|$)/;

export function hasByteOrderMark(bytes: Uint8Array): boolean {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
}

export function isUtf16(bytes: Uint8Array): boolean {
  return ["fffe", "feff"].includes(bytes.slice(0, 2).toHex());
}

/** Without a byte order mark, and with LF for every kind of line end. */
export function decodeDocument(bytes: Uint8Array): string {
  const text = decodeUtf8(bytes);
  if (text !== undefined) return text.replace(/\r\n?/g, "\n");
  throw new Error(`it is ${isUtf16(bytes) ? "UTF-16" : "not UTF-8"} text; save it as UTF-8`);
}

/** The YAML, padded so that its lines have the file's numbers, and where the body starts. */
export function findFrontmatter(text: string): { yaml: string; end: number } | undefined {
  const [opening] = OPENING.exec(text) ?? [];
  if (opening === undefined) return undefined;
  const closing = CLOSING.exec(text.slice(opening.length));
  if (!closing) throw new Error("its frontmatter is not closed; end it with a line of ---");
  const end = opening.length + closing.index;
  return { yaml: text.slice(0, end).replace("---", ""), end: end + closing[0].length };
}

export function splitFrontmatter(text: string): { keys: JsonObject; rest: string } {
  const found = findFrontmatter(text);
  if (found) return { keys: parseMapping(found.yaml), rest: text.slice(found.end) };
  throw new Error("it must start with frontmatter between two lines of ---, even if that is empty");
}

export function parseMapping(yaml: string): JsonObject {
  if (yaml.length > MAX_KIB * 1024) throw new Error(`its frontmatter is over ${MAX_KIB} KiB`);
  let value: Json;
  try {
    value = parseYaml(yaml) ?? {};
  } catch (error) {
    throw new Error(`its frontmatter is not valid YAML: ${reasonOf(error)}`);
  }
  if (!isObject(value)) throw new Error("its frontmatter must be lines of `key: value`");
  refuseBloat(value);
  return value;
}

/** Aliases let a few lines stand for a vast value, or for one that holds itself. */
function refuseBloat(root: Json): void {
  let room = MAX_KIB * 1024;
  const visit = (value: Json, depth: number): void => {
    room -= typeof value === "string" ? value.length : 1;
    if (room < 0 || depth > MAX_DEPTH) {
      const limits = `${MAX_KIB} KiB or ${MAX_DEPTH} levels`;
      throw new Error(`its frontmatter is over ${limits} once its aliases are written out`);
    }
    if (typeof value !== "object" || value === null) return;
    for (const member of Object.values(value)) visit(member, depth + 1);
  };
  visit(root, 0);
}
