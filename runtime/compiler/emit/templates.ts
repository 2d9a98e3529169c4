/** Writes slots as the strings of a Play. Text stays text: if it looks like a reference, it is quoted. */
import { asText, type Json, type JsonObject, LongDecimal } from "../../base/json.ts";
import { withSources } from "../../query/edges.ts";
import { EXPRESSION, isVariableName, splitQuery } from "../../query/references.ts";
import { SEALED } from "../../query/sealed_marks.ts";
import { enclose } from "../../query/syntax.ts";
import { isResponseNumber } from "../../workspace/scope.ts";
import {
  assemble,
  type Escape,
  NO_SOURCE,
  type Slot,
  type SlotPiece,
} from "../normalize/actions.ts";
import { pathText } from "../../query/paths.ts";

const NAMES = { hasVariable: () => false, hasSource: isResponseNumber };

export class Templates {
  readonly #steps: Map<number, string>;
  readonly #parameters: string[];

  constructor(steps: Map<number, string>, parameters: string[]) {
    this.#steps = new Map([...steps, [NO_SOURCE, EXPRESSION]]);
    this.#parameters = parameters;
  }

  /** In a loop, any `$name` may be a field of an item, and in a process no other is touched. */
  slots(slots: Slot[], { keepsUnknown = false } = {}): JsonObject {
    return assemble(slots.map(({ path, pieces }) => [path, this.pieces(pieces, keepsUnknown)]));
  }

  query(query: string): string {
    return withSources(splitQuery(query, NAMES), NAMES, (id) => this.#steps.get(Number(id))!);
  }

  pieces(pieces: SlotPiece[], keepsUnknown = false): Json {
    const [only] = pieces;
    if (pieces.length === 1 && only!.kind === "constant") {
      const { value } = only as SlotPiece & { kind: "constant" };
      if (value instanceof LongDecimal) return `@${EXPRESSION}{${value}}`;
      return typeof value === "string" ? this.#text(value, keepsUnknown) : value;
    }
    return pieces.reduceRight((following, piece) => {
      // Empty text beside a reference is what made the whole a string, so it must not vanish.
      if (piece.kind === "constant") {
        return (this.#text(asText(piece.value), keepsUnknown, following !== "") || quoted("")) +
          following;
      }
      const plain = this.#reference(piece);
      const reference = piece.escape ? escaped(plain, piece.escape) : plain;
      return (reference.startsWith("$") && /^\w/.test(following)
        ? `@${EXPRESSION}{${reference}}`
        : reference) + following;
    }, "");
  }

  #reference(piece: Exclude<SlotPiece, { kind: "constant" }>): string {
    if (piece.kind === "parameter") return `$${piece.name}`;
    if (piece.kind === "resource") return `@resource{${piece.path}}`;
    if (piece.kind === "selection") {
      return enclose(`@${this.#steps.get(piece.source)}{`, this.query(piece.query), "}");
    }
    const [field, ...deeper] = piece.path;
    if (field === undefined) return piece.counts ? "$item_index" : "$item";
    const isPlain = deeper.length === 0 && typeof field === "string" && isVariableName(field) &&
      ![...this.#parameters, "item", "item_index"].includes(field);
    if (isPlain) return `$${field}`;
    return `@${EXPRESSION}{$item${pathText(piece.path).replace(/^\.\[/, "[")}}`;
  }

  #text(text: string, keepsUnknown: boolean, isFollowed = false): string {
    const names = [...text.matchAll(/\$([A-Za-z_]\w*)/g)].map(([, name]) => name!);
    const isRisky = keepsUnknown
      ? names.some((name) => this.#parameters.includes(name))
      : names.length > 0;
    return isRisky || /@[\w-]+\{/.test(text) || (isFollowed && /\$$/.test(text))
      ? quoted(text)
      : text;
  }
}

const ESCAPES: Record<Escape, string> = {
  json: "tostring | tojson | .[1:-1]",
  uri: "@uri",
  "file name": 'split("/") | last',
  // A fixture has a mark where a run has the secret.
  "secret uri": `if startswith("${SEALED}") then . else @uri end`,
};

function escaped(reference: string, escape: Escape): string {
  const filter = ESCAPES[escape];
  const [, start, query] = /^(@[\w-]+\{)(.*)\}$/s.exec(reference) ?? [];
  return start
    ? enclose(start, `(${query}) | ${filter}`, "}")
    : `@${EXPRESSION}{${reference} | ${filter}}`;
}

function quoted(text: string): string {
  return `@${EXPRESSION}{${JSON.stringify(text)}}`;
}
