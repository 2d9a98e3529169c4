/** Keeps a value text where a command line puts it within JSON, a URL's query or a form. */
import { asText } from "../../base/json.ts";
import { SEALED } from "../../query/sealed_marks.ts";
import { sentValuesOf, type Slot, type SlotPiece } from "../normalize/actions.ts";

/** The text before a value: `{"title": "`, or `["a", "` as a whole word. */
const IN_JSON_STRING =
  /(?:\{\s*"[^"]*"\s*:|^\[(?="))(?:"(?:\\.|[^"\\])*"|[-\w.+\s{}[\],:])*"(?:\\.|[^"\\])*$/;
const FIELD = String.raw`[\w.[\]-]+=["']?[^\s&"']*`;
/** `https://host/search?q=`, and `curl -d user=ada&title=`. */
const IN_QUERY = new RegExp(String.raw`://\S*[?&]${FIELD}$`);
const IN_FORM = new RegExp(
  String.raw`\b(curl|wget)\b[^\n|;]* (-[A-Za-z]*d|--data|--data-raw|--post-data)[ =]["']?` +
    `(${FIELD}&)*${FIELD}$`,
);
/** A value that was sent with one of these was escaped by whoever gave it, or is more than one field. */
const SYNTAX = { json: /["\\]/, uri: /[%&+=]/ };
const ESCAPING_QUERY = /tojson|@json|@uri/;

/** `words` are those of the command that come before this slot. */
export function withEscapes(slot: Slot, words: string[]): Slot {
  if (slot.pieces.every(({ kind }) => kind === "constant")) return slot;
  const values = sentValuesOf(slot);
  let before = "";
  const pieces = slot.pieces.map((piece): SlotPiece => {
    if (piece.kind === "constant") {
      before += asText(piece.value);
      return piece;
    }
    const [escape, value = ""] = [escapeAfter(before, words), values.shift()];
    before += "0";
    const isEscaped = piece.kind === "selection" && ESCAPING_QUERY.test(piece.query);
    if (!escape || isEscaped || SYNTAX[escape].test(value)) return piece;
    if (!value.includes(SEALED)) return { ...piece, escape };
    // A run has the value of a parameter, but only the mark of what a step was given.
    if (piece.kind !== "parameter") return piece;
    return { ...piece, escape: escape === "uri" ? "secret uri" : escape };
  });
  return { ...slot, pieces };
}

function escapeAfter(before: string, words: string[]): keyof typeof SYNTAX | undefined {
  // Between a shell's double quotes, each quote of the JSON has a backslash.
  const spellings = [before, before.replaceAll('\\"', '"')];
  if (spellings.some((text) => IN_JSON_STRING.test(text))) return "json";
  return IN_QUERY.test(before) || IN_FORM.test([...words, before].join(" ")) ? "uri" : undefined;
}
