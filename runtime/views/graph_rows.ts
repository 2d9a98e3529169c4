/** A graph of any size, in linear time: a row for each step, and arcs beside them for the edges. */
import { html } from "hono/html";
import { clip, oneLine } from "../base/text.ts";
import { arrow, type GraphStep, picture, stepGroup } from "./graph_step.ts";
import { type Markup, shown } from "./layout.ts";

const ROW = { height: 30, box: 24, left: 110, width: 690, padding: 10, character: 7.5 };
const LONGEST = { name: 24, marks: 30, line: 86 };

export function graphRows(steps: GraphStep[]): Markup {
  const places = new Map(steps.map(({ name }, at) => [name, at]));
  const edges = steps.flatMap(({ needs, inferred = [] }, at) =>
    needs.map((need) => arcOf(places.get(need)!, at, inferred.includes(need)))
  );
  const longest = steps.reduce((most, { name }) => Math.max(most, name.length), 0);
  const rows = steps.map((step, at) => rowOf(step, at, Math.min(longest, LONGEST.name)));
  const size = { width: ROW.left + ROW.width + 4, height: steps.length * ROW.height };
  return picture(steps, { left: 0, top: 0, ...size }, html`${edges}${rows}`);
}

function rowOf(step: GraphStep, at: number, nameLength: number): Markup {
  const cut = (text: string, length: number) => clip(shown(oneLine(text)), length);
  const marks = cut(step.marks.join(", "), LONGEST.marks);
  const room = LONGEST.line - nameLength - marks.length;
  const action = cut(`${step.action} ${step.detail ?? ""}`, room);
  const corner = `${ROW.left} ${at * ROW.height + (ROW.height - ROW.box) / 2}`;
  const after = step.needs.length > 0 ? `, after ${step.needs.join(", ")}` : "";
  const shapes = html`
    <rect width="${ROW.width}" height="${ROW.box}" rx="6" />
    <text x="${ROW.padding}" y="16">${cut(step.name, nameLength)}</text>
    <text x="${2 * ROW.padding + nameLength * ROW.character}" y="16">${action}</text>
    <text x="${ROW.width - ROW.padding}" y="16" text-anchor="end">${marks}</text>
  `;
  return stepGroup(step, corner, `${step.name}: ${step.action}${after}`, shapes);
}

/** An edge as an arc left of the rows. A longer one runs farther out, so that arcs stay apart. */
function arcOf(from: number, to: number, isInferred: boolean): Markup {
  const start = (from + 0.65) * ROW.height;
  const end = (to + 0.4) * ROW.height;
  const reach = Math.min(ROW.left - 4, Math.round(18 + 11 * Math.log2(Math.abs(to - from))));
  const bend = Math.sign(end - start) * Math.min(reach, Math.abs(end - start) / 2);
  const lane = ROW.left - reach;
  const path = `M${ROW.left} ${start}Q${lane} ${start} ${lane} ${start + bend}` +
    `V${end - bend}Q${lane} ${end} ${ROW.left} ${end}`;
  return arrow(path, isInferred);
}
