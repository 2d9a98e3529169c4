/** Which fields of an answer the agent saw, and so could have gone by. */
import type { PathKey } from "../../query/paths.ts";
import type { Expr } from "../ir/expression.ts";
import type { TreeNode } from "../ir/tree.ts";
import type { ExplainContext } from "./context.ts";
import { COST } from "./ranks.ts";

export interface FieldVisibility {
  /** A query of the agent's named this field. */
  isNamed(path: PathKey[]): boolean;
  /** What a rule on this field costs more than one on a field that it saw. */
  costOf(path: PathKey[]): number;
}

/** A call prints an answer of up to this many characters. Of a longer one it prints the shape. */
const PRINTED_WHOLE = 600;
/** `.`, `.items[0]` and `.[:5]` show every field. */
const ALL_FIELDS = /^\s*\$?\.(\w+\.?)*(\[[-\d:]*\])+\s*$|^\s*\$?\.(items|data|results)?\s*$/;

/** `paths` are the fields that there are. If the queries name none of them, the agent went by some other view. */
export function visibilityOf(sources: TreeNode[], paths: PathKey[][]): FieldVisibility {
  const queries = sources.flatMap(({ groups }) =>
    [...groups].flatMap(([demo, actions]) =>
      demo.recording.queries.filter(({ response }) => actions.includes(demo.actionOf(response)!))
    )
  ).map(({ query }) => query);
  const words = new Set(queries.flatMap((query) => query.match(/\w+/g) ?? []));
  const has = (key: PathKey) =>
    String(key).match(/\w+/g)?.every((word) => words.has(word)) ?? false;
  // `{number, user}` shows all of the user, and `.user.login` only the login.
  const isOpened = (key: PathKey) =>
    queries.some((query) =>
      new RegExp(
        `\\b${RegExp.escape(String(key))}(\\[\\]\\??)?(\\.\\w|\\s*\\|\\s*(map|length|any))`,
      ).test(query)
    );
  const isNamed = (path: PathKey[]) =>
    path.length > 0 && path.every((key, at) => has(key) || (at > 0 && !isOpened(path[at - 1]!)));
  const sawAll = !paths.some(isNamed) || queries.some((query) => ALL_FIELDS.test(query));
  const wasPrinted = sources.every(({ model }) =>
    model.exchanges.every(({ payload }) => payload.length <= PRINTED_WHOLE)
  );
  const unseen = sawAll ? 0 : wasPrinted ? COST.unnamedField : COST.unseenField;
  return { isNamed, costOf: (path) => path.length === 0 || isNamed(path) ? 0 : unseen };
}

/** Those of the fields of a value, or of its items, that the agent can have seen. */
export function seenAmong(fields: PathKey[][], value: Expr, context: ExplainContext): PathKey[][] {
  const { costOf } = visibilityOf(context.nodesIn([value]), fields);
  return fields.filter((path) => costOf(path) < COST.unseenField);
}
