/**
 * Answers the commonest queries in JavaScript, because loading jq costs several times a whole
 * command. It never reports an error and never guesses: whatever it is unsure of goes to real jq.
 */
import {
  isObject,
  type Json,
  JSON_STRING,
  LARGE_TEXT,
  own,
  share,
  sharedValueOf,
} from "../base/json.ts";

interface Options {
  /** JSON texts by name. */
  variables: Record<string, string>;
  /** What a field or position that does not exist gives, if not null. */
  missing?: false;
}

type Filter = (input: Json) => Json[];

const UNSURE = Symbol("unsure");
/** With the blanks after it. jq knows only these four, and reads `1.` as a number. */
const TOKEN =
  /("(?:[^"\\]|\\[^(])*"|[.$]?[A-Za-z_]\w*|-?\d+(?![\d.])|[=!]=|[.|,:()[\]{}])[ \t\r\n]*/y;
const NAME = /^[A-Za-z_]\w*$/;

/**
 * Text that JavaScript would not print back as jq does: numbers that are long or not in their
 * shortest form, integer keys (which it reorders), escaped surrogates, and DEL.
 */
const UNFAITHFUL =
  /[\d.]{16}|\d[eE][+-]?\d+\s*(?:[,\]}]|$)|\.\d*0\s*(?:[,\]}]|$)|\.0{6}|-0\s*(?:[,\]}]|$)|"\d+"\s*:|\\u[dD][89a-fA-F]|\\u003\d|\\u007[fF]|\x7f/;

/** The outputs as compact JSON texts, or nothing if real jq must answer. */
export function runFastPath(input: string, query: string, options: Options): string[] | undefined {
  try {
    const filter = new Parser(query, options).program();
    return filter(parse(input)).map((output) => JSON.stringify(output));
  } catch (error) {
    if (error === UNSURE || error instanceof SyntaxError || error instanceof RangeError) return;
    throw error;
  }
}

function unsure(): never {
  throw UNSURE;
}

/** The shared values that have passed the tests below, which take longer than most queries. */
const faithful = new WeakSet<object>();

function parse(text: string): Json {
  const known = sharedValueOf(text);
  if (known && faithful.has(known as object)) return known;
  // First, since looking for strings is quadratic in a text that does not close them.
  const value: Json = known ?? JSON.parse(text);
  if (!text.isWellFormed()) unsure();
  if (UNFAITHFUL.test(text)) {
    // Digits inside a string are harmless, so look again with such strings emptied.
    const bare = text.replace(JSON_STRING, (one) => /^"\d+"$|\\u|\x7f/.test(one) ? one : '""');
    if (UNFAITHFUL.test(bare.replace(/"\d+"(?!\s*:)/g, '""'))) unsure();
  }
  if (text.length >= LARGE_TEXT && value && typeof value === "object") faithful.add(value);
  return share(text, value);
}

const identity: Filter = (input) => [input];

function pipe(first: Filter, second: Filter): Filter {
  return (input) => first(input).flatMap((value) => second(value));
}

function collect(filter: Filter): Filter {
  return (input) => [filter(input)];
}

function single(outputs: Json[]): Json {
  return outputs.length === 1 ? outputs[0]! : unsure();
}

function index(key: Json, missing: false | null): Filter {
  const orMissing = (value: Json | undefined) => [value === undefined ? missing : value];
  return (input) => {
    if (typeof key === "string" && isObject(input)) return orMissing(own(input, key));
    if (typeof key === "number" && Array.isArray(input)) return orMissing(input.at(key));
    const isKey = typeof key === "string" || typeof key === "number";
    return isKey && (input === null || input === missing) ? [missing] : unsure();
  };
}

const iterate: Filter = (input) =>
  Array.isArray(input) ? input : isObject(input) ? Object.values(input) : unsure();

