/** Puts parameters in the place of literals within a query. */
import { asText, type Json, parseNumber } from "../../base/json.ts";
import { blankStringsAndComments } from "../../query/syntax.ts";
import { DATE, dateDetails } from "./dates.ts";
import type { ParameterSet } from "../parameters.ts";
import { splitAtWords } from "./words.ts";

const PLAIN_STRING = /"(?:[^"\\]|\\[^(])*"/g;
const NUMBER = /(?<![\w.@$])\d+(?:\.\d+)?(?![\w.{])/g;

export function withParameters(
  query: string,
  parameters: ParameterSet,
  { recordedAt, constants }: { recordedAt: string; constants: string[] },
): string {
  const literals = parameters.literals();
  const texts = literals.map(({ recorded }) => asText(recorded));
  const code = blankStringsAndComments(query);
  let rewritten = "";
  let done = 0;
  // Each stretch that is not code holds the text of a string, or a comment.
  for (const { 0: stretch, index } of code.matchAll(/ +/g)) {
    const original = query.slice(index, index + stretch.length);
    const isKey = /^\s*:/.test(query.slice(index + stretch.length)) &&
      /[{,]$/.test(code.slice(0, index));
    const inString = /["\\]/.test(original) && !original.trimStart().startsWith("#") && !isKey;
    rewritten += numbersIn(done, index) + (inString ? stringsIn(original) : original);
    done = index + stretch.length;
  }
  return rewritten + numbersIn(done, query.length);

  function numbersIn(start: number, end: number): string {
    return query.slice(start, end).replace(NUMBER, (digits, at) => {
      const parameter = literals[texts.indexOf(digits)];
      const isPosition = query[start + at - 1] === "[" && query[start + at + digits.length] === "]";
      if (!parameter || isPosition) return digits;
      parameter.recorded = parseNumber(digits);
      return `($${parameter.name} | tonumber)`;
    });
  }

  function stringsIn(stretch: string): string {
    const dates = (stretch.match(DATE) ?? []).filter((date) =>
      !texts.includes(date) && !constants.includes(date)
    );
    const added = dates.map((date) =>
      parameters.add("date", { recorded: date, ...dateDetails(date, { name: "", recordedAt }) })
    );
    const all = [...literals, ...added];
    const spelled = all.map(({ recorded }) => JSON.stringify(asText(recorded)).slice(1, -1));
    const lone = new RegExp(`^\\s*${PLAIN_STRING.source}\\s*$`).test(stretch)
      ? spelled.indexOf(stretch.trim().slice(1, -1))
      : -1;
    if (lone >= 0 && !isNumeric(all[lone]!.recorded)) {
      return stretch.replace(stretch.trim(), () => `$${all[lone]!.name}`);
    }
    return stretch.split(/(\\.)/).map((part, at) =>
      at % 2 === 1
        ? part
        : splitAtWords(part, spelled).map((one) =>
          typeof one === "string" ? one : `\\($${all[one]!.name})`
        ).join("")
    ).join("");
  }
}

function isNumeric(value: Json): boolean {
  return /^[-\d.]+$|^(true|false)$/.test(asText(value)) && !asText(value).match(DATE);
}
