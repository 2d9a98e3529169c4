/** What a turn of a loop can read, and the one rule that gives each turn its value. */
import { asText, type Json } from "../../base/json.ts";
import {
  constant,
  leavesOf,
  type RecordedAction,
  type Slot,
  type SlotPiece,
  valueAt,
} from "../normalize/actions.ts";
import { affinity, FITS } from "./affinity.ts";
import { type IndexedDocument, isUnlikelyCoincidence, isValue } from "./value_index.ts";
import { type PathKey, pathText, piped } from "../../query/paths.ts";
import { splitAtWords } from "./words.ts";

/** Something that a turn of a loop can take a value from. */
export interface IterationSource {
  values: Json[];
  document: IndexedDocument;
  isAligned?: true;
  piece(path: PathKey[]): SlotPiece;
}

/** For each turn of a loop, what it can read. Loops over the same list share it, and add their answers. */
export type IterationSources = IterationSource[];

/** The same values as another loop over that list reads them: by the position of its own turn. */
export function aligned(root: IterationSource, list: string): IterationSource {
  const piece = (path: PathKey[]): SlotPiece => ({
    kind: "selection",
    source: root.document.action.id,
    query: piped(
      list,
      `.[$item_index]${path.length > 0 ? pathText(path).replace(/^\.\[/, "[") : ""}`,
    ),
  });
  return { ...root, piece, isAligned: true };
}

/** A field that has each turn's value, or text that the fields of each turn fill in. */
export function explainValues(
  values: Json[],
  roots: IterationSources,
  model: { slot: Slot; action: RecordedAction; key?: PathKey },
): SlotPiece[] | undefined {
  const fields = roots.flatMap((root, place) =>
    [...leavesOf(root.values[0]!)].filter(([path]) =>
      path.every((key) => key === 0 || typeof key === "string")
    )
      .map(([path]) => ({
        root,
        path,
        found: root.values.map((value) => valueAt(value, path) ?? null),
      }))
      .filter(({ found }) => found.every(isValue))
      .map(({ path, found }) => ({
        piece: root.piece(path),
        texts: found.map((value) => asText(value)),
        rank: (path.at(-1) === model.key
              ? FITS * 2
              : affinity(model, { document: root.document, path })) * 100 -
          place * 10 - path.length,
      }))
  ).sort((a, b) => b.rank - a.rank);
  const texts = values.map((value) => asText(value));
  const [best, rival] = fields.filter((field) =>
    field.texts.every((text, at) => text === texts[at])
  );
  if (best) {
    return rival?.rank === best.rank && !isUnlikelyCoincidence(texts[0]!)
      ? undefined
      : [best.piece];
  }
  if (typeof values[0] !== "string") return undefined;
  const varying = fields.filter((field) => new Set(field.texts).size > 1)
    .filter((field) => field.texts.every((text, at) => splitAtWords(texts[at]!, [text]).length > 1))
    .sort((a, b) => b.texts.join("").length - a.texts.join("").length);
  // A small value may also stand in the text by chance, so each turn is tried as the model.
  for (const [turn, text] of texts.slice(0, 8).entries()) {
    const parts = splitAtWords(text, varying.map((field) => field.texts[turn]!));
    const fill = (at: number) =>
      parts.map((part) => typeof part === "string" ? part : varying[part]!.texts[at]).join("");
    if (!texts.every((own, at) => fill(at) === own)) continue;
    return parts.map((part) => typeof part === "string" ? constant(part) : varying[part]!.piece);
  }
}
