/**
 * Evaluates an expression on what a demonstration recorded. `undefined` means that it cannot be
 * told, as when that demonstration never made the read. What is not there is null, as in jq.
 */
import {
  asText,
  canonicalJson,
  compareText,
  isObject,
  type Json,
  mapValues,
} from "../../base/json.ts";
import { characterCount } from "../../base/text.ts";
import type { PathKey } from "../../query/paths.ts";
import { type RecordedAction, valueAt } from "../normalize/actions.ts";
import {
  type ArithmeticOperator,
  type Comparison,
  EVERY,
  type Expr,
  type Predicate,
  type Reading,
  type Scale,
  type TextConversion,
} from "./expression.ts";
import {
  formatTime,
  lowerCase,
  mentions,
  numberOf,
  slugOf,
  textOfBase64,
  timeOf,
} from "./scalars.ts";
import { scopeOf, type TurnScope } from "./tree.ts";

type Value = Json | undefined;

const PICKED = new WeakMap<Expr, Map<TurnScope, Value>>();
const MEMBERS = new WeakMap<Json[], Set<string>>();
const COLUMNS = new WeakMap<Expr, Map<TurnScope, Value>>();

export function valueOf(expr: Expr, scope: TurnScope, element?: Json): Value {
  const of = (inner: Expr) => valueOf(inner, scope, element);
  const using = (inner: Expr[], use: (...values: Json[]) => Value) => {
    const values = inner.map(of);
    return values.includes(undefined) ? undefined : use(...values as Json[]);
  };
  const cached = (cache: typeof PICKED, make: () => Value) =>
    cache.getOrInsertComputed(expr, () => new Map()).getOrInsertComputed(scope, make);
  switch (expr.kind) {
    case "const":
      return expr.value;
    case "param":
      return scope.demo.parameters.valueOf(expr.name);
    case "input":
      return expr.values.get(scope.demo);
    case "result":
      return resultOf(expr, scope);
    case "status":
      return expr.node.turns.get(scopeOf(scope, expr.node.loop)!)?.exchanges[0]?.status;
    case "item":
      return scopeOf(scope, expr.loop)?.item;
    case "element":
      return element;
    case "path": {
      const follow = () => using([expr.of], (value) => followPath(value, expr.path));
      return expr.path.includes(EVERY) && expr.of.kind === "result"
        ? cached(COLUMNS, follow)
        : follow();
    }
    case "fields":
      return using([expr.of], (value) => {
        const paths = Object.fromEntries(expr.paths.map((path) => [path.join("."), path]));
        return mapValues(paths, (path) => followPath(value, path));
      });
    case "select":
      return using([expr.list], (list) => selected(list, expr.reading, scope));
    case "pick":
      return cached(PICKED, () =>
        using([expr.list], (list) => {
          const some = selected(list, expr.reading, scope);
          return some && (some[0] ?? null);
        }));
    case "map": {
      const values = expr.loop.scopes.filter(({ demo }) => demo === scope.demo)
        .map((turn) => valueOf(expr.value, turn));
      return values.includes(undefined) ? undefined : values as Json[];
    }
    case "join":
      return using([expr.of], (list) => {
        const parts = [list].flat().map((one) => asText(one));
        const head = parts.slice(0, -1).join(expr.separator);
        return parts.length > 1
          ? `${head}${expr.last ?? expr.separator}${parts.at(-1)}`
          : parts.join("");
      });
    case "summary":
      return using([expr.of], (list) => summarize(list, expr.by));
    case "arithmetic":
      return using([expr.left, expr.right], (a, b) => calculate(expr.operator, a, b));
    case "convert":
      return using([expr.of], (text) => typeof text === "string" ? converted(text, expr.by) : null);
    case "parse":
      return using(
        [expr.of],
        (text) => expr.as === "number" ? numberOf(text) ?? null : asText(text) === "true",
      );
    case "concat":
      return using(expr.parts, (...parts) => parts.map((part) => asText(part)).join(""));
    case "list":
      return using(expr.items, (...items) => items);
    case "append":
      return using(expr.lists, (...lists) => lists.flatMap((list) => list ?? []));
    case "round":
      return using([expr.of], (value) => {
        const [number, scale] = [numberOf(value), 10 ** expr.places];
        return number === undefined ? null : Math[expr.by](number * scale) / scale;
      });
    case "object":
      return using(
        expr.members.map(([, value]) => value),
        (...values) => Object.fromEntries(expr.members.map(([key], at) => [key, values[at]!])),
      );
    case "clock":
      return expr.as === "day" ? scope.demo.today : scope.demo.clock;
    case "shift":
      return using(
        [expr.of, expr.count],
        (time, count) =>
          formatTime((timeOf(time) ?? NaN) + (numberOf(count) ?? NaN) * expr.seconds, expr.format),
      );
    case "agreed":
      return of(expr.value);
    case "typed":
    case "piece":
    case "writes":
      return undefined;
  }
}

