/** The functions that rote adds to jq. A query's own definition of one of these names replaces it. */

const FUNCTIONS: [RegExp, string][] = [
  // Unlike `add`, they fail on a null, a string or a rounded sum.
  [
    /\b(sum|avg)\b/,
    String.raw`def sum:
  reduce .[] as $n (0;
    if ($n | type) != "number" then error("sum and avg need numbers, got \($n | tojson)")
    elif [$n, . + $n] | any(fabs > 9007199254740991) then error("a sum past 2^53 would be rounded")
    else . + $n end);
def avg: if length == 0 then null else sum / length end; `,
  ],
  // Unlike `fromdate`, it reads a day alone, a space for the T, fractions and offsets.
  [
    /(?<![.$])\bepoch\b/,
    String.raw`def epoch:
  ((strings | capture("^(?<day>\\d{4}-\\d\\d-\\d\\d)([T ](?<time>\\d\\d:\\d\\d)(?<s>:\\d\\d)?(?<f>\\.\\d+)? ?(Z|(?<sign>[+-])(?<h>\\d\\d):?(?<m>\\d\\d))?)?$"))
    // error("epoch needs a date, got \(tojson)"))
  | ("\(.day)T\(.time // "00:00")\(.s // ":00")Z" | fromdate) + ("0\(.f // "")" | tonumber)
    - ((.h // "0" | tonumber) * 60 + (.m // "0" | tonumber)) * (if .sign == "-" then -60 else 60 end); `,
  ],
  // The words are escaped, so that they stay text.
  [
    /(?<![.$])\bmentions\s*\(/,
    String.raw`def mentions($words):
  type == "string" and $words != null and $words != "" and
  test("(^|[^[:alnum:]])\($words | tostring | gsub("(?<c>[[:punct:]$+<=>^|~])"; "\\\(.c)"))(?![[:alnum:]])"; "i"); `,
  ],
];

/** The definitions that a program needs. */
export function functionsFor(program: string): string {
  return FUNCTIONS.map(([name, definition]) => name.test(program) ? definition : "").join("");
}
