/** Reads the lines of a plan that have the form `Key: value`. */
import { type Label, labelOn, outdented, plainName, type TaskPart } from "../../labels.ts";
import { indentOf, type Line } from "./outline.ts";
import type { ModelProfile, PlanLimits } from "./plan.ts";
import { isNone } from "./prose.ts";

const UNITS: { word: RegExp; key: keyof PlanLimits; factor: number }[] = [
  { word: /^attempts?$/, key: "attempts", factor: 1 },
  { word: /^workers?$/, key: "workers", factor: 1 },
  { word: /^min(ute)?s?$/, key: "minutes", factor: 1 },
  { word: /^h(our)?s?$/, key: "minutes", factor: 60 },
  { word: /^s(ec(ond)?s?)?$/, key: "minutes", factor: 1 / 60 },
];

const NUMBERS = "zero one two three four five six seven eight nine ten".split(" ");

type Report = (message: string) => void;

interface Field {
  part?: TaskPart;
  label?: Label;
  indent: number;
  /** How far its label is indented, even if that is a heading. */
  margin?: number;
  first: string;
  rest: Line[];
}

/** The value of the first of the plan's own fields that has one of these names. */
export function headerIn(lines: Line[], ...names: string[]): string | undefined {
  return lines.map(labelOf).find((label) =>
    label && label.level === 0 && names.includes(plainName(label.name)) && label.value !== ""
  )?.value;
}

/** The fields of a task. Free text is no part. `indented` keeps how far lines are set in from the label. */
export function taskFields(lines: Line[]): { part?: TaskPart; text: string; indented: string }[] {
  const fields: Field[] = [{ first: "", indent: Infinity, rest: [] }];
  for (const line of lines) {
    const label = labelOf(line);
    const indent = label?.level ? -1 : indentOf(line);
    const open = fields.at(-1)!;
    if (label?.part && startsPart(label, indent, open)) {
      const { part, value: first } = label;
      fields.push({ part, label, first, indent, margin: indentOf(line), rest: [] });
    } else if (label && indent <= open.indent && endsField(label, open)) {
      fields.push({ label, first: line.text.trim(), indent, rest: [] });
    } else {
      open.rest.push(line);
    }
  }
  return fields.map(({ part, first, rest, margin = 0 }) => ({
    part,
    text: [first, ...withoutMargin(rest)].join("\n").trim(),
    indented: [first, ...rest.map(({ text }) => outdented(text, margin))].join("\n"),
  }));
}

/** In a list under Acceptance, "Verification: a mail is sent" is a criterion. */
function startsPart({ name, part, isBullet }: Label, indent: number, open: Field): boolean {
  if (plainName(name) === plainName(part!) || open.part === undefined) return true;
  return indent < open.indent ||
    (indent === open.indent && (!isBullet || open.label?.isBullet === true));
}

/** "- Note: never run `make clean`" is no part of the "- Verify:" above it. "- Lint: `make lint`" is. */
function endsField({ isBullet, value }: Label, open: Field): boolean {
  if (!isBullet) return true;
  const isFilled = open.first !== "" || open.rest.some((line) => indentOf(line) > open.indent);
  const goesOn = open.part === "verify" && value.startsWith("`");
  return open.label?.isBullet === true && isFilled && !goesOn;
}

export function readProfile(text: string, report: Report): ModelProfile | undefined {
  if (isNone(text) || /^inherit(ed)?$/i.test(text)) return undefined;
  const parts = text.split(";").map((part) => part.trim().replaceAll("`", ""));
  const strictness = /^(required|preferred)$/i.test(parts[0]!)
    ? parts.shift()!.toLowerCase()
    : "required";
  if (parts.length > 3) report("write it as required or preferred; MODEL; EFFORT; FALLBACK");
  const [model, effort, fallback] = parts.map((part) => isNone(part) ? undefined : part);
  return { isRequired: strictness === "required", model, effort: effort?.toLowerCase(), fallback };
}

export function limitsOf(text: string, report: Report): Partial<PlanLimits> {
  const limits: Partial<PlanLimits> = {};
  if (isNone(text) || /^defaults?\.?$/i.test(text)) return limits;
  const parts = text.toLowerCase().split(/[,;]|\band\b/).map((part) => part.trim());
  for (const part of parts.filter(Boolean)) {
    const limit = limitIn(part);
    if (limit) limits[limit.key] = limit.value;
    else report(`cannot read "${part}"; write as in 3 attempts, 2 workers, 30 minutes`);
  }
  return limits;
}

function limitIn(part: string): { key: keyof PlanLimits; value: number } | undefined {
  const words = part.split(/[^a-z]+/);
  const unit = UNITS.find(({ word }) => words.some((one) => word.test(one)));
  const spelt = words.map((word) => NUMBERS.indexOf(word)).filter((number) => number >= 0);
  const amounts = part.match(/\d+(\.\d+)?/g) ?? spelt;
  if (!unit || amounts.length !== 1) return undefined;
  const value = Number(amounts[0]) * unit.factor;
  const isValid = value > 0 && (unit.key === "minutes" || Number.isInteger(value));
  return isValid ? { key: unit.key, value } : undefined;
}

function labelOf({ text, isCode }: Line): Label | undefined {
  return isCode ? undefined : labelOn(text);
}

function withoutMargin(lines: Line[]): string[] {
  const texts = lines.map(({ text }) => text);
  const margin = texts.filter(Boolean)
    .reduce((least, text) => Math.min(least, text.search(/\S/)), Infinity);
  return texts.map((text) => text.slice(margin));
}
