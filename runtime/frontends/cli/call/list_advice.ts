/** Advice about lists: one that has more pages, and one that is being worked through by hand. */
import { isFirstOfMore, listIn } from "../../../actions/call/paging/first_page.ts";
import { asText, canonicalJson, isObject, type Json, own, parseJson } from "../../../base/json.ts";
import { shellQuote } from "../../../base/text.ts";
import { pathText } from "../../../query/paths.ts";
import type { Advice } from "../command.ts";
import { callCommand } from "../shared/call_command.ts";
import { type Call, type CallHistory, isSameOperation } from "./advice.ts";

const LARGEST_LIST_BYTES = 1_000_000;

export function pagesAdvice(call: Call, payload: string): Advice | undefined {
  if (!isFirstOfMore(call, payload)) return undefined;
  const again = callCommand(call, call.template);
  const hints = again ? [`${again} --all-pages`] : [];
  return { note: `@${call.id} is only the first page of this list`, hints };
}

/** For three calls in a row that differ in one argument, whose values an earlier list holds. */
export function loopAdvice({ workspace, call, earlier }: CallHistory): Advice | undefined {
  const turns = [call, ...earlier.slice(0, 2).filter((one) => isSameOperation(one, call))];
  const valuesOf = (key: string) => turns.map((turn) => own(turn.arguments, key) ?? null);
  const [key, another] = Object.keys(call.arguments)
    .filter((key) => new Set(valuesOf(key).map(canonicalJson)).size > 1);
  if (key === undefined || another !== undefined) return undefined;
  const wanted = valuesOf(key).map((value) => asText(value));
  const command = callCommand(call, { ...call.template, [key]: "$item" });
  for (const source of earlier) {
    const isCandidate = source.kind !== "probe" && source.status === "completed" &&
      !isSameOperation(source, call) && source.bytes <= LARGEST_LIST_BYTES;
    const query = isCandidate && columnOf(parseJson(workspace.payload(source)), wanted);
    if (!query || !command) continue;
    return {
      note: `these calls go through a list of @${source.id}, and one command does all of it`,
      hints: [`${command} --for-each ${shellQuote(`@${source.id} ${query}`)}`],
    };
  }
}

/** The query for the items of a list, or for their one field, that has all these values. */
function columnOf(value: Json, wanted: string[]): string | undefined {
  const { path = [], items = [] } = listIn(value) ?? {};
  const holds = (column: (Json | undefined)[]) =>
    new Set(column.map((one) => asText(one ?? null))).isSupersetOf(new Set(wanted));
  const each = `${pathText(path)}[]`;
  if (holds(items)) return each;
  const fields = Object.keys(isObject(items[0]) ? items[0] : {})
    .filter((field) => holds(items.map((item) => isObject(item) ? own(item, field) : null)));
  return fields.length === 1 ? `${each} | ${pathText(fields)}` : undefined;
}