const BUILTINS: Record<string, Filter> = {
  true: () => [true],
  false: () => [false],
  null: () => [null],
  not: (input) => [input === null || input === false],
  fromjson: (input) => typeof input === "string" ? [parse(input)] : unsure(),
  length: (input) => [typeof input === "string" ? [...input].length : iterate(input).length],
};

/** Compiles the subset straight to closures, by recursive descent. */
class Parser {
  readonly #tokens: string[] = [];
  readonly #variables: Options["variables"];
  readonly #missing: false | null;
  #at = 0;

  constructor(query: string, { variables, missing }: Options) {
    this.#variables = variables;
    this.#missing = missing ?? null;
    if (missing === false && /\bnull\b/.test(query)) unsure();
    for (TOKEN.lastIndex = 0; TOKEN.lastIndex < query.length;) {
      this.#tokens.push(TOKEN.exec(query)?.[1] ?? unsure());
    }
  }

  program(): Filter {
    const filter = this.#pipeline();
    return this.#at === this.#tokens.length ? filter : unsure();
  }

  #take(token: string): boolean {
    const found = this.#tokens[this.#at] === token;
    if (found) this.#at++;
    return found;
  }

  #next(): string {
    return this.#tokens[this.#at++] ?? unsure();
  }

  #isAtField(): boolean {
    return /^\.\w/.test(this.#tokens[this.#at] ?? "");
  }

  #until(close: string): Filter {
    const filter = this.#pipeline();
    return this.#take(close) ? filter : unsure();
  }

  #pipeline(): Filter {
    const filters = [this.#comparison()];
    while (this.#take(",")) filters.push(this.#comparison());
    const each: Filter = filters.length === 1
      ? filters[0]!
      : (input) => filters.flatMap((filter) => filter(input));
    return this.#take("|") ? pipe(each, this.#pipeline()) : each;
  }

  #comparison(): Filter {
    const left = this.#path();
    const equal = this.#take("==");
    if (!equal && !this.#take("!=")) return left;
    const right = this.#path();
    return (input) => {
      const [a, b] = [single(left(input)), single(right(input))];
      if (a && b && typeof a === "object" && typeof b === "object") unsure();
      return [(a === b) === equal];
    };
  }

  #path(): Filter {
    let filter = this.#term();
    while (true) {
      if (this.#isAtField()) filter = pipe(filter, index(this.#next().slice(1), this.#missing));
      else if (!this.#take("[")) return filter;
      else if (this.#take("]")) filter = pipe(filter, iterate);
      else {
        filter = pipe(filter, index(parse(this.#next()), this.#missing));
        if (!this.#take("]")) unsure();
      }
    }
  }

  #term(): Filter {
    const token = this.#next();
    if (token === ".") return this.#isAtField() ? unsure() : identity;
    if (token === "(") return this.#until(")");
    if (token === "[") return collect(this.#until("]"));
    if (token === "{") return this.#object();
    if (token.startsWith(".")) return index(token.slice(1), this.#missing);
    if (token.startsWith("$")) {
      const value = parse(own(this.#variables, token.slice(1)) ?? unsure());
      return () => [value];
    }
    if (!NAME.test(token)) {
      const literal = token.startsWith("-") ? unsure() : parse(token);
      return () => [literal];
    }
    if (!this.#take("(")) return own(BUILTINS, token) ?? unsure();
    const argument = this.#until(")");
    if (token === "map") return collect(pipe(iterate, argument));
    if (token !== "select") unsure();
    return (input) =>
      argument(input).filter((test) => test !== null && test !== false).map(() => input);
  }

  #object(): Filter {
    const members: [string, Filter][] = [];
    do {
      const key = this.#next();
      if (!NAME.test(key)) unsure();
      members.push([key, this.#take(":") ? this.#path() : index(key, this.#missing)]);
    } while (this.#take(","));
    if (!this.#take("}")) unsure();
    return (input) => [
      Object.fromEntries(members.map(([key, value]) => [key, single(value(input))])),
    ];
  }
}
