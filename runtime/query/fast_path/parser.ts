/** Compiles a subset of jq's grammar straight to closures, by recursive descent. */
import { isObject, type Json, own } from "../../base/json.ts";
import { mentionsNull } from "../syntax.ts";
import { builtin } from "./builtins.ts";
import { printText, readJson } from "./spelling.ts";
import {
  asList,
  BINARY_OPERATORS,
  counted,
  identity,
  isTrue,
  type JqFilter,
  membersOf,
  single,
  unsure,
} from "./values.ts";

export interface ParserOptions {
  /** JSON texts by name. */
  variables: Record<string, string>;
  /** What a field or position that does not exist gives, if not null. See `../missing_fields.ts`. */
  missing?: false;
  /** What `now` gives, in seconds. */
  now?: number;
}

/** With the blanks after it. jq knows only these four, and reads `1.` and `1e2` as numbers. */
const TOKEN =
  /((?:[.$]?[A-Za-z_]\w*|\d+(?:\.\d+)?(?![\w.])|[=!<>]=|\.(?![.\d])|[,:;()[\]{}<>]|(?:\/\/|\/(?!\/)|[-+*|])(?!=)|\?(?!\/\/))|"|$)[ \t\r\n]*/y;
const STRING_TEXT = /(?:[^"\\]|\\[^(])*/y;
const NAME = /^[A-Za-z_]\w*$/;

/** One link of a path. It is plain if it is `.name`, `[]`, or a literal in brackets. */
interface PathLink {
  isPlain: boolean;
  isOptional?: boolean;
  /** `input` is that of the whole path. Gives undefined where jq would fail, as for `.name` of a list. */
  follow(input: Json, missing: false | null): (value: Json) => Json[] | undefined;
}

// Not by patterns, each of which would have to be compiled before the simplest query is answered.
const isField = (token: string) => token.length > 1 && token.startsWith(".");
const isNumber = (token: string) => token >= "0" && token < ":";

function constant(value: Json): JqFilter {
  return () => [value];
}

function forEach(values: Json[], filter: JqFilter): Json[] {
  return values.length === 1 ? filter(values[0]!) : counted(values).flatMap((one) => filter(one));
}

function memberOf(value: Json, key: string | number, missing: false | null): Json[] | undefined {
  if (value === null || value === missing) return [missing];
  if (typeof key === "string" ? !isObject(value) : !Array.isArray(value)) return undefined;
  const member = isObject(value) ? own(value, key as string) : asList(value).at(key as number);
  return [member === undefined ? missing : member];
}

const asPosition = (value: Json) => Number.isInteger(value) ? value as number : unsure();

function linkTo(keyOf: JqFilter, isPlain: boolean): PathLink {
  return {
    isPlain,
    follow(input, missing) {
      const given = single(keyOf(input));
      const key = typeof given === "string" ? given : asPosition(given);
      return (value) => memberOf(value, key, missing);
    },
  };
}

const EACH_MEMBER: PathLink = {
  isPlain: true,
  follow: () => (value) => value && typeof value === "object" ? membersOf(value) : undefined,
};

function sliceLink(...ends: (JqFilter | undefined)[]): PathLink {
  return {
    isPlain: false,
    follow(input) {
      const [from, to] = ends.map((end) => end && asPosition(single(end(input))));
      return (value) => [counted(asList(value).slice(from, to))];
    },
  };
}

export class Parser {
  readonly #text: string;
  readonly #options: ParserOptions;
  /** The variables of `… as $x | BODY`. A body runs to its end for one value before the next is set. */
  #bound = new Map<string, { value: Json }>();
  #token = "";
  /** Where the token ends, and where the next one starts. */
  #end = 0;
  #at = 0;

  constructor(text: string, options: ParserOptions) {
    this.#text = text;
    this.#options = options;
    this.#next();
  }

  program(): JqFilter {
    return this.#until("");
  }

  #next(): string {
    const token = this.#token;
    TOKEN.lastIndex = this.#at;
    this.#token = TOKEN.exec(this.#text)?.[1] ?? unsure();
    [this.#end, this.#at] = [this.#at + this.#token.length, TOKEN.lastIndex];
    return token;
  }

  #take(token: string): boolean {
    return this.#token === token && this.#next() === token;
  }

  #until(close: string): JqFilter {
    const filter = this.#pipeline();
    return this.#take(close) ? filter : unsure();
  }

  #pipeline(): JqFilter {
    const parts = [this.#alternative()];
    if (this.#take("as")) return this.#binding(parts[0]!);
    while (this.#take(",")) parts.push(this.#alternative());
    const each: JqFilter = parts.length === 1
      ? parts[0]!
      : (input) => parts.flatMap((part) => part(input));
    if (!this.#take("|")) return each;
    const rest = this.#pipeline();
    return (input) => forEach(each(input), rest);
  }

  #binding(source: JqFilter): JqFilter {
    const [name, outer, place] = [this.#next(), this.#bound, { value: null as Json }];
    if (!/^\$(?!__loc__$)/.test(name) || !this.#take("|")) unsure();
    this.#bound = new Map(outer).set(name, place);
    const body = this.#pipeline();
    this.#bound = outer;
    return (input) =>
      forEach(source(input), (value) => {
        place.value = value;
        return body(input);
      });
  }

  #alternative(): JqFilter {
    const first = this.#logic("or");
    if (!this.#take("//")) return first;
    const otherwise = this.#alternative();
    return (input) => {
      const values = first(input).filter(isTrue);
      return values.length > 0 ? values : otherwise(input);
    };
  }

  #logic(word: "or" | "and"): JqFilter {
    const operand = () => word === "or" ? this.#logic("and") : this.#operations(0);
    const parts = [operand()];
    while (this.#take(word)) parts.push(operand());
    if (parts.length === 1) return parts[0]!;
    const method = word === "or" ? "some" : "every";
    return (input) => [parts[method]((part) => isTrue(single(part(input))))];
  }

  #operations(level: number): JqFilter {
    const operators = BINARY_OPERATORS[level];
    if (!operators) return this.#path();
    let filter = this.#operations(level + 1);
    while (Object.hasOwn(operators, this.#token)) {
      const [left, apply, right] = [filter, operators[this.#next()]!, this.#operations(level + 1)];
      filter = (input) => [apply(single(left(input)), single(right(input)))];
      // Comparisons cannot be chained.
      if (level === 0) break;
    }
    return filter;
  }

  #path(): JqFilter {
    const start = isField(this.#token) ? identity : this.#term();
    const links: PathLink[] = [];
    for (let link = this.#link(); link; link = this.#link()) {
      links.push({ ...link, isOptional: this.#take("?") });
    }
    if (links.length === 0) return start;
    const strict = this.#strictLinks(links);
    return (input) =>
      links.reduce((values, { follow, isOptional }, at) => {
        const next = follow(input, at < strict ? false : null);
        return forEach(values, (value) => next(value) ?? (isOptional ? [] : unsure()));
      }, start(input));
  }

  /** How many links give false for what is missing: the leading plain ones, unless absence is provided for. */
  #strictLinks(links: PathLink[]): number {
    if (this.#options.missing !== false) return 0;
    const end = links.findIndex(({ isPlain, isOptional }) => !isPlain || isOptional);
    if (end >= 0) return links[end]!.isPlain ? 0 : end;
    const isTested = /^[=!]=$/.test(this.#token) && /^null\b/.test(this.#text.slice(this.#at));
    return isTested ? 0 : links.length;
  }

  #link(): PathLink | undefined {
    if (isField(this.#token)) return linkTo(constant(this.#next().slice(1)), true);
    if (!this.#take("[")) return undefined;
    if (this.#take("]")) return EACH_MEMBER;
    const isPlain = this.#options.missing === false && /^(-?\d+|"(?:[^"\\]|\\[^(])*")\s*\]/.test(
      this.#text.slice(this.#end - this.#token.length),
    );
    const from = this.#token === ":" ? undefined : this.#pipeline();
    if (this.#take("]")) return linkTo(from!, isPlain);
    if (!this.#take(":")) unsure();
    return sliceLink(from, from && this.#take("]") ? undefined : this.#until("]"));
  }

  #term(): JqFilter {
    if (this.#token === '"') return this.#string();
    const token = this.#next();
    if (token === ".") return isField(this.#token) ? unsure() : identity;
    if (token === "(") return this.#until(")");
    if (token === "{") return this.#object();
    if (token === "if") return this.#branches();
    if (token === "[") {
      const items = this.#take("]") ? () => [] : this.#until("]");
      return (input) => [items(input)];
    }
    if (token.startsWith("$")) return this.#variable(token);
    if (isNumber(token)) return constant(readJson(token));
    if (token === "-" && isNumber(this.#token)) {
      return constant(readJson(`-${this.#next()}`));
    }
    if (token === "now") return constant(this.#options.now ?? unsure());
    const given: JqFilter[] = [];
    if (this.#take("(")) {
      do given.push(this.#pipeline()); while (this.#take(";"));
      if (!this.#take(")")) unsure();
    }
    return builtin(token, given);
  }

  #variable(token: string): JqFilter {
    const place = this.#bound.get(token);
    if (place) return () => [place.value];
    return constant(readJson(own(this.#options.variables, token.slice(1)) ?? unsure()));
  }

  /** The text of a string is no token, so it is read from the end of the quote or of a `\(…)`. */
  #string(): JqFilter {
    const parts: JqFilter[] = [];
    while (true) {
      STRING_TEXT.lastIndex = this.#end;
      parts.push(constant(readJson(`"${STRING_TEXT.exec(this.#text)![0]}"`)));
      const at = STRING_TEXT.lastIndex;
      const isEnd = this.#text[at] === '"';
      if (!isEnd && !this.#text.startsWith("\\(", at)) unsure();
      this.#at = at + (isEnd ? 1 : 2);
      this.#at += /^[ \t\r\n]*/.exec(this.#text.slice(this.#at))![0].length;
      this.#next();
      if (isEnd) break;
      parts.push(this.#pipeline());
      if (this.#token !== ")") unsure();
    }
    if (parts.length === 1) return parts[0]!;
    return (input) => [parts.map((part) => printText(single(part(input)))).join("")];
  }

  #branches(): JqFilter {
    const [test, whenTrue] = [this.#until("then"), this.#pipeline()];
    const whenFalse = this.#take("elif")
      ? this.#branches()
      : this.#take("else")
      ? this.#until("end")
      : this.#take("end")
      ? identity
      : unsure();
    return (input) => (isTrue(single(test(input))) ? whenTrue : whenFalse)(input);
  }

  #object(): JqFilter {
    const { missing } = this.#options;
    const absent = missing === false && !mentionsNull(this.#text) ? false : null;
    const members: [string, JqFilter][] = [];
    do {
      const key = this.#next();
      if (!NAME.test(key)) unsure();
      const short: JqFilter = (input) => memberOf(input, key, absent) ?? unsure();
      members.push([key, this.#take(":") ? this.#alternative() : short]);
    } while (this.#take(","));
    if (!this.#take("}")) unsure();
    return (input) => [
      Object.fromEntries(members.map(([key, value]) => [key, single(value(input))])),
    ];
  }
}
