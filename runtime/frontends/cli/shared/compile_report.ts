/** What every command that compiles a workspace says about the Play. */
import { table } from "../../../base/format.ts";
import { stringifyJson } from "../../../base/json.ts";
import { clip, oneLine, shellQuote } from "../../../base/text.ts";
import type { CompileReport } from "../../../compiler/report.ts";
import type { Outcome } from "../command.ts";
import { beforeRelease } from "./next_steps.ts";

const MOST_QUESTIONS = 6;

/** `target` runs the Play, and `heading` goes above the report. */
export function reportOutcome(
  report: CompileReport,
  { heading, target }: { heading: string; target: string },
): Omit<Outcome, "data"> {
  // The run that is proposed needs no value from the user, and changes nothing.
  const writes = report.steps.some(({ write }) => write);
  const rehearse = writes ? " --rehearse" : "";
  const flag = report.parameters.some(({ advice }) => advice) ? " --help" : rehearse;
  return {
    text: `${heading}\n${compileReportText(report)}`,
    note: beforeRelease(report.undecided.map(({ argument }) => argument)),
    hints: [`rote play run ${shellQuote(target)}${flag}`],
  };
}

export function compileReportText(report: CompileReport): string {
  const { parameters, steps, result, omitted, undecided, notes, demonstrations } = report;
  const show = (value: unknown) => clip(stringifyJson(value), 60);
  const parameterLines = parameters.map(({ name, type, advice, default: value }) =>
    `${name}: ${type}${advice ? `, with no default: ${advice}` : ` = ${show(value)}`}`
  );
  const leftOut = omitted.map(({ id, reason }) => `@${id} (${reason})`).join(", ");
  const rows = [
    ...demonstrations.length > 1 ? demonstrations.map((one) => ["trace", traceLine(one)]) : [],
    ...parameterLines.map((line) => ["parameter", line]),
    ...steps.map((step) => ["step", stepLine(step)]),
    ...undecided.map((one) => ["literal", `${one.step}.${one.argument} = ${show(one.value)}`]),
    ...questionRows(report.questions),
    ...notes.map(({ step, message }) => ["check", `${step} ${oneLine(message)}`]),
    ["result", resultLine(result)],
    ...leftOut ? [["left out", leftOut]] : [],
  ];
  return table(rows, "  ");
}

function traceLine({ workspace, used, reason }: CompileReport["demonstrations"][number]): string {
  const use = { whole: "", partly: ", used in part", no: ", left out" }[used];
  return `${workspace}${use}${reason ? `: ${oneLine(reason)}` : ""}`;
}

/** Each command once, and of many questions about one step only the first: the Play has them all. */
function questionRows(questions: CompileReport["questions"]): string[][] {
  const given = new Set<string>();
  return [...Map.groupBy(questions, ({ step }) => step)].flatMap(([step, own]) => {
    const subject = step ? `${step}: ` : "";
    const rows = own.slice(0, MOST_QUESTIONS).flatMap(({ shown, commands, forms }) => [
      ["open", subject + oneLine(shown)],
      ...[...commands, ...forms.map(({ when, command }) => `if ${when}: ${command}`)].filter((
        one,
      ) => !given.has(one) && given.add(one)).map((one) => ["", `  ${one}`]),
    ]);
    const more = own.length - MOST_QUESTIONS;
    return more > 0 ? [...rows, ["open", `${subject}and ${more} more, which --json lists`]] : rows;
  });
}

function stepLine(step: CompileReport["steps"][number]): string {
  const { name, id, write, for_each, all_pages, copied } = step;
  return [
    `${name} from @${id}`,
    copied && "copied as written",
    write && "a write",
    step.asks && "a question",
    all_pages && "all pages",
    for_each && `for each of @${for_each.over} ${clip(oneLine(for_each.query), 80)}`,
  ].filter(Boolean).join(", ");
}

function resultLine(result: CompileReport["result"]): string {
  if (result.body_of !== undefined) return `that of the body of ${result.body_of}`;
  if (result.writes) return "the writes that were made, with their answers";
  const then = result.transformed ? ", then TypeScript" : "";
  return `@${result.id} ${clip(oneLine(result.query), 100)}${then}`;
}
