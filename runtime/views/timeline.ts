/** Work against time: a row for each piece of it, with a bar for each stretch. */
import { html } from "hono/html";
import { duration } from "../base/format.ts";
import { type Markup, shown, type Tone } from "./layout.ts";

const MAX_TICKS = 5;
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DEEPEST = 6;
/** The least width of a bar that can be seen, in percent. */
const THINNEST = 0.5;

/** In milliseconds from the start. */
export interface Bar {
  from: number;
  to: number;
  tone: Tone;
}

export interface TimelineRow {
  name: string;
  depth: number;
  status: string;
  tone: Tone;
  bars: Bar[];
  link: string;
  /** Whether the link leads to details, and not to another run. */
  isDetail: boolean;
}

export function timelineView(rows: TimelineRow[], length: number): Markup {
  const share = (time: number) => 100 * time / Math.max(length, 1);
  const ticks = ticksOf(length).filter((time) => share(time) < 92).map((time) =>
    html`<text x="${share(time).toFixed(2)}%" y="12">${time === 0 ? "0" : timeText(time)}</text>`
  );
  return html`
    <div class="timeline" data-arrows>
      <div class="axis" aria-hidden="true"><span></span><span></span><svg>${ticks}</svg></div>
      ${rows.map((row) => rowOf(row, share))}
    </div>
  `;
}

function rowOf(row: TimelineRow, share: (time: number) => number): Markup {
  const { name, depth, status, tone, bars, link, isDetail } = row;
  const shapes = bars.map(({ from, to, tone }) => {
    const left = Math.min(share(from), 100 - THINNEST).toFixed(2);
    const width = Math.max(share(to - from), THINNEST).toFixed(2);
    return html`<rect class="${tone}" x="${left}%" width="${width}%" height="100%" rx="3" />`;
  });
  const time = bars.reduce((sum, { from, to }) => sum + to - from, 0);
  return html`
    <a href="${link}" ${isDetail && "data-detail"}>
      <code class="depth-${Math.min(depth, DEEPEST)}">${shown(name, 200)}</code>
      <span class="${tone}">${status}</span>
      <svg aria-hidden="true">${shapes}</svg>
      <span class="quiet">${bars.length > 0 && timeText(time)}</span>
    </a>
  `;
}

/** Round times: 1, 2 or 5 times a power of ten apart, in the largest unit that is short enough. */
function ticksOf(length: number): number[] {
  const least = Math.max(length / MAX_TICKS, 1);
  const unit = [HOUR, MINUTE].find((one) => least > one / 2) ?? 1;
  const power = unit * 10 ** Math.floor(Math.log10(least / unit));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= least)! * power;
  return Array.from({ length: Math.floor(length / step) + 1 }, (_, at) => at * step);
}

/** As `duration`, and in minutes or hours if it is that long. */
export function timeText(milliseconds: number): string {
  if (milliseconds < MINUTE) return duration(milliseconds).replace(".0 ", " ");
  const [unit, name] = milliseconds < 2 * HOUR ? [MINUTE, "min"] : [HOUR, "h"];
  return `${Number((milliseconds / unit).toFixed(1))} ${name}`;
}
