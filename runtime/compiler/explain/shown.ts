/** What the agent's own queries showed it. A value that it then pasted was chosen by that query. */
import { RoteError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { blankStringsAndComments, enclose, isStream } from "../../query/syntax.ts";
import type { StoredQuery } from "../../workspace/trace.ts";
import type { RecordedAction } from "../normalize/actions.ts";
import type { Recording } from "../decisions.ts";
import type { Expressions } from "../expressions.ts";
import type { IndexedDocument } from "./value_index.ts";

/** A query that only lists or reshapes adds nothing to what its response says. */
const DECIDES =
  /\b(select|sort|sort_by|m(ax|in)(_by)?|reverse|last|limit|unique(_by)?|group_by|length|add|sum|avg|split|capture|sub|gsub|ascii_\w+|[lr]trimstr|join)\b|\[\s*-\d|\[[^\]]*:[^\]]*\]|\s[-+*/]\s/;
const FIRST_FEW = /\[\s*0?\s*:\s*\d+\s*\]|\blimit(?=\()/g;

export function decides({ query, transform, reads }: StoredQuery): boolean {
  return !transform && DECIDES.test(blankStringsAndComments(query)) &&
    !reads.selections.some(({ typed }) => typed === ".");
}

export function shownDocuments(
  recording: Recording,
  { actOf, expressions }: {
    actOf(id: number): RecordedAction | undefined;
    expressions: Expressions;
  },
): IndexedDocument[] {
  return recording.queries.flatMap((query) => {
    const [action, output] = [actOf(query.response), recording.outputs.get(query.id)];
    if (!action || output === undefined) return [];
    try {
      const text = expressions.query(query.query, query);
      const values = parseJson(output) as [];
      // One value of a stream is a choice, which must be the only one next time too.
      const isList = values.length as number !== 1;
      const prefix = isList ? enclose("[", text, "]") : text;
      const order = (query.after ?? query.response) + 0.5;
      const isPeek = !DECIDES.test(blankStringsAndComments(query.query).replace(FIRST_FEW, ""));
      const value = isList ? values : values.at(0)!;
      const one = { isPeek, action, order, query: query.id, prefix, value };
      return isList && !isStream(text) ? [] : one;
    } catch (error) {
      if (error instanceof RoteError) return [];
      throw error;
    }
  });
}
