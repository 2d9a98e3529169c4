/** What every command that compiles a workspace says about the Play. */
import { table } from "../../../base/format.ts";
import { stringifyJson } from "../../../base/json.ts";
import { clip, oneLine, shellQuote } from "../../../base/text.ts";
import type { CompileReport } from "../../../compiler/report.ts";
import type { Outcome } from "../command.ts";
import { beforeRelease } from "./next_steps.ts";

/** `target` runs the Play, and `heading` goes above the report. */
export function reportOutcome(
  report: CompileReport,
  { heading, target }: { heading: string; target: string },
): Omit<Outcome, "data"> {
  // The run that is proposed needs no value from the user, and changes nothing.
  const flag = report.parameters.some(({ advice }) => advice)
    ? " --help"
    : report.steps.some(({ write }) => write)
    ? " --rehearse"
    : "";
  return {
    text: `${heading}\n${compileReportText(report)}`,
    note: beforeRelease(report.undecided.map(({ argument }) => argument)),
    hints: [`rote play run ${shellQuote(target)}${flag}`],
  };
}

export function compileReportText(report: CompileReport): string {
  const { parameters, steps, result, omitted, undecided, notes } = report;
  const show = (value: unknown) => clip(stringifyJson(value), 60);
  const sections: [string, string[]][] = [
    [
      "parameter",
      parameters.map((one) =>
        `${one.name}: ${one.type}${
          one.advice ? `, with no default: ${one.advice}` : ` = ${show(one.default)}`
        }`
      ),
    ],
    [
      "step",
      steps.map(({ name, id, write, for_each, all_pages, copied }) =>
        [
          `${name} from @${id}`,
          copied && "copied as written",
          write && "a write",
          all_pages && "all pages",
          for_each && `for each of @${for_each.over} ${clip(oneLine(for_each.query), 80)}`,
        ]
          .filter(Boolean).join(", ")
      ),
    ],
    [
      "literal",
      undecided.map(({ step, argument, value }) => `${step}.${argument} = ${show(value)}`),
    ],
    ["check", notes.map(({ step, message }) => `${step} ${oneLine(message)}`)],
    ["result", [
      result.body_of !== undefined
        ? `that of the body of ${result.body_of}`
        : `@${result.id} ${clip(oneLine(result.query), 100)}${
          result.transformed ? ", then TypeScript" : ""
        }`,
    ]],
    [
      "left out",
      [omitted.map(({ id, reason }) => `@${id} (${reason})`).join(", ")].filter(Boolean),
    ],
  ];
  const rows = sections.flatMap(([label, lines]) => lines.map((line) => [label, line]));
  return table(rows, "  ");
}
