/** What the agent's own queries showed it. They say what it went by. */
import { RoteError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { blankStringsAndComments, enclose, isStream } from "../../query/syntax.ts";
import type { ResponseRecord, StoredQuery, Trace } from "../../workspace/trace.ts";
import type { Recording } from "../decisions.ts";
import type { Demonstration } from "./demonstration.ts";
import type { IndexedDocument } from "./value_index.ts";

export interface Look {
  query: StoredQuery;
  document: IndexedDocument;
  /** Its value was saved, and a later action referred to that. */
  isReferred: boolean;
}

/** A query that only lists or reshapes adds nothing to what its response says. */
const DECIDES =
  /\b(select|sort|sort_by|m(ax|in)(_by)?|reverse|last|limit|unique(_by)?|group_by|length|add|sum|avg|split|capture|sub|gsub|ascii_\w+|[lr]trimstr|join|any|all)\b|\[\s*-\d|\[[^\]]*:[^\]]*\]|\s[-+*/]\s/;
const FIRST_FEW = /\[\s*0?\s*:\s*\d+\s*\]|\blimit(?=\()/g;

/** Whether the compiler needs what a query gave: it did not show all, and something was done or a literal was typed after it. */
export function isWorthRunning(look: StoredQuery, { responses, queries }: Trace): boolean {
  const { query, transform, after, response } = look;
  const isFollowed = (after ?? response) < (responses.at(-1)?.id ?? 0) ||
    (look !== queries.at(-1) && /[\d"]/.test(queries.at(-1)!.query) && !isStream(query) &&
      !/^\s*(map\(|\[)[^|]*$/.test(query));
  return isFollowed && !transform && !/^\s*(\.|\$|keys|type)\s*$/.test(query);
}

export function looksIn(
  recording: Recording,
  { actionOf, queryOn }: Pick<Demonstration, "actionOf" | "queryOn">,
): Look[] {
  const read = new Set(
    [
      ...recording.responses.flatMap<ResponseRecord>((one) =>
        one.kind === "batch" ? one.calls : [one]
      ),
      ...recording.queries,
    ]
      .flatMap((one) => "reads" in one ? Object.values(one.reads.variables) : []),
  );
  const referred = new Set(
    recording.bindings.filter(({ id }) => read.has(id)).map(({ query }) => query),
  );
  return recording.queries.flatMap((query) => {
    const [action, output] = [actionOf(query.response), recording.outputs.get(query.id)];
    if (!action || output === undefined) return [];
    try {
      const text = queryOn(query.response, query.query, query);
      const values = parseJson(output) as [];
      const code = blankStringsAndComments(query.query);
      // One value of a stream is a choice, which must be the only one next time too.
      const isList = values.length as number !== 1;
      if (isList && !isStream(text)) return [];
      const document: IndexedDocument = {
        action,
        order: (query.after ?? query.response) + 0.5,
        query: query.id,
        prefix: isList ? enclose("[", text, "]") : text,
        value: isList ? values : values.at(0)!,
        decides: DECIDES.test(code),
        isPeek: !DECIDES.test(code.replace(FIRST_FEW, "")),
        isAggregate: query.reads.selections.some(({ typed }) => typed === "."),
      };
      return { query, document, isReferred: referred.has(query.id) };
    } catch (error) {
      if (error instanceof RoteError) return [];
      throw error;
    }
  });
}
