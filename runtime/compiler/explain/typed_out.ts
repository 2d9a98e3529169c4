/**
 * Decides whether a literal in a query is the input that it equals.
 *
 * With `severity=critical`, the literal of `select(.severity == "critical")` is that input. In
 * `select(.severity == $severity) | if .severity == "critical" …` it is not, since the agent named
 * the input where it meant it.
 */
import { asText } from "../../base/json.ts";
import { shellQuote } from "../../base/text.ts";
import { blankStringsAndComments, variablesIn } from "../../query/syntax.ts";
import { compare, type Expr, literal } from "../ir/expression.ts";
import type { TreeExpectation } from "../ir/tree.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import type { CompiledParameter } from "../parameters.ts";
import type { ExplainContext } from "./context.ts";

/** `isInCall` says that the query is a rule or a reference, which a careful agent types. */
export function roleOfLiteral(
  { name, from, recorded }: CompiledParameter,
  { typed, demo, isInCall }: { typed: string; demo: Demonstration; isInCall?: boolean },
  context: ExplainContext,
): "input" | "constant" | "either" {
  if (from !== "variable") return "input";
  const text = asText(recorded);
  const isKept = context.demos.some(({ recording }) =>
    recording.decisions.constants.includes(text)
  );
  if (isKept || variablesIn(typed).includes(name)) return "constant";
  const other = context.demos.find(({ parameters }) =>
    asText(parameters.valueOf(name) ?? recorded) !== text
  );
  if (other) return hasTyped(other, text) ? "constant" : "input";
  const isDoubtful = isInCall || /\bif\b/.test(blankStringsAndComments(typed));
  return isDoubtful && demo.expressions.seen.has(name) ? "either" : "input";
}

/** Whether any query of a demonstration has this text as a string. */
export function hasTyped({ recording, actions }: Demonstration, text: string): boolean {
  const ofCalls = actions.flatMap(({ slots, forEach = [], condition = [] }) =>
    [slots.flatMap(({ pieces }) => pieces), forEach, condition].flat()
  );
  return [...recording.queries, ...recording.rules, ...ofCalls]
    .some((one) => "query" in one && one.query.includes(JSON.stringify(text)));
}

export function expectAsTypedOut({ name, recorded }: CompiledParameter): TreeExpectation {
  const [input, word] = [{ kind: "param", name } satisfies Expr, shellQuote(asText(recorded))];
  return {
    test: compare(input, "==", literal(recorded), "text"),
    shown: [
      `a query spells out ${word}, which ${name} was too, and it is not known whether ${name} is meant: `,
      `--param ${name}=${word} says so, and --const ${word} says not`,
    ],
    found: input,
    answers: [],
  };
}
