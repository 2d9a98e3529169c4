/**
 * Finds what a jq query reads, without running it: `map(select(.state == "open")) | length` reads
 * every item, and a string `state` of each.
 */
import {
  BUILTINS,
  expectType,
  mayBeAbsent,
  type QueryReader,
  readAsCondition,
} from "./builtin_reads.ts";
import {
  type AbstractValues,
  anyOf,
  COMPUTED,
  EACH,
  edited,
  listFrom,
  readMember,
} from "./reads.ts";
import { matchAt } from "../base/text.ts";

/** Variables under their `$names`, and functions under their names and arities, as in `f/1`. */
export type Definitions = ReadonlyMap<
  string,
  (input: AbstractValues, given: QueryReader[]) => AbstractValues
>;

type Filter = (input: AbstractValues, defined: Definitions) => AbstractValues;
/** Binds the variables of a pattern such as `{id: $id}`. */
type Pattern = (value: AbstractValues, defined: Definitions) => Definitions;

const BLANKS = /(?:\s|#.*)*/y;
const TOKEN =
  /[.$@]?[A-Za-z_]\w*(?:::\w+)*|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|\.\.|\?\/\/|\/\/=?|[-+*/%|=!<>]=|[^]/y;
const STRING_TEXT = /(?:[^"\\]|\\[^(])*/y;
const NAME = /^[A-Za-z_]/;
/** From the loosest to the tightest. */
const OPERATORS = ["//", "= |= += -= *= /= %= //=", "or", "and", "== != < <= > >=", "+ -", "* / %"]
  .map((level) => level.split(" "));

/** Notes the reads in the input and the variables, and gives where the query's values come from. */
export function noteReads(
  query: string,
  input: AbstractValues,
  defined: Definitions,
): AbstractValues {
  try {
    return new Parser(query).program()(input, defined);
  } catch (error) {
    // A query that does not parse is left for jq to report.
    if (error instanceof SyntaxError || error instanceof RangeError) return [];
    throw error;
  }
}

export function withVariable(outer: Definitions, name: string, value: AbstractValues): Definitions {
  return new Map(outer).set(name, () => value);
}

const identity: Filter = (input) => input;
const unknown: Filter = () => [];

function literal(value: string | number): Filter {
  return () => [{ kind: "literal", type: typeof value as "string" | "number", value }];
}

function variableNamed(name: string): Filter {
  return (input, defined) => defined.get(name)?.(input, []) ?? [];
}

function union(filters: Filter[]): Filter {
  return (input, defined) => anyOf(filters.map((filter) => filter(input, defined)));
}

/** The key of an index if it is a literal, and undefined if it is computed. */
function linkOf([key, ...others]: AbstractValues): string | number | undefined {
  return key?.kind === "literal" && others.length === 0 ? key.value : undefined;
}

function indexed(target: Filter, key: Filter): Filter {
  return (input, defined) => {
    const [link, values] = [linkOf(key(input, defined)), target(input, defined)];
    if (link !== undefined) return readMember(values, link);
    return readMember(values.filter(({ kind }) => kind === "object"), COMPUTED);
  };
}

/** `.a?` and `.a[]?` both say that `a` may be absent. */
function tried(filter: Filter): Filter {
  return (input, defined) => {
    const values = filter(input, defined);
    for (const value of values) {
      if (value.kind !== "answer") continue;
      const { reads, link } = value.reads.parent ?? {};
      (link === EACH ? reads! : value.reads).mayBeAbsent("allowed");
    }
    return values;
  };
}

function operation(operator: string, left: Filter, right: Filter): Filter {
  return (input, defined) => {
    const a = left(input, defined);
    const b = right(operator === "|=" ? a : input, defined);
    if (operator === "//") return anyOf([mayBeAbsent(a, "defaulted"), b]);
    if (operator === "or" || operator === "and") return readAsCondition([...a, ...b]);
    if (OPERATORS[1]!.includes(operator)) {
      // What is assigned is no longer the answer's.
      if (operator === "=" || operator === "//=") mayBeAbsent(a, "allowed");
      return edited(input);
    }
    for (const [one, other] of [[a, b], [b, a]] as const) {
      const [constant] = other;
      if (constant?.kind !== "literal" || other.length > 1) continue;
      if (constant.type === "null" || constant.type === "boolean") readAsCondition(one);
      if (constant.type !== "null") expectType(one, constant.type);
    }
    const joined = operator === "+" || operator === "*" ? [...a, ...b] : operator === "-" ? a : [];
    return edited(joined.filter(({ kind }) => kind !== "literal"));
  };
}

/** Compiles jq's grammar straight to closures, by recursive descent. */
class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  program(): Filter {
    const filter = this.#peek() === "" ? identity : this.#pipeline();
    this.#expect("");
    return filter;
  }

  #match(pattern: RegExp): string {
    return matchAt(pattern, this.#text, this.#at)?.[0] ?? "";
  }

  #peek(): string {
    this.#at += this.#match(BLANKS).length;
    return this.#match(TOKEN);
  }

  #next(): string {
    const token = this.#peek();
    this.#at += token.length;
    return token;
  }

  #take(token: string): boolean {
    return this.#peek() === token && this.#next() === token;
  }

  #expect(token: string): void {
    if (!this.#take(token)) throw new SyntaxError(`expected ${token}`);
  }

  #until(close: string): Filter {
    const filter = this.#pipeline();
    this.#expect(close);
    return filter;
  }

  #separated<Part>(separator: string, close: string, part: () => Part): Part[] {
    const parts: Part[] = [];
    while (!this.#take(close)) {
      parts.push(part());
      if (this.#peek() !== close) this.#expect(separator);
    }
    return parts;
  }

  /** The value of an object's member ends at a comma. */
  #pipeline(hasCommas = true): Filter {
    const parts = [this.#bound(hasCommas)];
    while (hasCommas && this.#take(",")) parts.push(this.#bound(hasCommas));
    const first = union(parts);
    if (!this.#take("|")) return first;
    const rest = this.#pipeline(hasCommas);
    return (input, defined) => rest(first(input, defined), defined);
  }

  #bound(hasCommas: boolean): Filter {
    const source = this.#operations(0);
    if (this.#peek() !== "as") return source;
    const pattern = this.#patterns();
    this.#expect("|");
    const rest = this.#pipeline(hasCommas);
    return (input, defined) => rest(input, pattern(source(input, defined), defined));
  }

  #operations(level: number): Filter {
    if (level === OPERATORS.length) return this.#path();
    let filter = this.#operations(level + 1);
    while (OPERATORS[level]!.includes(this.#peek())) {
      filter = operation(this.#next(), filter, this.#operations(level + 1));
    }
    return filter;
  }

  #path(): Filter {
    let filter = this.#term();
    while (true) {
      if (/^\.[A-Za-z_]/.test(this.#peek())) {
        filter = indexed(filter, literal(this.#next().slice(1)));
      } else if (this.#take("?")) filter = tried(filter);
      else if (this.#take("[")) filter = this.#bracket(filter);
      else if (!this.#take(".")) return filter;
      else if (this.#take('"')) filter = indexed(filter, this.#string());
    }
  }

  #bracket(target: Filter): Filter {
    if (this.#take("]")) return (input, defined) => readMember(target(input, defined), EACH);
    const from = this.#peek() === ":" ? unknown : this.#pipeline();
    if (this.#take("]")) return indexed(target, from);
    this.#expect(":");
    const bounds = union([from, this.#take("]") ? unknown : this.#until("]")]);
    return (input, defined) => {
      bounds(input, defined);
      return target(input, defined);
    };
  }

  #term(): Filter {
    if (/^\.[A-Za-z_]/.test(this.#peek())) return identity;
    const token = this.#next();
    if (/^\.?\d/.test(token)) return literal(Number(token));
    if (token.startsWith("$")) return variableNamed(token);
    if (token.startsWith("@")) return this.#take('"') ? this.#string() : unknown;
    switch (token) {
      case ".":
        return this.#take('"') ? indexed(identity, this.#string()) : identity;
      case "..":
        return unknown;
      case '"':
        return this.#string();
      case "(":
        return this.#until(")");
      case "[": {
        const items = this.#take("]") ? unknown : this.#until("]");
        return (input, defined) => listFrom(items(input, defined));
      }
      case "{":
        return this.#object();
      case "-":
        return /^\d/.test(this.#peek())
          ? literal(-this.#next())
          : operation("-", literal(0), this.#path());
      case "if":
        return this.#branches();
      case "try":
        return this.#attempt();
      case "reduce":
      case "foreach":
        return this.#fold();
      case "def":
        return this.#definition();
      case "label":
      case "break":
        this.#next();
        return token === "label" ? identity : unknown;
      default:
        return this.#call(token);
    }
  }

  /** Parses a string, from just after its opening quote. */
  #string(): Filter {
    const parts: Filter[] = [];
    while (true) {
      const text = this.#match(STRING_TEXT);
      this.#at += text.length;
      if (this.#text.startsWith("\\(", this.#at)) {
        this.#at += 2;
        parts.push(this.#until(")"));
        continue;
      }
      this.#expect('"');
      if (parts.length === 0) return literal(JSON.parse(`"${text.replaceAll("\n", "\\n")}"`));
      return (input, defined) => {
        union(parts)(input, defined);
        return [{ kind: "literal", type: "string" }];
      };
    }
  }

  /** The key of a member of an object or of a pattern, and the variable if it is written as one. */
  #key(): { key: Filter; variable?: string } {
    if (this.#peek().startsWith("$")) {
      const variable = this.#next();
      return { key: this.#peek() === ":" ? unknown : literal(variable.slice(1)), variable };
    }
    return { key: NAME.test(this.#peek()) ? literal(this.#next()) : this.#term() };
  }

  #object(): Filter {
    const members = this.#separated(",", "}", () => {
      const { key, variable } = this.#key();
      const short = variable ? variableNamed(variable) : indexed(identity, key);
      return { key, value: this.#take(":") ? this.#pipeline(false) : short };
    });
    return (input, defined) => [{
      kind: "object",
      members: new Map(members.map(({ key, value }) => [
        String(linkOf(key(input, defined)) ?? COMPUTED),
        value(input, defined),
      ])),
    }];
  }

  /** With alternatives, the query copes with several shapes, and none is asked for. */
  #patterns(): Pattern {
    this.#expect("as");
    let pattern = this.#pattern();
    while (this.#take("?//")) {
      this.#pattern();
      pattern = (_value, defined) => defined;
    }
    return pattern;
  }

  #pattern(): Pattern {
    const token = this.#next();
    if (token.startsWith("$")) return (value, defined) => withVariable(defined, token, value);
    if (token !== "[" && token !== "{") throw new SyntaxError("expected a pattern");
    let position = 0;
    const parts = this.#separated(",", token === "[" ? "]" : "}", (): Pattern => {
      const { key, variable = "$" } = token === "[" ? { key: literal(position++) } : this.#key();
      const inner = token === "[" || this.#take(":") ? this.#pattern() : undefined;
      return (value, defined) => {
        const member = indexed(identity, key)(value, defined);
        return inner?.(member, defined) ?? withVariable(defined, variable, member);
      };
    });
    return (value, defined) => parts.reduce((bound, part) => part(value, bound), defined);
  }

  #branches(): Filter {
    const condition = this.#until("then");
    const whenTrue = this.#pipeline();
    const word = this.#next();
    let whenFalse = identity;
    if (word === "elif") whenFalse = this.#branches();
    if (word === "else") whenFalse = this.#until("end");
    const tested: Filter = (input, defined) => readAsCondition(condition(input, defined));
    return union([tested, whenTrue, whenFalse]);
  }

  #attempt(): Filter {
    const attempt = tried(this.#path());
    if (this.#take("catch")) this.#path();
    return attempt;
  }

  #fold(): Filter {
    const source = this.#operations(0);
    const pattern = this.#patterns();
    this.#expect("(");
    const [start = unknown, ...updates] = this.#separated(";", ")", () => this.#pipeline());
    return (input, defined) => {
      const bound = pattern(source(input, defined), defined);
      start(input, defined);
      return updates.reduce((state: AbstractValues, update) => update(state, bound), []);
    };
  }

  /** A function is not defined within its own body, so that recursion is not followed. */
  #definition(): Filter {
    const name = this.#next();
    const parameters = this.#take("(") ? this.#separated(";", ")", () => this.#next()) : [];
    this.#expect(":");
    const [body, rest] = [this.#until(";"), this.#pipeline()];
    return (input, outer) => {
      const call = (value: AbstractValues, given: QueryReader[]) => {
        const inner = new Map(outer);
        for (const [at, parameter] of parameters.entries()) {
          if (parameter.startsWith("$")) inner.set(parameter, () => given[at]!(value));
          else inner.set(`${parameter}/0`, given[at]!);
        }
        return body(value, inner);
      };
      return rest(input, new Map(outer).set(`${name}/${parameters.length}`, call));
    };
  }

  #call(name: string): Filter {
    if (!NAME.test(name)) throw new SyntaxError(`unexpected ${name}`);
    const parts = this.#take("(") ? this.#separated(";", ")", () => this.#pipeline()) : [];
    return (input, defined) => {
      const given = parts.map((part): QueryReader => (value) => part(value, defined));
      return defined.get(`${name}/${given.length}`)?.(input, given) ??
        BUILTINS.get(name)?.(input, ...given) ?? [];
    };
  }
}
