/** A recorded date is seldom what the next run should use, so it becomes a parameter with no default. */
import { asText, type Json } from "../../base/json.ts";
import type { CompiledParameter } from "../parameters.ts";

export const DATE =
  /(?<![\w-])\d{4}-[01]\d-[0-3]\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?(?![\w:-])/g;
const MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\\.?";
/** The other ways to write a day. No parameter type reads them, so the whole text becomes an input. */
export const SPELLED_DATE = new RegExp(
  `(?<![\\w./])(20\\d\\d/[01]?\\d/[0-3]?\\d|[0-3]?\\d([./])[0-3]?\\d\\2(20\\d\\d)|${MONTH} \\d\\d?\\w{0,2},? 20\\d\\d|\\d\\d?\\w{0,2} ${MONTH},? 20\\d\\d)\\b`,
);
export const SPELLED_DATE_ADVICE =
  'its text holds a date; give it in each run, or write @jq{now | strftime("%d %b %Y")} in the step';
const TIME_NAME =
  /since|until|before|after|time|date|created|updated|oldest|latest|start|end|from|_at$/i;
const DAY_MILLISECONDS = 86_400_000;

/** What a parameter with this value needs, or nothing if it is no date. */
export function dateDetails(
  value: Json,
  { name, recordedAt }: { name: string; recordedAt: string },
): Pick<CompiledParameter, "type" | "advice"> | undefined {
  const text = asText(value);
  if (/^[12]\d{9}(\d{3})?$/.test(text) && TIME_NAME.test(name)) {
    const unit = text.length > 10 ? "000" : "";
    const weekAgo = unit ? "(now - 7 * 86400) * 1000" : "now - 7 * 86400";
    return {
      advice: `give it as in $(date +%s${unit}), or write @jq{${weekAgo} | floor} in the step`,
    };
  }
  if (text.match(DATE)?.[0] !== text || Number.isNaN(Date.parse(text))) return undefined;
  const isDay = !text.includes("T");
  const base = Date.parse(isDay ? recordedAt.slice(0, 10) : recordedAt);
  const days = Math.round((Date.parse(text) - base) / DAY_MILLISECONDS);
  const offset = days === 0 ? "" : `${days > 0 ? "+" : ""}${days}d`;
  const relative = `${isDay ? "today" : "now"}${offset}`;
  const advice =
    `${relative} is what it was when it was recorded, and can be its value or its default`;
  return { type: isDay ? "date" : "datetime", advice };
}
