/** Rewrites the references of a Play so that they mean the same in a workspace. */
import { asText, isJsonText, type Json, mapScalars, parseJson } from "../../base/json.ts";
import { claimName } from "../../base/text.ts";
import { isResource, type PlayDefinition, resourcePath } from "../../plays/format/play.ts";
import {
  EXPRESSION,
  type Names,
  parseTemplate,
  type Segment,
  type Selection,
  splitQuery,
} from "../../query/references.ts";
import { enclose, variablesIn, withJqRoot } from "../../query/syntax.ts";
import { commandOf, type LoggedCommand, noCommandFor, type Word } from "./command_log.ts";

const TYPED = ["integer", "number", "boolean", "json", "list"];
const STRUCTURED = ["json", "list"];

/** Holds the commands so far, since a reference may need one of its own before its step. */
export class Lowering {
  readonly commands: LoggedCommand[] = [];
  readonly #play: PlayDefinition;
  readonly #names: Names;
  readonly #numbers = new Map<string, number>();
  readonly #variables: Set<string>;
  readonly #aliases = new Map<string, string>();
  #responses = 0;
  #anchor: number | undefined;
  /** Whether the references are those of a step that runs for each item. */
  isForEach = false;

  constructor(play: PlayDefinition) {
    this.#play = play;
    this.#variables = new Set(play.parameters.map(({ name }) => name));
    const sources = [EXPRESSION, "resource", ...play.steps.map(({ name }) => name)];
    this.#names = {
      hasVariable: (name) => this.#typeOf(name) !== undefined,
      hasSource: (source) => sources.includes(source),
    };
  }

  addStep(name: string, command: LoggedCommand, { isCertain }: { isCertain: boolean }): void {
    this.commands.push(command);
    this.#numbers.set(name, ++this.#responses);
    if (isCertain) this.#anchor ??= this.#responses;
  }

  /** As `--for-each` and `--if` take it: `@N QUERY`. */
  addressed(source: string, query: string): string {
    return `@${this.#numberOf(source)} ${this.#over(source, query)}`;
  }

  arguments(template: Json): Json {
    return mapScalars(template, (value) => {
      if (typeof value !== "string") return value;
      const name = value.slice(1);
      // A schema makes a number of text, but cannot be relied on to make a list of it.
      const isStructured = value[0] === "$" && STRUCTURED.includes(this.#typeOf(name) ?? "");
      const parts = this.word(isStructured ? `@${EXPRESSION}{${value}}` : value, { typed: true });
      if (parts.every((part) => typeof part === "string")) return parts.join("");
      throw noCommandFor(this.#play.name, `a call sends the path in ${value}`);
    });
  }

  /** `typed` says that the type of a value matters, and not only its text. */
  word(template: Json, { typed } = { typed: false }): Word {
    const segments = parseTemplate(asText(template), this.#names)
      .map((segment, _at, all) => typed && all.length === 1 ? segment : this.#simplified(segment));
    return segments.flatMap((segment, at): Word => {
      if (segment.kind === "variable") return [`$${this.#variableFor(segment.name)}`];
      if (segment.kind === "selection") return this.#selection(segment);
      const wouldJoinName = segments[at - 1]?.kind === "variable" && /^\w/.test(segment.text);
      const wouldBeRead = /@\d+\{/.test(segment.text);
      return [wouldJoinName || wouldBeRead ? this.#constant(segment.text) : segment.text];
    });
  }

  /** A variable of a workspace is text, so a query starts by giving each parameter its type. */
  query(typed: string): string {
    const segments = splitQuery(withJqRoot(typed), this.#names);
    const code = segments.map((segment) => segment.kind === "text" ? segment.text : " ").join("");
    const bindings = variablesIn(code).filter(this.#names.hasVariable).flatMap((name) => {
      const variable = `$${this.#variableFor(name)}`;
      const isTyped = TYPED.includes(this.#typeOf(name)!);
      const value = isTyped ? `(${variable} | tostring | fromjson)` : variable;
      return value === `$${name}` ? [] : `${value} as $${name} | `;
    });
    return bindings.join("") + segments.map((segment) => this.#inQuery(segment)).join("");
  }

  /** The jq expression for a value that may hold references. It is still in the Play's terms. */
  expressionOf(template: string): string {
    const pieces = parseTemplate(template, this.#names).map((segment) => {
      if (segment.kind === "text") return JSON.stringify(segment.text);
      if (segment.kind === "variable") return `$${segment.name}`;
      return enclose(`@${segment.source}{`, segment.query, "}");
    });
    return pieces.length === 1 ? pieces[0]! : `([${pieces}] | map(tostring) | join(""))`;
  }

  #inQuery(segment: Segment): string {
    if (segment.kind !== "selection") return segment.kind === "text" ? segment.text : "";
    if (this.#isResource(segment)) {
      throw noCommandFor(this.#play.name, `a query reads @resource{${segment.query}}`);
    }
    const query = this.#over(segment.source, segment.query);
    return segment.source === EXPRESSION
      ? enclose("(", query, ")")
      : enclose(`@${this.#numberOf(segment.source)}{`, query, "}");
  }

  #selection(segment: Selection): Word {
    const { source, query } = segment;
    if (this.#isResource(segment)) {
      return [{ resources: true }, resourcePath(query).slice("resources".length)];
    }
    const constant = source === EXPRESSION && isJsonText(query) ? parseJson(query) : undefined;
    if (typeof constant === "string") return [this.#constant(constant)];
    return [enclose(`@${this.#numberOf(source)}{`, this.#over(source, query), "}")];
  }

  #simplified(segment: Segment): Segment {
    if (segment.kind !== "selection" || segment.source !== EXPRESSION) return segment;
    const name = /^\$(\w+)$/.exec(segment.query.trim())?.[1];
    return name && this.#names.hasVariable(name) ? { kind: "variable", name } : segment;
  }

  #over(source: string, query: string): string {
    return `${source === EXPRESSION ? "null | " : ""}${this.query(query)}`;
  }

  /** A workspace has no query without a response, so an expression borrows one and ignores it. */
  #numberOf(source: string): number {
    if (source !== EXPRESSION) return this.#numbers.get(source)!;
    if (this.#anchor === undefined) {
      const idle = commandOf("proc", "run", "--read-only", "--no-net", "--", "true");
      this.addStep(EXPRESSION, idle, { isCertain: true });
    }
    return this.#anchor!;
  }

  /** What a variable holds is never scanned for references. */
  #constant(text: string): string {
    const name = claimName("fixed_text", this.#variables);
    this.commands.push(commandOf("set", `${name}=${text}`));
    return `$${name}`;
  }

  /** In a Play a parameter hides an item's field, and in a workspace the field hides the variable. */
  #variableFor(name: string): string {
    if (!this.isForEach) return name;
    if (!this.#aliases.has(name)) {
      const alias = claimName(`${name}_parameter`, this.#variables);
      const address = `@${this.#numberOf(EXPRESSION)}`;
      this.commands.push(commandOf(address, `$${name}`, "-s", alias));
      this.#aliases.set(name, alias);
    }
    return this.#aliases.get(name)!;
  }

  #isResource({ source, query }: Selection): boolean {
    return isResource(source, query, this.#play.steps.map(({ name }) => name));
  }

  #typeOf(name: string): string | undefined {
    return this.#play.parameters.find((one) => one.name === name)?.type;
  }
}
