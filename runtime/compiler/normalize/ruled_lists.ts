/** Keeps the lists whole that a call under `--for-each` or `--if` asks for. */
import { parseJson } from "../../base/json.ts";
import { codeOf } from "../../query/syntax.ts";
import { hasRule, type RecordedAction } from "./acts.ts";
import {
  extentOf,
  firstPageRefusal,
  hasOnlySize,
  hasVaryingSize,
  isAtTop,
  listOf,
} from "./pages.ts";

export function checkRuledList(act: RecordedAction, queries: string[]): void {
  if (!hasRule(act) || act.until || act.record.kind !== "call") return;
  const turns = act.exchanges.map((exchange): RecordedAction => {
    const record = { ...act.record, rule: undefined };
    const turn = { ...act, record, exchanges: [exchange], value: parseJson(exchange.payload) };
    const list = listOf(turn);
    return { ...turn, pages: list && { list, fetched: [act.id] } };
  }).filter(({ pages }) => pages);
  if (turns.length === 0 || !turns.every(isAtTop)) return;
  const extents = turns.map(extentOf);
  const name = turns[0]!.pages!.list.at(-1) ?? "";
  // `map(.items[0].id)` and `map(.total)` are right from the first pages.
  const firstItem = new RegExp(name ? `${RegExp.escape(name)}\\[0\\]` : "\\[0\\]", "g");
  const readsAll = (code: string) =>
    name
      ? code.replace(firstItem, "").includes(name)
      : !/^(map\(\.|\[?\.\[\]( \| \.)?)\[0\]/.test(code);
  if (!queries.map(codeOf).some(readsAll)) return;
  if (extents.includes("chosen")) {
    if (turns.some(hasVaryingSize)) act.listKey = "up_to_size";
    return;
  }
  if (extents.includes("cut")) throw firstPageRefusal(act);
  act.listKey = name || turns.every(hasOnlySize) ? "whole_list" : "all_pages";
}
