/** Steps as a graph in inline SVG, and as a table for those who cannot use a picture. */
import { Graph, layout, type Point } from "@dagrejs/dagre";
import { html } from "hono/html";
import { clip, plural } from "../base/text.ts";
import { layersOf } from "../engine/layers.ts";
import { graphRows } from "./graph_rows.ts";
import {
  arrow,
  type GraphStep,
  labelLines,
  picture,
  type Rectangle,
  stepGroup,
} from "./graph_step.ts";
import { code, htmlTable, type Markup, shown } from "./layout.ts";

/** The time of a layout grows fast with the nodes, and with the layers that its edges cross. */
const MAX_STEPS = 60;
const MAX_CROSSED = 200;
const WIDEST = 1000;
const MARGIN = 8;
const SPACING = { nodesep: 24, ranksep: 40, marginx: MARGIN, marginy: MARGIN };
const BOX = { padding: 12, character: 7.5, line: 18, longest: 30 };

type Size = Pick<Rectangle, "width" | "height">;

interface Edge {
  points: Point[];
  isInferred?: boolean;
}

/** A Play's steps as a graph and a table, of bounded size whatever the Play holds. */
export function stepsView(steps: GraphStep[]): Markup {
  const rows = htmlTable(["Step", "Does", "After", "Notes"], steps, (step) => [
    code(step.name),
    code(step.action),
    shown(step.needs.join(", ")),
    step.marks.join(", "),
  ]);
  const count = plural(steps.length, "step");
  if (!isDrawable(steps)) {
    return html`<p class="quiet">The graph of its ${count} is too large to draw.</p>${rows}`;
  }
  return html`
    <figure tabindex="0">${boxesOf(steps, "TB").markup}</figure>
    <details><summary>${count} as a table</summary>${rows}</details>
  `;
}

/** Any number of steps: as boxes if they fit a column, down or across, and else a row for each. */
export function graphView(steps: GraphStep[]): Markup {
  for (const direction of isDrawable(steps) ? ["TB", "LR"] as const : []) {
    const { markup, width } = boxesOf(steps, direction);
    if (width <= WIDEST) return markup;
  }
  return graphRows(steps);
}

function isDrawable(steps: GraphStep[]): boolean {
  if (steps.length > MAX_STEPS) return false;
  const layers = layersOf(new Map(steps.map(({ name, needs }) => [name, needs])));
  const spans = steps.flatMap(({ name, needs }) =>
    needs.map((need) => layers.get(name)! - layers.get(need)!)
  );
  return spans.reduce((sum, span) => sum + span, 0) <= MAX_CROSSED;
}

function boxesOf(steps: GraphStep[], rankdir: "TB" | "LR"): { markup: Markup; width: number } {
  // The layout keeps nodes in plain objects, and a step may be called "constructor".
  const ids = new Map(steps.map(({ name }, at) => [name, `step${at}`]));
  const graph = new Graph().setGraph({ rankdir, ...SPACING });
  for (const step of steps) {
    const lines = linesOf(step);
    const width = Math.max(...lines.map(({ length }) => length), 10) * BOX.character;
    const size = { width: width + 2 * BOX.padding, height: lines.length * BOX.line + 16 };
    graph.setNode(ids.get(step.name)!, size);
    for (const need of step.needs) {
      const isInferred = step.inferred?.includes(need);
      graph.setEdge(ids.get(need)!, ids.get(step.name)!, { isInferred });
    }
  }
  layout(graph);
  const edges: Edge[] = graph.edges().map((edge) => graph.edge(edge));
  const frame = frameOf(graph.graph(), edges.flatMap(({ points }) => points));
  const boxes = steps.map((step) => boxOf(step, graph.node(ids.get(step.name)!)));
  const markup = picture(steps, frame, html`${edges.map(edgeOf)}${boxes}`);
  return { markup, width: frame.width };
}

/** The layout measures only the boxes, and an edge can pass outside them. */
function frameOf({ width, height }: Size, points: Point[]): Rectangle {
  const left = Math.min(0, ...points.map(({ x }) => x - MARGIN));
  const top = Math.min(0, ...points.map(({ y }) => y - MARGIN));
  return {
    left,
    top,
    width: Math.max(width, ...points.map(({ x }) => x + MARGIN)) - left,
    height: Math.max(height, ...points.map(({ y }) => y + MARGIN)) - top,
  };
}

function linesOf(step: GraphStep): string[] {
  return labelLines(step).map((line) => clip(shown(line), BOX.longest));
}

function boxOf(step: GraphStep, { x, y, width, height }: Point & Size): Markup {
  const texts = linesOf(step).map((line, at) =>
    html`<text x="${BOX.padding}" y="${21 + at * BOX.line}">${line}</text>`
  );
  const corner = `${x - width / 2} ${y - height / 2}`;
  const shapes = html`<rect width="${width}" height="${height}" rx="8" />${texts}`;
  return stepGroup(step, corner, `${step.name}: ${step.action}`, shapes);
}

/** Each bend is rounded, from the middle of one stretch to the middle of the next. */
function edgeOf({ points, isInferred }: Edge): Markup {
  const at = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const bends = points.slice(1, -1).map((bend, index) => {
    const next = points[index + 2]!;
    return `Q${at(bend)} ${at({ x: (bend.x + next.x) / 2, y: (bend.y + next.y) / 2 })}`;
  });
  const path = `M${at(points[0]!)}${bends.join("")}L${at(points.at(-1)!)}`;
  return arrow(path, isInferred);
}
