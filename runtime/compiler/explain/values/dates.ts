/** Explains a date as relative to an input, to a date of an answer, or to the clock. */
import { asText, type Json } from "../../../base/json.ts";
import { valueOf } from "../../ir/evaluate.ts";
import { type Expr, literal, pathOf } from "../../ir/expression.ts";
import {
  DATE,
  DAY_FORMAT,
  DAY_SECONDS,
  formatOf,
  mentions,
  numberOf,
  timeOf,
} from "../../ir/scalars.ts";
import { slotName } from "../../normalize/actions.ts";
import type { Demonstration } from "../../normalize/demonstration.ts";
import type { CompiledParameter } from "../../parameters.ts";
import { type ExplainContext, fieldsOf, type Hole } from "../context.ts";
import type { ValueCandidate } from "./origins.ts";
import { COST } from "../ranks.ts";

const DAY_AND_TIME =
  /(?<![\w-])\d{4}-[01]\d-[0-3]\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?(?![\w:-])/g;
const MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\\.?";
/** The other ways to write a day. No parameter type reads them, so the whole text becomes an input. */
const SPELLED_DATE = new RegExp(
  `(?<![\\w./])(20\\d\\d/[01]?\\d/[0-3]?\\d|[0-3]?\\d([./])[0-3]?\\d\\2(20\\d\\d)|${MONTH} \\d\\d?\\w{0,2},? 20\\d\\d|\\d\\d?\\w{0,2} ${MONTH},? 20\\d\\d)\\b`,
);
const TIME_NAME =
  /since|until|before|after|time|date|created|updated|oldest|latest|start|end|from|_at$/i;
/** The spans that people mean by "a week ago". Eight days are more likely "next Friday". */
const ROUND_DAYS = [0, 1, 2, 3, 7, 14, 21, 28, 30, 60, 90, 180, 365];
const ROUND_HOURS = [1, 2, 3, 4, 6, 8, 12];
const SPANS = [["d", DAY_SECONDS], ["h", 3600], ["m", 60]] as const;
const UNITS = [60, 3600, DAY_SECONDS, 7 * DAY_SECONDS];
/** The time between an agent's look at the clock and its call. */
const DELAY_SECONDS = 900;

type DateDetails = Pick<CompiledParameter, "type" | "advice" | "default">;

/** For each date in the text, its day alone and with its time. */
export function datesIn(hole: Hole, context: ExplainContext): ValueCandidate[] {
  const { observations } = hole;
  const { constants } = observations[0]!.scope.demo.recording.decisions;
  const all = observations.map(({ value }) => [...asText(value).match(DAY_AND_TIME) ?? []]);
  if (all.some(({ length }) => length !== all[0]!.length)) return [];
  return all[0]!.flatMap((first, at) => {
    const wholes = all.map((own) => own[at]!);
    const days = wholes.map((text) => text.slice(0, 10));
    if (
      constants.includes(first) || constants.includes(days[0]!) ||
      wholes.some((text) => timeOf(text) === undefined)
    ) return [];
    const ofDay = shiftsTo(days, hole, context);
    const ofWhole = first === days[0] ? [] : shiftsTo(wholes, hole, context);
    const isGiven = ofDay.some(({ cost }) => cost < COST.roundShift) ||
      context.inputs().some((input) =>
        mentions(first.replace("T", " "), valueOf(input, observations[0]!.scope) ?? null)
      );
    const isMoment = !isGiven && first !== days[0] && first.match(DATE)?.[0] === first;
    return isMoment ? [...ofWhole, ...inputFor(wholes, hole)] : [
      ...ofWhole.filter(({ cost }) => cost < COST.roundShift),
      ...ofDay,
      ...inputFor(days, hole),
    ];
  });
}

/** A time in seconds, or a text with a date in words, is an input as a whole. */
export function undatedInput(hole: Hole): Expr | undefined {
  const { slot, action, observations } = hole;
  const [name, text] = [slotName(slot, action), asText(observations[0]!.value)];
  const advice = SPELLED_DATE.test(text) && !hole.isPart
    ? 'its text holds a date; give it in each run, or write @jq{now | strftime("%d %b %Y")} in the step'
    : epochAdvice(text, name);
  const values = perDemonstration(observations.map(({ value }) => value), hole);
  return advice && values
    ? { kind: "input", wanted: name || "text", values, details: { advice } }
    : undefined;
}

/** What a parameter with this value needs, or nothing if it is no date. A round span from the clock is its default. */
export function dateDetails(value: Json, demo: Demonstration, name = ""): DateDetails | undefined {
  const text = asText(value);
  if (text.match(DATE)?.[0] !== text || timeOf(text) === undefined) {
    const advice = epochAdvice(text, name);
    return advice === undefined ? undefined : { advice };
  }
  const isDay = !text.includes("T");
  const isMidnight = !isDay && timeOf(text)! % DAY_SECONDS === 0 && demo.recording.utcOffset === 0;
  const span = timeOf(text)! - timeOf(isDay || isMidnight ? demo.today : demo.clock)!;
  const [unit, seconds] = isDay || isMidnight
    ? SPANS[0]!
    : SPANS.find(([, size]) =>
      Math.abs(span - Math.round(span / size) * size) < Math.min(DELAY_SECONDS, size / 8)
    ) ?? SPANS.at(-1)!;
  const count = Math.round(span / seconds);
  const days = unit === "d" ? count : NaN;
  const relative = `${isDay || isMidnight ? "today" : "now"}${
    count === 0 ? "" : `${count > 0 ? "+" : ""}${count}${unit}`
  }`;
  // In the evening it may be tomorrow in UTC, and nothing says which day the agent went by.
  const isSure = !isDay || demo.clock.startsWith(demo.today);
  const isRound = unit === "d"
    ? ROUND_DAYS.includes(Math.abs(days))
    : unit === "h" && ROUND_HOURS.includes(Math.abs(count));
  const isStartOfWeek = [2, 3].includes(Math.abs(days)) &&
    [1, 5].includes(new Date(text).getUTCDay());
  return {
    type: isDay ? "date" : "datetime",
    advice: `${relative} is what it was when it was recorded, and can be its value or its default`,
    default: isSure && isRound && !isStartOfWeek ? relative : undefined,
  };
}

