/** The ways in which a value or a decision can be explained. */
import type { RoteError } from "../../base/errors.ts";
import { type Json, stringifyJson } from "../../base/json.ts";
import type { PathKey } from "../../query/paths.ts";
import type { SlotPiece } from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import type { CompiledParameter } from "../parameters.ts";
import type { Binder, TreeExpectation, TreeNode } from "./tree.ts";

/** In the place of a position, stands for all of them. */
export const EVERY = -1;

/** jq that the agent typed, in its demonstration's `@N`. Each hole stands where `\0N\0` does. */
export interface TypedQuery {
  text: string;
  holes: Expr[];
  demo: Demonstration;
  /** Why no Play can use it. */
  problem?: RoteError;
  /** What it takes for granted of the answer that it reads. */
  expectations?: TreeExpectation[];
}

export type TextConversion = "lower" | "upper" | "slug" | "to_base64" | "from_base64" | {
  separator: string;
  position: number;
};

export type Expr =
  | { kind: "const"; value: Json }
  | { kind: "param"; name: string }
  /** A parameter that the compiler adds if the Play comes to need it. */
  | {
    kind: "input";
    wanted: string;
    values: Map<Demonstration, Json>;
    details: Partial<CompiledParameter>;
  }
  /** A node's answer; from outside its loop, the list of them. `view` is a query on it that was run. */
  | {
    kind: "result";
    node: TreeNode;
    view?: { key: string; query: TypedQuery; isAggregate?: boolean };
  }
  | { kind: "status"; node: TreeNode }
  | { kind: "item"; loop: Binder }
  /** What the nearest filter or `any` is looking at. */
  | { kind: "element" }
  /** With `EVERY` in its path, the list of all that it leads to. */
  | { kind: "path"; of: Expr; path: PathKey[] }
  | { kind: "fields"; of: Expr; paths: PathKey[][] }
  | { kind: "select"; list: Expr; reading: Reading }
  /** One element. With `agreeOn`, any of several that have the same value there. */
  | { kind: "pick"; list: Expr; reading: Reading; rivals: Reading[]; agreeOn?: PathKey[] }
  /** The list of `value` in each turn of a loop. */
  | { kind: "map"; loop: Binder; value: Expr }
  | { kind: "join"; of: Expr; separator: string; last?: string }
  | { kind: "summary"; of: Expr; by: "length" | "sum" | "unique" | "sort" }
  | { kind: "arithmetic"; operator: ArithmeticOperator; left: Expr; right: Expr }
  | { kind: "convert"; of: Expr; by: TextConversion }
  /** A text as the number or the flag that it spells. */
  | { kind: "parse"; of: Expr; as: "number" | "boolean" }
  | { kind: "concat"; parts: Expr[] }
  | { kind: "list"; items: Expr[] }
  | { kind: "append"; lists: Expr[] }
  /** To so many decimal places. */
  | { kind: "round"; of: Expr; places: number; by: "round" | "floor" }
  | { kind: "object"; members: [string, Expr][] }
  | { kind: "clock"; as: "day" | "moment" }
  /** A time, `count` times `seconds` later, written as `format` says. */
  | { kind: "shift"; of: Expr; count: Expr; seconds: number; format: string }
  /** `value`, where the rivals explain the demonstrations as well. */
  | { kind: "agreed"; value: Expr; rivals: Expr[] }
  /** A reference that the agent typed, which needs no explaining. With `on`, it reads all the turns of that node. */
  | { kind: "typed"; source: number; query: TypedQuery; on?: TreeNode }
  /** The answers of those of these writes that were made. Only a result can be this. */
  | { kind: "writes"; nodes: TreeNode[] }
  | { kind: "piece"; piece: SlotPiece };

export type ArithmeticOperator = "+" | "-" | "*" | "percent" | "percent_down";

export type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=";

/** How two values are made comparable: as they are, as text, as text in any letter case, and so on. */
export type Scale = "json" | "text" | "caseless" | "number" | "time";

export type Predicate =
  | { kind: "compare"; left: Expr; operator: Comparison; right: Expr; scale: Scale }
  | { kind: "mentions"; text: Expr; part: Expr; isPart?: true }
  | { kind: "affix"; text: Expr; side: "start" | "end"; part: Expr }
  /** With `isByName`, the list has the names of the very items that are meant. */
  | { kind: "member"; value: Expr; list: Expr; isByName?: true }
  | { kind: "any" | "every"; list: Expr; test: Predicate }
  | { kind: "not"; test: Predicate }
  | { kind: "and" | "or" | "same"; tests: Predicate[] }
  | { kind: "holds"; value: Expr };

/** Which elements of a list are meant: those that pass the tests, or with `order` the first `count` of them. */
export interface Reading {
  tests: Predicate[];
  order?: Order;
  count?: Expr;
  /** Those `count` are the ones that it leaves. */
  allBut?: true;
  /** Of those that have the same value there, only the first. */
  distinct?: PathKey[];
  /** What was true of all that it selected, and may have been a part of the rule. */
  assumed?: Predicate[];
}

export type Order =
  | { by: "first" | "last" }
  | { by: "least" | "greatest"; field: PathKey[]; scale: "number" | "time" };

export const ELEMENT: Expr = { kind: "element" };

export function literal(value: Json): Expr {
  return { kind: "const", value };
}

export function pathOf(of: Expr, path: PathKey[]): Expr {
  if (path.length === 0) return of;
  const isPlain = of.kind === "path" && !of.path.includes(EVERY);
  return isPlain ? { ...of, path: [...of.path, ...path] } : { kind: "path", of, path };
}

export function lengthOf(of: Expr): Expr {
  return { kind: "summary", of, by: "length" };
}

export function compare(
  left: Expr,
  operator: Comparison,
  right: Expr,
  scale: Scale = "json",
): Predicate {
  return { kind: "compare", left, operator, right, scale };
}

export function allOf(tests: Predicate[]): Predicate {
  return tests.length === 1 ? tests[0]! : { kind: "and", tests };
}

export function negated(test: Predicate): Predicate {
  if (test.kind === "not") return test.test;
  if (test.kind !== "compare" || !["==", "!="].includes(test.operator)) {
    return { kind: "not", test };
  }
  return { ...test, operator: test.operator === "==" ? "!=" : "==" };
}

/** Text that is equal for two expressions, tests or readings that say the same. */
export function keyOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(keyOf)}]`;
  if (value instanceof Map) return keyOf([...value.values()]);
  if (typeof value !== "object" || value === null) return stringifyJson(value ?? null);
  const entries = Object.entries(value).filter(([key]) =>
    !["demo", "rivals", "problem", "expectations"].includes(key)
  );
  return `{${
    entries.map(([key, member]) => {
      if (["node", "loop", "on"].includes(key)) return `${key}:${member.id}`;
      const isConstant = key === "value" && (value as Expr).kind === "const";
      return `${key}:${isConstant ? stringifyJson(member) : keyOf(member)}`;
    })
  }}`;
}
