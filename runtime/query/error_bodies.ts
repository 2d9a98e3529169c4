/**
 * Refuses a query that takes the body of an error for data. With 404 as an answer, `.url` would
 * give the address of the API's manual, and `.labels | length` would give 0.
 */
import { RoteError } from "../base/errors.ts";
import { type Json, parseArgumentJson, stringifyJson } from "../base/json.ts";
import { clip, listOf } from "../base/text.ts";
import { errorStatusesIn, isErrorHead, type QueryInput, readsStatus } from "./http.ts";
import { blankStringsAndComments } from "./syntax.ts";

const PROVIDES_FOR_ABSENCE = /\/\/|\?|(?<![.$\w])(nulls?|values)\b/;

/**
 * A query that reads the status knows what it has. Any other must give the same with null for each
 * error's body, and either provide for absence or give the same with `true`, which has no fields.
 */
export async function outputsApartFromErrors(
  { payload, query }: { payload: string; query: string },
  { name, heads }: QueryInput,
  run: (payload: string) => Promise<string[]>,
): Promise<string[]> {
  if (readsStatus(query)) return run(payload);
  const withBodies = (body: Json) => {
    if (!Array.isArray(heads)) return stringifyJson(body);
    const answers = parseArgumentJson(payload) as Json[];
    return stringifyJson(answers.map((answer, at) => isErrorHead(heads[at]) ? body : answer));
  };
  const attempt = (input: string) =>
    run(input).catch((error) => {
      if (!(error instanceof RoteError) || error.code !== "query_failed") throw error;
    });
  const outputs = await attempt(payload);
  const isSameWith = async (body: Json) =>
    (await attempt(withBodies(body)))?.join("\n") === outputs!.join("\n");
  const providesForAbsence = PROVIDES_FOR_ABSENCE.test(blankStringsAndComments(query));
  if (outputs && await isSameWith(null) && (providesForAbsence || await isSameWith(true))) {
    return outputs;
  }
  const statuses = errorStatusesIn(heads);
  const which = Array.isArray(heads) ? `item ${heads.findIndex(isErrorHead)} of ${name}` : name;
  const message = `${clip(query, 120)} reads the body of ${which}, which is HTTP ${
    listOf(statuses.map(String), "or")
  } and holds no data`;
  const hint = Array.isArray(heads)
    ? "keep those that were found: [to_entries[] | select($http[.key].status < 400).value] | …"
    : `say what that means: if $http.status == ${statuses[0]} then … else … end`;
  throw new RoteError("query_failed", message, { hint });
}
