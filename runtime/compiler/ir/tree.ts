/** The tree that the passes build: what is done, in which loop and branch, and with which values. */
import type { RoteError } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import type { ItemType } from "../../plays/format/play.ts";
import type { PathKey } from "../../query/paths.ts";
import type { RecordedAction } from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import type { Expr, Predicate, Reading } from "./expression.ts";

/** One moment at which something was observed: a demonstration, or a turn of a loop within one. */
export interface TurnScope {
  demo: Demonstration;
  parent?: TurnScope;
  loop?: Binder;
  item?: Json;
}

/**
 * A loop. With a list, it goes over what `reading` selects of that list, once for each turn of
 * `parent`. With none, it is those turns of `parent` in which `branch` holds.
 */
export type Binder =
  & { id: number; parent?: Binder; scopes: TurnScope[] }
  & (
    | { list: Expr; reading: Reading; rivals: Reading[]; branch?: undefined }
    | { list?: undefined; branch: Branch }
  );

/** The test that decides whether something is done, and the others that fit as well. */
export interface Branch {
  test: Predicate;
  rivals: Predicate[];
}

export interface TreeSlot {
  path: PathKey[];
  value: Expr;
  sent: Json | undefined;
  /** It is no literal that the author has yet to decide on. */
  isSettled?: boolean;
}

/** Something that the Play does: one step. */
export interface TreeNode {
  id: number;
  /** The action whose record the step is made from, and its demonstration. */
  model: RecordedAction;
  demo: Demonstration;
  /** What stands for it in each demonstration that has it. */
  groups: Map<Demonstration, RecordedAction[]>;
  turns: Map<TurnScope, RecordedAction>;
  loop?: Binder;
  branch?: Branch;
  slots: TreeSlot[];
  /** The rules that were typed with it. */
  forEach?: Expr;
  until?: Expr;
  /** Set if it sends nothing, and asks the caller for a value. */
  ask?: TreeQuestion;
  expectations: TreeExpectation[];
  /** Why it cannot be a step. That matters only if the Play needs it. */
  problem?: RoteError;
}

export interface TreeQuestion {
  /** The argument that needs the answer, or nothing if it is whether to do the step at all. */
  argument?: string;
  text: string;
  /** What the answer may depend on. */
  data: Expr[];
  type: ItemType;
  /** The rules that would make it needless. */
  rules: OpenRule[];
}

/** A rule that only the author can complete. `reads` are what its query is likely to read. */
export type OpenRule =
  & { node: TreeNode; reads: (Expr | Predicate)[] }
  & ({ kind: "for_each" | "if" } | { kind: "bind" | "const"; argument: string });

/** A condition under which the explanations that fit the demonstrations agree. */
export interface TreeExpectation {
  test: Predicate;
  /** It is about each turn of this loop. */
  loop?: Binder;
  /** In words, with the terms that it speaks of. */
  shown: (string | Expr | Predicate)[];
  found?: Expr;
  /** What the author can say to settle it. */
  answers: Answer[];
  /** It holds of nearly any such Play, and is no question for the author. */
  isRoutine?: boolean;
}

export type Answer =
  & { node: TreeNode }
  & (
    | { kind: "skip" }
    | { kind: "result" }
    | { kind: "const"; argument: string }
    | { kind: "bind"; argument: string; value: Expr; swap?: [Expr, Expr] }
    | { kind: "for_each"; list: Expr }
    | { kind: "if"; test: Predicate; also?: TreeNode[] }
  );

/** The loop and those around it, the innermost first. */
export function loopsAround(loop: Binder | undefined): Binder[] {
  return loop ? [loop, ...loopsAround(loop.parent)] : [];
}

/** The scope itself or the one around it that is a turn of `loop`. With no loop, its demonstration's. */
export function scopeOf(scope: TurnScope, loop: Binder | undefined): TurnScope | undefined {
  return scope.loop === loop ? scope : scope.parent && scopeOf(scope.parent, loop);
}
