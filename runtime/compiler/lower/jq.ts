/** Writes expressions and tests as jq. This is the only place where the compiler's own queries become text. */
import { stringifyJson } from "../../base/json.ts";
import { type PathKey, pathText, piped } from "../../query/paths.ts";
import { enclose } from "../../query/syntax.ts";
import type { Expr, Order, Predicate, Reading, Scale, TypedQuery } from "../ir/expression.ts";
import { DAY_FORMAT } from "../ir/scalars.ts";
import type { Binder, TreeNode } from "../ir/tree.ts";
import { type Term, termsIn } from "../ir/walk.ts";
import { NO_SOURCE, type PlaySelection } from "../normalize/actions.ts";
import { andThen, follow, member, type Printed } from "./jq_stages.ts";

/** How the things outside a query are named. */
export interface JqNames {
  source(node: TreeNode): number;
  parameter(expr: Expr & { kind: "param" | "input" }): string;
  /** Rewrites a typed query in the numbers of `source`. */
  typed(source: number, query: TypedQuery): PlaySelection;
  /** Prints one expression in the place of another. */
  swap?: [Expr, Expr];
}

interface Place {
  /** The source whose answer is the input here, and the one whose answer is `$_answer`. */
  input?: number;
  host?: number;
  /** The item and the position of the turn, for each loop that this is within. */
  turns: Map<Binder, { item: string; index: string }>;
}

/** The variables that the printed queries bind. */
const BOUND = /\$(_answer|_turn|_index)\b/;
const ATOM = /^([.$@]?[\w.$[\]-]*|"[^"\\]*"|@\d+\{[^{}]*\})$/;

export class JqPrinter {
  constructor(readonly names: JqNames) {}

