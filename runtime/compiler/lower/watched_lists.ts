/** Notes the lists that a Play takes as a whole, though nothing in the recording spoke of pages. */
import { noteReads } from "../../answers/query_reads.ts";
import { answerAt, EACH, LEAVES, ReadTree } from "../../answers/reads.ts";
import { type JsonObject, parseShared } from "../../base/json.ts";
import { signsOfMore } from "../../actions/call/paging/signs_of_more.ts";
import type { RecordedAction } from "../normalize/actions.ts";
import { isPlace, isSize } from "../normalize/pages.ts";

/** `.items[:5] | map(.id)` is right however the list goes on. */
const HEAD = /^\[?[.\w]*\[0?:\d+\]/;

/** Each is the keys that lead to a list, and the signs of more that the recording had there. */
export function watchedLists(action: RecordedAction, queries: string[]): JsonObject[] {
  const { record, write, pages, listKey, slots, exchanges, members = [action] } = action;
  if (record.kind !== "call" || record.paging || write || pages || listKey) return [];
  if (slots.some((slot) => isSize(slot) || isPlace(slot, action))) return [];
  const places = queries.filter((query) => !HEAD.test(query)).flatMap((query) => {
    const reads = new ReadTree();
    const result = noteReads(query, answerAt(reads), new Map());
    if (!action.forEach) return wholePlaces(reads, []);
    const each = reads.children.get(EACH);
    if (each) return wholePlaces(each, []);
    const isPassedOn = result.some((one) => one.kind === "answer" && one.reads === reads);
    return isPassedOn || reads.children.has(LEAVES) ? [{ at: [], isCollection: false }] : [];
  });
  const answers = exchanges.map(({ payload }) => parseShared(payload));
  const hasNext = members.some(({ record }) => record.kind === "call" && record.more);
  return [...Map.groupBy(places, ({ at }) => String(at)).values()].flatMap((same) => {
    const { at } = same[0]!;
    const signs = answers.map((answer) => signsOfMore(answer, at, { hasNext }));
    if (!signs.some(Boolean) && !same.some(({ isCollection }) => isCollection)) return [];
    const had = [...new Set(signs.flatMap((all) => all ?? []).map(({ name }) => name))];
    return { at, ...had.length > 0 && { had } };
  });
}

/** The places that are read as a whole: counted, iterated, read from their end, or passed on. */
function wholePlaces(reads: ReadTree, at: string[]): { at: string[]; isCollection: boolean }[] {
  const links = [...reads.children.keys()];
  const isWhole = links.length === 0 || reads.isCounted ||
    links.some((link) =>
      link === EACH || link === LEAVES || (typeof link === "number" && link < 0)
    );
  return [
    ...isWhole ? [{ at, isCollection: reads.isCollection }] : [],
    ...reads.fields.flatMap((name) => wholePlaces(reads.children.get(name)!, [...at, name])),
  ];
}
