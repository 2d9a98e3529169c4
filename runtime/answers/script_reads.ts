/**
 * Finds what a shell script Play reads. A query such as `rote @1 length` names its answer. One that
 * does not, as in `echo "$item" | jq .state`, may read its fields of any answer that should have
 * them.
 */
import type { Json } from "../base/json.ts";
import { type Mismatch, mismatchesIn } from "./mismatches.ts";
import { noteReads } from "./query_reads.ts";
import { answerAt, EACH, type PathStep, ReadTree } from "./reads.ts";
import { queriesInScript } from "./script_queries.ts";
import type { Expected } from "./shape.ts";

export class ScriptReads {
  /** The fields that queries with no `@N` read. Every level of the tree shares this one map. */
  readonly #fields = new Map<PathStep, ReadTree>();
  readonly #byNumber = new Map<string, ReadTree>();
  #countsSomeAnswer = false;

  constructor(script: string) {
    this.#fields.set(EACH, this.#anything());
    // Each workspace counts from @1.
    const hasOneWorkspace = (script.match(/\brote (init|cd) /g) ?? []).length <= 1;
    for (const { query, number } of queriesInScript(script)) {
      const isNamed = number !== undefined && hasOneWorkspace;
      const reads = isNamed
        ? this.#byNumber.getOrInsertComputed(number, () => new ReadTree())
        : new ReadTree();
      noteReads(query, answerAt(reads), new Map());
      if (isNamed) continue;
      this.#gather(reads);
      this.#countsSomeAnswer ||= reads.isCollection;
    }
  }

  /** `isItem` says that `@number` will be the list of such answers, one for each item of a loop. */
  *mismatchesIn(
    answer: Json,
    expected: Expected,
    { number, isItem }: { number?: number; isItem?: boolean },
  ): Generator<Mismatch & { isRead: boolean }> {
    const whole = this.#byNumber.get(String(number));
    const named = isItem ? whole?.children.get(EACH) : whole;
    const terms = { answersAt: 0, isPart: isItem };
    for (const one of named ? mismatchesIn(answer, { reads: named, expected }, terms) : []) {
      yield { ...one, isRead: true };
    }
    const isCollection = this.#countsSomeAnswer && expected.stated?.types.includes("array");
    const reads = Object.assign(this.#anything(), { isCollection: Boolean(isCollection) });
    for (const one of mismatchesIn(answer, { reads, expected }, { ...terms, isCode: true })) {
      if (one.path.length > 0 || !named) yield { ...one, isRead: one.path.length > 0 };
    }
  }

  #gather({ children }: ReadTree): void {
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

  #anything(): ReadTree {
    return new ReadTree(undefined, this.#fields);
  }
}