export function holds(test: Predicate, scope: TurnScope, element?: Json): boolean | undefined {
  const of = (expr: Expr) => valueOf(expr, scope, element);
  switch (test.kind) {
    case "compare": {
      const [left, right] = [of(test.left), of(test.right)];
      if (left === undefined || right === undefined) return undefined;
      return compared(onScale(left, test.scale), test.operator, onScale(right, test.scale));
    }
    case "mentions": {
      const [text, part] = [of(test.text), of(test.part)];
      if (text === undefined || part === undefined) return undefined;
      return test.isPart
        ? typeof text === "string" && lowerCase(text).includes(lowerCase(asText(part)))
        : mentions(text, part);
    }
    case "affix": {
      const [text, part] = [of(test.text), of(test.part)];
      if (text === undefined || part === undefined) return undefined;
      return typeof text === "string" && text[`${test.side}sWith`](asText(part));
    }
    case "member": {
      const [value, list] = [of(test.value), of(test.list)];
      if (value === undefined || !Array.isArray(list)) return undefined;
      return MEMBERS.getOrInsertComputed(list, () => new Set(list.map(canonicalJson)))
        .has(canonicalJson(value));
    }
    case "any":
    case "every": {
      const list = of(test.list);
      if (list === undefined) return undefined;
      const results = (Array.isArray(list) ? list : []).map((one) => holds(test.test, scope, one));
      return combined(results, test.kind === "any");
    }
    case "not": {
      const inner = holds(test.test, scope, element);
      return inner === undefined ? undefined : !inner;
    }
    case "and":
    case "or":
      return combined(test.tests.map((one) => holds(one, scope, element)), test.kind === "or");
    case "same": {
      const [a, b] = test.tests.map((one) => holds(one, scope, element));
      return a === undefined || b === undefined ? undefined : a === b;
    }
    case "holds": {
      const value = of(test.value);
      return value === undefined ? undefined : value === true;
    }
  }
}

/** The positions that a reading takes of those in `among`, which have passed its tests. */
export function ordered(list: Json[], among: number[], reading: Reading, scope: TurnScope) {
  const { order, distinct } = reading;
  if (distinct) {
    return [...Map.groupBy(among, (at) => canonicalJson(followPath(list[at]!, distinct))).values()]
      .map(([at]) => at!);
  }
  if (!order) return among;
  const count = reading.count ? numberOf(valueOf(reading.count, scope)) ?? 0 : 1;
  const taken = (all: number[]) => reading.allBut ? all.slice(count) : all.slice(0, count);
  if (!("field" in order)) return order.by === "first" ? taken(among) : among.slice(-count);
  const keyed = among.map((at) => ({
    at,
    key: onScale(followPath(list[at]!, order.field), order.scale),
  }))
    .filter(({ key }) => key !== null) as { at: number; key: number }[];
  const rising = keyed.sort((a, b) => a.key - b.key).map(({ at }) => at);
  return taken(order.by === "least" ? rising : rising.reverse());
}

