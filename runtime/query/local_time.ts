/** What a query needs before it may ask jq for local time. */
import { localZone } from "../base/time/time_zone.ts";

/** jq's WebAssembly build writes local time with the offset of UTC, so that is filled in here. */
const STRFLOCALTIME = `def __with_offset($format):
  def offset: floor | (localtime | mktime) - .;
  (if type == "number" then floor else mktime | . - (. - offset | offset) end) as $moment
  | ($moment | offset) as $offset
  | ((if $offset < 0 then "-" else "+" end) + ($offset | fabs | strftime("%H%M"))) as $zone
  | {"%z": $zone, "%Z": (if $offset == 0 then "UTC" else $zone end), "%s": "\\($moment)"} as $known
  | $moment + $offset | strftime($format | gsub("(?<code>%.)"; $known[.code] // .code));
def __builtin($format): strflocaltime($format);
def strflocaltime($format):
  if any($format | strings | contains("%z", "%Z", "%s"); .) then __with_offset($format)
  else __builtin($format) end; `;

/** Throws if TZ is no time zone, which jq's worker could not report. */
export function withLocalTime(query: string): string {
  localZone();
  return STRFLOCALTIME + query;
}
