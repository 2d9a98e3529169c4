/** Shows a Play without running it: its help, its inspection and its plan. */
import { findPlay } from "../../../api/open_play.ts";
import { table } from "../../../base/format.ts";
import { stringifyJson } from "../../../base/json.ts";
import { clip, oneLine, shellQuote } from "../../../base/text.ts";
import { currentTime } from "../../../base/time/clock.ts";
import {
  expectationsOf,
  inspect,
  type InspectedStep,
  type Inspection,
} from "../../../engine/consent/inspect.ts";
import {
  effectSections,
  formatSections,
  inputLines,
  type InspectionSection,
  originSections,
  parameterRow,
} from "../../../engine/consent/inspection_text.ts";
import { givenValues, resolveInputs } from "../../../engine/inputs.ts";
import type { RunSetting } from "../../../engine/step_kind.ts";
import { isNeeded } from "../../../plays/format/parameters.ts";
import type { Context, Outcome } from "../command.ts";

export async function playHelp(
  { home, warn }: Pick<Context, "home" | "warn">,
  target: string,
): Promise<Outcome> {
  const play = await findPlay(home, target, { warn });
  const { name, description, parameters } = play;
  const expected = expectationsOf(play).map((one) => `\n  ${clip(expectationLine(one), 160)}`);
  const slots = parameters.map((one) => isNeeded(one) ? `${one.name}=…` : `[${one.name}=…]`);
  const usage = ["rote play run", shellQuote(target), ...slots].join(" ");
  const text = [
    `${usage}\n${oneLine(description)}`.trim(),
    parameters.length > 0
      ? `Parameters:\n${table(parameters.map((one) => parameterRow(one)), "  ")}`
      : "It declares no parameters.",
    ...expected.length > 0 ? [`It stops if one of these is not so:${expected.join("")}`] : [],
    "rote help play run lists the flags.",
  ].join("\n\n");
  return { data: { name, description, parameters, text }, text };
}

export async function inspection(setting: RunSetting): Promise<Outcome> {
  const found = await inspect(setting);
  const heading = [found.name, found.version ?? [], "at", found.path].flat().join(" ");
  const about = clip(oneLine(found.description), 400);
  const lines = [heading, about, sectionsOf(found, inputLines(found))];
  return { data: found, text: lines.filter(Boolean).join("\n") };
}

export async function plan(setting: RunSetting, words: string[]): Promise<Outcome> {
  const { play, gateway: { vault } } = setting;
  const given = givenValues(play, words);
  const { parameters } = resolveInputs(setting, { given, words, now: currentTime() });
  const values = vault.redactor.value(parameters);
  const found = await inspect(setting);
  const inputs = Object.entries(values).map(([name, value]) => `${name} = ${stringifyJson(value)}`);
  const text = `the plan of ${play.name}; nothing was run\n${sectionsOf(found, inputs)}`;
  return { data: { ...found, dry_run: true, values }, text };
}

function sectionsOf(found: Inspection, inputs: string[]): string {
  const graph = table(found.steps.map(stepRow)).split("\n").filter(Boolean);
  const origin = originSections(found);
  const effects = effectSections(found);
  const rest: InspectionSection[] = [["inputs", inputs], ...effects, ["graph", graph], [
    "expects",
    found.expectations.map(expectationLine),
  ]];
  return formatSections(found.source ? [...origin, ...rest] : [...rest, ...origin]);
}

function expectationLine({ step, that, shown }: Inspection["expectations"][number]): string {
  return oneLine(`${step ?? "inputs"}: ${shown ?? that}`);
}

function stepRow({ layer, name, action, depends_on, for_each, condition, until }: InspectedStep) {
  const notes = [
    depends_on.length > 0 && `after ${depends_on.join(", ")}`,
    for_each && `for each of ${for_each}`,
    condition && "on a condition",
    until && `until ${until}`,
  ].filter(Boolean).join("; ");
  return [String(layer), name, oneLine(`${clip(oneLine(action), 100)} ${notes && `(${notes})`}`)];
}
