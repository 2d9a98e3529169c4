/** Keeps the lists whole that a call under `--for-each` or `--if` asks for. */
import { parseShared } from "../../base/json.ts";
import { blankStringsAndComments } from "../../query/syntax.ts";
import { hasRule, type RecordedAction } from "../normalize/actions.ts";
import {
  firstPageRefusal,
  hasOnlySize,
  hasVaryingSize,
  isAtTop,
  listCoverage,
  listLocation,
} from "../normalize/pages.ts";

export function checkRuledList(action: RecordedAction, queries: string[]): void {
  if (!hasRule(action) || action.until || action.record.kind !== "call") return;
  const turns = action.exchanges.map((exchange): RecordedAction => {
    const record = { ...action.record, rule: undefined };
    const turn = { ...action, record, exchanges: [exchange], value: parseShared(exchange.payload) };
    const list = listLocation(turn);
    return { ...turn, pages: list && { list, fetched: [action.id] } };
  }).filter(({ pages }) => pages);
  if (turns.length === 0 || !turns.every(isAtTop)) return;
  const extents = turns.map(listCoverage);
  const name = turns[0]!.pages!.list.at(-1) ?? "";
  // `map(.items[0].id)` and `map(.total)` are right from the first pages.
  const firstItem = new RegExp(name ? `${RegExp.escape(name)}\\[0\\]` : "\\[0\\]", "g");
  const readsAll = (code: string) =>
    name
      ? code.replace(firstItem, "").includes(name)
      : !/^(map\(\.|\[?\.\[\]( \| \.)?)\[0\]/.test(code);
  if (!queries.map(blankStringsAndComments).some(readsAll)) return;
  if (extents.includes("chosen")) {
    if (turns.some(hasVaryingSize)) action.listKey = "up_to_size";
    return;
  }
  if (extents.includes("cut")) throw firstPageRefusal(action);
  action.listKey = name || turns.every(hasOnlySize) ? "whole_list" : "all_pages";
  if (action.copied && !action.copied.entry.whole_list) {
    action.notes.push(
      "reads one page, so a run stops if its list goes on; all_pages: true reads them all",
    );
  }
}
