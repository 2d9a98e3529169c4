/** Puts parameters in the place of literals within a query. */
import { asText, type Json, parseNumber } from "../../base/json.ts";
import { blankStringsAndComments } from "../../query/syntax.ts";
import { DATE } from "../ir/scalars.ts";
import { dateDetails } from "./values/dates.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { isValue } from "../normalize/value_index.ts";
import type { CompiledParameter } from "../parameters.ts";
import { splitAtWords } from "../normalize/words.ts";

const PLAIN_STRING = /"(?:[^"\\]|\\[^(])*"/g;
const NUMBER = /(?<![\w.@$])\d+(?:\.\d+)?(?![\w.{])/g;

export function withParameters(
  query: string,
  demo: Demonstration,
  { isIdle, mayBeMeant }: {
    isIdle(name: string): boolean;
    mayBeMeant(input: CompiledParameter): boolean;
  },
): string {
  const { parameters, recording: { decisions: { constants } } } = demo;
  // A variable of 5 is the 5 of a query only if it is used for nothing else.
  const literals = parameters.all.filter(mayBeMeant).filter(({ name, from, isFolder, recorded }) =>
    from === "literal" || (isFolder && recorded !== "/") ||
    (from === "variable" && isValue(recorded) &&
      (/\D{3}|\d{4}/.test(asText(recorded)) ||
        (isIdle(name) && !demo.expressions.seen.has(name) && Number(recorded) > 1)))
  ).sort((a, b) => asText(b.recorded).length - asText(a.recorded).length);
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
    const added = dates.map((date) => {
      const details = dateDetails(date, demo);
      const advice = details?.default === undefined ? details?.advice : undefined;
      return parameters.add("date", { recorded: date, ...details, advice });
    });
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