function epochAdvice(text: string, name: string): string | undefined {
  if (!/^[12]\d{9}(\d{3})?$/.test(text) || !TIME_NAME.test(name)) return undefined;
  const unit = text.length > 10 ? "000" : "";
  const weekAgo = unit ? "(now - 7 * 86400) * 1000" : "now - 7 * 86400";
  return `give it as in $(date +%s${unit}), or write @jq{${weekAgo} | floor} in the step`;
}

/** A parameter, whose default follows the clock if every demonstration was as far from its own. */
function inputFor(texts: string[], hole: Hole): ValueCandidate[] {
  // Each turn of a loop may have looked at the clock anew.
  const spans = hole.observations.map(({ scope }, at) => dateDetails(texts[at]!, scope.demo)!);
  const isMoment = texts[0]!.includes("T") &&
    spans.every((one) =>
      String(one.default).startsWith("now") && one.default === spans[0]!.default
    );
  const firsts = new Map(
    hole.observations.map(({ scope }, at) => [scope.demo, texts[at]!] as const).reverse(),
  );
  const values = isMoment ? firsts : perDemonstration(texts, hole);
  if (!values) return [];
  const all = [...values].map(([demo, text]) => dateDetails(text, demo)!);
  const [{ type, advice, default: first }] = all as [DateDetails];
  const clocks = new Set([...values.keys()].map(({ today }) => today));
  const isSameSpan = all.every((one) => one.advice === advice);
  const relative = isSameSpan ? clocks.size > 1 ? advice!.split(" ")[0] : first : undefined;
  const isWhole = asText(hole.observations[0]!.value).startsWith(texts[0]!) ||
    hole.action.record.kind === "process";
  const wanted = isWhole && slotName(hole.slot, hole.action) || "date";
  const details = relative ? { type, default: relative } : { type, advice };
  return [{
    value: { kind: "input", wanted, values, details },
    cost: relative ? COST.roundShift : COST.dateInput,
    texts,
  }];
}

/** Nothing if the turns of one demonstration differ, since a parameter has one value in a run. */
export function perDemonstration(values: Json[], { observations }: Pick<Hole, "observations">) {
  const found = new Map(observations.map(({ scope }, at) => [scope.demo, values[at]!]));
  const isSteady = observations.every(({ scope }, at) =>
    asText(found.get(scope.demo)) === asText(values[at])
  );
  return isSteady ? found : undefined;
}

/** `$date` plus a week, the clock less `$days`, the start of a meeting plus `$minutes`, the first of this month. */
function shiftsTo(texts: string[], hole: Hole, context: ExplainContext): ValueCandidate[] {
  const { observations } = hole;
  const { scope } = observations[0]!;
  const format = formatOf(texts[0]!);
  if (!format) return [];
  const today: Expr = { kind: "clock", as: "day" };
  const answers = context.recent().filter(({ node }) => !node.loop || node.loop === hole.loop).map((
    { value },
  ) => value);
  const fields = [...context.itemsIn(hole.loop), ...answers].flatMap((item) =>
    fieldsOf([valueOf(item, scope) ?? null], 1).map((path) => pathOf(item, path))
  );
  const bases = [...context.inputs(), ...fields].filter((base) =>
    timeOf(valueOf(base, scope)) !== undefined
  );
  const counts = context.inputs().filter((input) => numberOf(valueOf(input, scope)));
  const shift = (of: Expr, count: Expr, seconds: number): Expr => ({
    kind: "shift",
    of,
    count,
    seconds,
    format,
  });
  const byInput = [...format === DAY_FORMAT ? [today] : [], ...bases].flatMap((base) =>
    counts.flatMap((count) =>
      UNITS.filter((unit) => format !== DAY_FORMAT || unit >= DAY_SECONDS).flatMap((
        unit,
      ) => [unit, -unit])
        .map((unit) => ({ value: shift(base, count, unit), cost: COST.shiftByInput }))
    )
  );
  const byConstant = bases.flatMap((base) => {
    const start = valueOf(base, scope) as string;
    const span = timeOf(texts[0])! - timeOf(format === DAY_FORMAT ? start.slice(0, 10) : start)!;
    const unit = [DAY_SECONDS, 3600, 60].find((one) => span % one === 0);
    const varies = new Set(observations.map((one) => valueOf(base, one.scope))).size > 1;
    const isRound = unit === DAY_SECONDS
      ? ROUND_DAYS.includes(Math.abs(span / unit))
      : [900, 1800, 3600, 7200].includes(Math.abs(span)) && base.kind !== "param";
    const isSame = start === texts[0] || (span === 0 && base.kind === "param");
    if (!unit || isSame || !(isRound || varies)) return [];
    return {
      value: shift(base, literal(span / unit), unit),
      cost: varies ? COST.shiftByInput : COST.roundShift,
    };
  });
  const monthStart: Expr = {
    kind: "shift",
    of: today,
    count: literal(0),
    seconds: 0,
    format: "%Y-%m-01",
  };
  return [...byInput, ...byConstant, { value: monthStart, cost: COST.roundShift }]
    .filter(({ value }) =>
      observations.every(({ scope }, at) => valueOf(value, scope) === texts[at])
    );
}