export function followPath(value: Json, path: PathKey[]): Json {
  const at = path.indexOf(EVERY);
  if (at < 0) return valueAt(value, path) ?? null;
  const [list, rest] = [valueAt(value, path.slice(0, at)), path.slice(at + 1)];
  const found = (Array.isArray(list) ? list : []).map((one) => followPath(one, rest));
  return rest.includes(EVERY) ? (found as Json[][]).flat() : found;
}

export function converted(text: string, by: TextConversion): Json {
  if (typeof by === "object") return text.split(by.separator).at(by.position) ?? null;
  if (by === "to_base64") return new TextEncoder().encode(text).toBase64();
  if (by === "from_base64") return textOfBase64(text) ?? null;
  if (by === "upper") return text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
  return by === "slug" ? slugOf(text) : lowerCase(text);
}

function selected(list: Json, reading: Reading, scope: TurnScope): Json[] | undefined {
  const all = Array.isArray(list) ? list : [];
  const passes = all.map((one) => holds({ kind: "and", tests: reading.tests }, scope, one));
  if (passes.includes(undefined)) return undefined;
  return ordered(all, [...all.keys()].filter((at) => passes[at]), reading, scope)
    .map((at) => all[at]!);
}

function resultOf({ node, view }: Expr & { kind: "result" }, scope: TurnScope): Value {
  const read = (action: RecordedAction | undefined) =>
    action && scope.demo.index.view(action, view?.key ?? "");
  if (view?.isAggregate) {
    return read(node.groups.get(scope.demo)?.findLast((one) => read(one) !== undefined));
  }
  const own = scopeOf(scope, node.loop);
  // A step that its condition skipped reads as null.
  if (node.branch && !node.groups.has(scope.demo)) return null;
  if (own) return read(node.turns.get(own));
  if (!node.groups.has(scope.demo)) return undefined;
  const answers = node.loop!.scopes.filter(({ demo }) => demo === scope.demo)
    .map((turn) => read(node.turns.get(turn)));
  return answers.includes(undefined) ? undefined : answers as Json[];
}

function summarize(list: Json, by: (Expr & { kind: "summary" })["by"]): Json {
  if (typeof list === "string") return by === "length" ? characterCount(list) : null;
  if (!Array.isArray(list)) {
    // To jq, null has the length 0.
    return by === "length" && (list === null || isObject(list))
      ? Object.keys(list ?? {}).length
      : null;
  }
  if (by === "length") return list.length;
  if (by === "sort") {
    return list.toSorted((a, b) =>
      typeof a === "number" && typeof b === "number" ? a - b : compareText(asText(a), asText(b))
    );
  }
  if (by === "unique") return [...new Map(list.map((one) => [canonicalJson(one), one])).values()];
  const sum = list.reduce<number>((total, one) => total + (numberOf(one) ?? NaN), 0);
  return Number.isNaN(sum) ? null : sum;
}

function calculate(operator: ArithmeticOperator, left: Json, right: Json): Json {
  const [a, b] = [numberOf(left) ?? NaN, numberOf(right) ?? NaN];
  const result = {
    "+": a + b,
    "-": a - b,
    "*": a * b,
    percent: Math.round(100 * a / b),
    percent_down: Math.floor(100 * a / b),
  }[operator];
  return Number.isFinite(result) ? result : null;
}

function onScale(value: Json, scale: Scale): string | number | null {
  if (scale === "number") return numberOf(value) ?? null;
  if (scale === "time") return timeOf(value) ?? null;
  if (scale === "json") return canonicalJson(value);
  return scale === "text" ? asText(value) : lowerCase(asText(value));
}

function compared(a: string | number | null, operator: Comparison, b: string | number | null) {
  if (operator === "==" || operator === "!=") return (a === b) === (operator === "==");
  if (a === null || b === null) return false;
  return { "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b }[operator];
}

function combined(results: (boolean | undefined)[], settling: boolean): boolean | undefined {
  if (results.includes(settling)) return settling;
  return results.includes(undefined) ? undefined : !settling;
}
