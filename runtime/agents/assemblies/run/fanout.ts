/** The list that a FANOUT works through. */
import { compareText, isObject, own, parseJson, stringifyJson } from "../../../base/json.ts";
import type { Fanout } from "../format/assembly.ts";
import { ending } from "../../endings.ts";
import { type InputFile, textInput } from "../../stage/brief.ts";

const DOCUMENT_MIB = 1;
const ID = /^[a-z0-9][a-z0-9_-]{0,127}$/;

/** In the order of their ids. */
export function fanoutItems(
  { items: key, maxItems }: Fanout,
  { name, bytes }: InputFile,
): { id: string; request: InputFile }[] {
  const invalid = (reason: string) =>
    ending("rejected", `cannot fan out over ${key} of ${name}: ${reason}`);
  if (bytes.length > DOCUMENT_MIB * 2 ** 20) {
    throw invalid(`the file is over the limit of ${DOCUMENT_MIB} MiB`);
  }
  const document = parseJson(new TextDecoder().decode(bytes));
  const list = isObject(document) && own(document, key);
  if (!Array.isArray(list) || list.length === 0) throw invalid("it is no list, or an empty one");
  if (list.length > maxItems) {
    throw invalid(`it has ${list.length} entries, and max-items is ${maxItems}`);
  }
  const seen = new Set<string>();
  return list.map((entry, at) => {
    const id = isObject(entry) && String(Object.keys(entry).sort()) === "id,input" && entry.id;
    if (typeof id !== "string") {
      throw invalid(`entry ${at + 1} must have a text id and an input, and no more`);
    }
    if (!ID.test(id)) {
      throw invalid(`the id of entry ${at + 1} must be up to 128 of a-z, 0-9, _ and -`);
    }
    if (seen.has(id)) throw invalid(`the id ${id} is there twice`);
    seen.add(id);
    return { id, request: textInput("request.json", stringifyJson(entry)) };
  }).sort((a, b) => compareText(a.id, b.id));
}
