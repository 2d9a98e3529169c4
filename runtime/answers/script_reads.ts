/**
 * Finds what a shell flow reads. Its queries are among its words, but which answer each is for
 * shows only where it names a number, as in `rote @1 length`. So a field that any of them reads
 * counts as read of every answer that should have it.
 */
import { parseTemplate } from "../query/references.ts";
import { withJqRoot } from "../query/syntax.ts";
import { noteReads } from "./query_reads.ts";
import { answerAt, EACH, type Link, Reads } from "./reads.ts";

const WORD_OR_COMMENT = /#.*|(?:'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]|[^\s'"\\|;&()<>`])+/g;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])/g;
const NUMBERED = /^@(\d+)(?:\s+([^]+))?$/;
const REFERENCES = { hasVariable: () => true, hasSource: (name: string) => /^\d+$/.test(name) };

export class ScriptReads {
  /** The same at any depth. */
  readonly #fields = new Map<Link, Reads>();
  readonly #byNumber = new Map<string, Reads>();

  constructor(script: string) {
    this.#fields.set(EACH, this.#anything());
    const words = wordsOf(script);
    for (const [at, word] of words.entries()) {
      const [, number, query = words.slice(at + 1).find((next) => !next.startsWith("-"))] =
        NUMBERED.exec(word) ?? [];
      this.#note(number === undefined ? word : query ?? ".", number);
      for (const part of parseTemplate(word, REFERENCES)) {
        if (part.kind === "selection") this.#note(part.query, part.source);
        if (part.kind === "variable" && words.includes("--for-each")) this.#note(`.${part.name}`);
      }
    }
  }

  /** Of the answer that the script knows by that number, or by none. */
  of(number: number | undefined): Reads {
    return Object.assign(this.#anything(), this.#byNumber.get(String(number)), {
      children: this.#fields,
    });
  }

  #note(query: string, number?: string): void {
    const reads = number === undefined
      ? new Reads()
      : this.#byNumber.getOrInsertComputed(number, () => new Reads());
    noteReads(withJqRoot(query), answerAt(reads), new Map());
    this.#gather(reads);
  }

  #gather({ children }: Reads): void {
    for (const [link, inner] of children) {
      this.#gather(inner);
      if (typeof link !== "string") continue;
      const field = this.#fields.getOrInsertComputed(link, () => this.#anything());
      if (inner.absence) field.mayBeAbsent(inner.absence);
      for (const type of inner.wants) field.wants.add(type);
      field.isCollection ||= inner.isCollection;
      field.isAnyType ||= inner.isAnyType;
    }
  }

  #anything(): Reads {
    return new Reads(undefined, this.#fields);
  }
}

/** Without their quotes, and with the words of each `"$(…)"` in its place. */
function wordsOf(script: string): string[] {
  return (script.match(WORD_OR_COMMENT) ?? []).flatMap((word) => {
    if (word.startsWith("#")) return [];
    const text = word.replace(
      QUOTED,
      (_all, single, double, escaped) => single ?? escaped ?? double.replace(/\\(["\\$`])/g, "$1"),
    );
    return /"[^']*\$\(/.test(word) && text.length < word.length ? wordsOf(text) : text;
  });
}
