/** Finds what the references and queries of a Play's steps read of the answers of other steps. */
import { type Definitions, noteReads, withVariable } from "../../answers/query_reads.ts";
import { type AbstractValues, answerAt, EACH, readMember, ReadTree } from "../../answers/reads.ts";
import { type Json, stringsIn } from "../../base/json.ts";
import type { Play, Step } from "../../plays/format/play.ts";
import { HTTP_VARIABLE } from "../../query/http.ts";
import { EXPRESSION, type Names, parseTemplate, splitQuery } from "../../query/references.ts";
import { isStream, variablesIn, withJqRoot } from "../../query/syntax.ts";

export class StepReads {
  /** What is read of each step's body. */
  readonly of = new Map<string, ReadTree>();
  readonly #parameters: string[];
  readonly #names: Names;

  constructor({ steps, parameters }: Play) {
    const sources = new Set([EXPRESSION, ...steps.map(({ name }) => name)]);
    this.#parameters = parameters.map(({ name }) => name);
    this.#names = { hasVariable: () => true, hasSource: (source) => sources.has(source) };
  }

  /** Notes what a query reads of a step's body, and gives where its values come from. */
  query(source: string, query: string, item: AbstractValues = []): AbstractValues {
    return this.#over(this.#bodyOf(source), query, item);
  }

  /** Notes what a step reads once its condition holds, and gives where the items of its loop come from. */
  work(step: Step): AbstractValues {
    const { forEach } = step;
    const found = forEach ? this.query(forEach.source, forEach.query) : [];
    const item = forEach && !isStream(forEach.query) ? readMember(found, EACH) : found;
    for (
      const part of stringsIn(templatesOf(step)).flatMap((text) => parseTemplate(text, this.#names))
    ) {
      if (part.kind === "selection") this.query(part.source, part.query, item);
      if (part.kind === "variable") this.#variable(part.name, item);
    }
    return item;
  }

  /** Notes what a step's `until` reads of each of its own answers. */
  until({ name, forEach, until }: Step): void {
    if (!until) return;
    const body = this.#bodyOf(name);
    this.#over(forEach ? readMember(body, EACH) : body, until.query, []);
  }

  #bodyOf(source: string): AbstractValues {
    return answerAt(this.of.getOrInsertComputed(source, () => new ReadTree()));
  }

  #variable(name: string, item: AbstractValues): AbstractValues {
    if (name === "item_index" || this.#parameters.includes(name)) return [];
    return name === "item" ? item : readMember(item, name);
  }

  #over(input: AbstractValues, query: string, item: AbstractValues): AbstractValues {
    let defined: Definitions = new Map();
    const program = splitQuery(withJqRoot(query), this.#names).map((part, at) => {
      if (part.kind !== "selection") return part.kind === "text" ? part.text : "";
      const name = `$__selection${at}`;
      defined = withVariable(defined, name, this.query(part.source, part.query, item));
      return `(${name})`;
    }).join("");
    const fields = variablesIn(program).filter((name) => name !== HTTP_VARIABLE).map((name) =>
      [`$${name}`, () => this.#variable(name, item)] as const
    );
    return noteReads(program, input, new Map([...fields, ...defined]));
  }
}

function templatesOf(step: Step): Json {
  switch (step.kind) {
    case "adapter.auth.ensure":
      return null;
    case "ask":
      return [step.question, step.data];
    case "agent":
      return [step.prompt, step.inputs, step.cwd ?? null];
    case "process.exec":
      return [step.argv, step.env, step.cwd ?? null, step.stdin ?? null, step.capture as Json];
    case "browser":
      return { ...step.arguments, code: null };
    default:
      return step.arguments;
  }
}