  /** A term as a query on the answer of `host`, within the turn of a step's loop. */
  selection(term: Term, { host, loop }: { host?: number; loop?: Binder }): PlaySelection {
    return this.#hosted(
      host,
      turnsOf(loop, "$item", "$item_index"),
      (place) => this.#term(term, place),
    );
  }

  /** Whether a test holds in every turn of a loop. */
  inEveryTurn(test: Predicate, { host, loop }: { host?: number; loop: Binder }): PlaySelection {
    return this.#hosted(
      host,
      new Map(),
      (place) => `all(${this.#overTurns(loop, place, (inner) => this.#test(test, inner))}; .)`,
    );
  }

  /** The items of a step's `for_each`. Within another loop each is `{outer, outer_index, inner}`. */
  items(loop: Binder, host: number): PlaySelection {
    return this.#hosted(host, new Map(), (place) => this.#items(loop, place));
  }

  /** The elements of a list, one by one. */
  stream(list: Expr, host: number): PlaySelection {
    return this.#hosted(
      host,
      new Map(),
      (place) => this.#embed(this.#stream(list, place), place, true),
    );
  }

  #hosted(
    host: number | undefined,
    turns: Place["turns"],
    print: (place: Place) => string,
  ): PlaySelection {
    const code = print({ input: host, host, turns });
    return {
      kind: "selection",
      source: host ?? NO_SOURCE,
      query: code.includes("$_answer") ? `. as $_answer | ${code}` : code,
    };
  }

  #term(term: Term, place: Place): string {
    const isTest = [
      "compare",
      "mentions",
      "affix",
      "member",
      "any",
      "every",
      "not",
      "and",
      "or",
      "same",
      "holds",
    ].includes(term.kind);
    return isTest
      ? this.#test(term as Predicate, place)
      : this.#embed(this.#print(term as Expr, place), place, true);
  }

  /** An expression as an operand. */
  #value(expr: Expr, place: Place): string {
    return this.#embed(this.#print(expr, place), place);
  }

  /** A reference is evaluated before the query around it, and so cannot see what that binds. */
  #embed({ source, code }: Printed, place: Place, isBare = false): string {
    const text = source === undefined || source === place.input
      ? code
      : source === place.host
      ? andThen({ code: "$_answer" }, code).code
      : BOUND.test(code)
      ? piped(`@${source}{.}`, code)
      : enclose(`@${source}{`, code, "}");
    const isReference = text.startsWith("@") && !BOUND.test(code) && source !== undefined;
    return isBare || isReference || ATOM.test(text) ? text : enclose("(", text, ")");
  }

  #print(given: Expr, place: Place): Printed {
    const expr = this.names.swap?.[0] === given ? this.names.swap[1] : given;
    const of = (inner: Expr) => this.#print(inner, place);
    const value = (inner: Expr) => this.#value(inner, place);
    const inner = { ...place, input: undefined };
    switch (expr.kind) {
      case "const":
        return { code: stringifyJson(expr.value) };
      case "param":
      case "input":
        return { code: this.names.parameter(expr) };
      case "result": {
        const source = this.names.source(expr.node);
        const turn = expr.node.loop && place.turns.get(expr.node.loop);
        const whole = { source, code: turn ? `.[${turn.index}]` : "." };
        if (!expr.view) return whole;
        if (expr.view.isAggregate) {
          return this.#typed(
            expr.node.groups.get(expr.view.query.demo)!.at(-1)!.id,
            expr.view.query,
            inner,
          );
        }
        const { code } = this.#typed(NO_SOURCE, expr.view.query, inner);
        const stage = code.includes(" as $") ? enclose("(", code, ")") : code;
        return andThen(whole, expr.node.loop && !turn ? enclose("map(", code, ")") : stage);
      }
      case "status": {
        const turn = expr.node.loop && place.turns.get(expr.node.loop);
        // `$http` is that of the query's own input, so another step's is read by a reference.
        const source = this.names.source(expr.node);
        const http = source === place.host ? "$http" : `@${source}{$http}`;
        return { code: `${http}${turn ? `[${turn.index}]` : ""}.status` };
      }
      case "item":
        return { code: place.turns.get(expr.loop)!.item };
      case "element":
        return { code: "." };
      case "path":
        return follow(of(expr.of), expr.path);
      case "fields":
        return andThen(
          of(expr.of),
          `{${expr.paths.map((path) => member(path.join("."), pathText(path))).join(", ")}}`,
        );
      case "select":
        return this.#select(of(expr.list), expr.reading, inner);
      case "pick":
        return this.#pick(of(expr.list), expr, inner);
      case "map":
        if (!expr.loop.parent && expr.loop.list && this.#isOfItemAlone(expr)) {
          const turns = new Map([[expr.loop, { item: ".", index: "" }]]);
          return andThen(
            this.#select(of(expr.loop.list), expr.loop.reading, inner),
            `map(${this.#term(expr.value, { turns })})`,
          );
        }
        return {
          code: `[${this.#overTurns(expr.loop, place, (turn) => this.#term(expr.value, turn))}]`,
        };
      case "join": {
        const [joined, last] = [
          `join(${JSON.stringify(expr.separator)})`,
          JSON.stringify(expr.last),
        ];
        const all = last
          ? `if length > 1 then (.[:-1] | ${joined}) + ${last} + .[-1] else ${joined} end`
          : joined;
        return andThen(of(expr.of), `map(tostring) | ${all}`);
      }
      case "summary":
        return andThen(of(expr.of), expr.by);
      case "arithmetic": {
        const [a, b] = [expr.left, expr.right].map((one) =>
          one.kind === "param" ? `(${value(one)} | tonumber)` : value(one)
        );
        const rounding = { percent: "round", percent_down: "floor" }[expr.operator as string];
        return {
          code: rounding ? `100 * ${a} / ${b} | ${rounding}` : `${a} ${expr.operator} ${b}`,
        };
      }
      case "convert": {
        const { by } = expr;
        const slug = '[ascii_downcase | scan("[a-z0-9]+")] | join("-")';
        const named = {
          lower: "ascii_downcase",
          upper: "ascii_upcase",
          slug,
          to_base64: "@base64",
          from_base64: "@base64d",
        };
        return andThen(
          of(expr.of),
          typeof by === "string"
            ? named[by]
            : `split(${JSON.stringify(by.separator)})[${by.position}]`,
        );
      }
      case "parse":
        return andThen(of(expr.of), `to${expr.as}`);
      case "concat": {
        const parts = expr.parts.map((part) =>
          part.kind === "const"
            ? JSON.stringify(String(part.value)).slice(1, -1)
            : `\\(${this.#term(part, place)})`
        );
        return { code: `"${parts.join("")}"` };
      }
      case "list":
        return { code: `[${expr.items.map(value).join(", ")}]` };
      case "append":
        return { code: expr.lists.map(value).join(" + ") };
      case "round": {
        const scale = 10 ** expr.places;
        return andThen(
          of(expr.of),
          scale === 1 ? expr.by : `(. * ${scale} | ${expr.by}) / ${scale}`,
        );
      }
      case "object":
        return {
          code: `{${expr.members.map(([key, one]) => member(key, value(one))).join(", ")}}`,
        };
      case "clock":
        return {
          code: expr.as === "day" ? `now | strflocaltime("${DAY_FORMAT}")` : "now | todate",
        };
      case "shift":
        return { code: `${this.#seconds(expr, place)} | strftime("${expr.format}")` };
      case "agreed":
        return of(expr.value);
      case "typed": {
        const printed = this.#typed(expr.source, expr.query, inner);
        return expr.on ? { ...printed, source: this.names.source(expr.on) } : printed;
      }
      case "piece":
      case "writes":
        throw new Error(`a ${expr.kind} is no part of a query`);
    }
  }

  /** Then `map(…)` says it, with the item as its input. */
  #isOfItemAlone({ value }: Expr & { kind: "map" }): boolean {
    return [...termsIn(value, false)].every(({ kind }) =>
      ["const", "param", "item", "path", "concat", "object", "agreed", "convert"].includes(kind)
    );
  }

  #typed(source: number, query: TypedQuery, place: Place): Printed {
    const selection = this.names.typed(source, query);
    const code = selection.query.replace(
      /\0(\d+)\0/g,
      (_, at) => this.#value(query.holes[at]!, { ...place, host: undefined }),
    );
    return { source: selection.source === NO_SOURCE ? undefined : selection.source, code };
  }

  /** A time as seconds since 1970. */
  #seconds(expr: Expr, place: Place): string {
    if (expr.kind === "clock" && expr.as === "moment") return "now";
    if (expr.kind !== "shift") return `(${this.#term(expr, place)} | epoch)`;
    const { of, count, seconds } = expr;
    const [start, span] = [this.#seconds(of, place), Math.abs(seconds)];
    if (count.kind !== "const") {
      return `${start} ${seconds < 0 ? "-" : "+"} (${
        this.#term(count, place)
      } | tonumber) * ${span}`;
    }
    const signed = Math.sign(seconds) * Number(count.value);
    return signed === 0
      ? start
      : `${start} ${signed < 0 ? "-" : "+"} ${Math.abs(signed)} * ${span}`;
  }

  #filter({ tests }: Reading, place: Place): string {
    return tests.length > 0 ? `select(${this.#test({ kind: "and", tests }, place)})` : "";
  }

  #select(list: Printed, reading: Reading, place: Place): Printed {
    const { order, count } = reading;
    const filter = this.#filter(reading, place);
    const kept = andThen(list, filter && `map(${filter})`);
    if (reading.distinct) {
      return andThen(
        kept,
        `to_entries | unique_by(${
          piped(".value", pathText(reading.distinct))
        }) | sort_by(.key) | map(.value)`,
      );
    }
    if (!order) return kept;
    const number = !count
      ? "1"
      : count.kind === "const"
      ? String(count.value)
      : `(${this.#term(count, place)} | tonumber)`;
    const taken = reading.allBut ? `.[${number}:]` : `.[:${number}]`;
    if (!("field" in order)) {
      return andThen(kept, order.by === "first" ? taken : `.[-${number}:]`);
    }
    const [present, key] = sortKey(order);
    return andThen(
      kept,
      piped(present, `sort_by(${key})`, order.by === "greatest" ? "reverse" : "", taken),
    );
  }

  /** A stream of matches, where one is meant, so that a reference to it fails on none and on several. */
  #pick(list: Printed, { reading, agreeOn }: Expr & { kind: "pick" }, place: Place): Printed {
    const { order } = reading;
    const filter = this.#filter(reading, place);
    if (filter && !order && !agreeOn) return andThen(follow(list, [], "[]"), filter);
    const kept = andThen(list, filter && `map(${filter})`);
    if (!order || !("field" in order)) {
      return andThen(kept, order?.by === "last" ? ".[-1]" : ".[0]");
    }
    const [present, key] = sortKey(order);
    return andThen(kept, `${present} | ${order.by === "least" ? "min_by" : "max_by"}(${key})`);
  }

  #stream(list: Expr, place: Place): Printed {
    if (list.kind !== "select" || list.reading.order || list.reading.distinct) {
      const printed = this.#print(list, place);
      // A reference must give one value, so the list of another step is iterated outside it.
      const isOfOther = ![undefined, place.input, place.host].includes(printed.source);
      return follow(isOfOther ? { code: this.#embed(printed, place) } : printed, [], "[]");
    }
    return andThen(
      this.#stream(list.list, place),
      this.#filter(list.reading, { ...place, input: undefined }),
    );
  }

  #items(loop: Binder, place: Place): string {
    const own = (within: Place) =>
      this.#embed(
        this.#stream({
          kind: "select",
          list: loop.list!,
          reading: (loop as { reading: Reading }).reading,
        }, within),
        within,
        true,
      );
    if (!loop.parent) return own(place);
    const outer = "outer: $_turn, outer_index: $_index";
    return this.#overTurns(
      loop.parent,
      place,
      (within) =>
        loop.branch
          ? `select(${this.#test(loop.branch.test, within)}) | {${outer}}`
          : `${own(within)} | {${outer}, inner: .}`,
    );
  }

  /** Gives `body` once for each turn. */
  #overTurns(loop: Binder, place: Place, body: (place: Place) => string): string {
    const turns = new Map([...place.turns, ...turnsOf(loop, "$_turn", "$_index")]);
    const code = body({ ...place, input: undefined, turns });
    const all = !loop.parent
      ? this.#term({
        kind: "select",
        list: loop.list!,
        reading: (loop as { reading: Reading }).reading,
      }, place)
      : `[${this.#items(loop, place)}]`;
    return code.includes("$_index")
      ? piped(all, "to_entries[] as {key: $_index, value: $_turn}", code)
      : piped(all, ".[] as $_turn", code);
  }

  #test(test: Predicate, place: Place): string {
    const value = (expr: Expr) => this.#value(expr, place);
    const operand = (inner: Predicate) =>
      inner.kind === "compare" && !/ and /.test(this.#test(inner, place)) && test.kind !== "same"
        ? this.#test(inner, place)
        : enclose("(", this.#test(inner, place), ")");
    const inner = { ...place, input: undefined };
    switch (test.kind) {
      case "compare":
        return this.#comparison(test, place);
      case "mentions":
        if (test.isPart) {
          return `${value(test.text)} // "" | ascii_downcase | contains(${
            this.#term(test.part, inner)
          } | tostring | ascii_downcase)`;
        }
        return `${value(test.text)} | mentions(${this.#term(test.part, inner)})`;
      case "affix":
        return `${value(test.text)} // "" | ${test.side}swith(${this.#term(test.part, inner)}${
          test.part.kind === "const" ? "" : " | tostring"
        })`;
      case "member": {
        const list = test.list.kind === "const"
          ? stringifyJson(test.list.value).slice(1, -1)
          : `${this.#value(test.list, inner)}[]`;
        return `${value(test.value)} | IN(${list})`;
      }
      case "any":
      case "every":
        return piped(
          this.#term(test.list, place),
          `${test.kind === "any" ? "any" : "all"}(.[]?; ${this.#test(test.test, inner)})`,
        );
      case "not":
        return `${operand(test.test)} | not`;
      case "and":
      case "or":
      case "same":
        return test.tests.length === 1
          ? this.#test(test.tests[0]!, place)
          : test.tests.map(operand).join(test.kind === "same" ? " == " : ` ${test.kind} `);
      case "holds":
        return this.#term(test.value, place);
    }
  }

  #comparison(
    { left, operator, right, scale }: Predicate & { kind: "compare" },
    place: Place,
  ): string {
    if (right.kind === "const" && right.value === null) {
      return `${this.#value(left, place)}${left.kind === "path" ? "?" : ""} ${operator} null`;
    }
    const side = (expr: Expr) => {
      if (scale === "time") return this.#seconds(expr, place);
      const isPlain = scale === "json" ||
        (expr.kind === "const" && scale === "number" && typeof expr.value === "number") ||
        (scale === "number" && expr.kind === "summary");
      return isPlain
        ? this.#value(expr, place)
        : `(${this.#term(expr, place)} | ${READERS[scale]})`;
    };
    const text = `${side(left)} ${operator} ${side(right)}`;
    // To jq, null is less than any number.
    const mayBeNull = (scale === "number" || scale === "time") && left.kind === "path";
    return mayBeNull ? `${this.#value(left, place)} != null and ${text}` : text;
  }
}

const READERS: Record<Exclude<Scale, "json" | "time">, string> = {
  text: "tostring",
  caseless: "tostring | ascii_downcase",
  number: "tonumber",
};

function turnsOf(loop: Binder | undefined, item: string, index: string): Place["turns"] {
  if (!loop) return new Map();
  if (!loop.parent) return new Map([[loop, { item, index }]]);
  return new Map([
    [loop, { item: `${item}.inner`, index }],
    ...turnsOf(loop.parent, `${item}.outer`, `${item}.outer_index`),
  ]);
}

function sortKey({ field, scale }: Extract<Order, { field: PathKey[] }>): [string, string] {
  const path = pathText(field);
  return [`map(select(${path} != null))`, piped(path, scale === "time" ? "epoch" : "tonumber")];
}
