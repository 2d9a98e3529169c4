/** A node of a graph, and what both ways to draw one have in common. */
import { html } from "hono/html";
import { oneLine } from "../base/text.ts";
import { type Markup, shown, type Tone } from "./layout.ts";

/** A registry stores these, so a new field has to be optional. */
export interface GraphStep {
  name: string;
  needs: string[];
  /** The needs that were inferred from a pasted value. They are drawn dashed. */
  inferred?: string[];
  action: string;
  /** Follows the action where there is room. */
  detail?: string;
  /** Short words, such as "for each". */
  marks: string[];
  notable: boolean;
  tone?: Tone;
  /** The page with its details. */
  link?: string;
}

export type Rectangle = Record<"left" | "top" | "width" | "height", number>;

/** The lines of a node's label, which each drawing cuts to its own length. */
export function labelLines({ name, action, marks }: GraphStep): string[] {
  return [name, action, marks.join(", ")].filter(Boolean).map(oneLine);
}

/** The shapes of one step in its colour, moved to `corner`, and linked to its details. */
export function stepGroup(step: GraphStep, corner: string, title: string, shapes: Markup): Markup {
  const { notable, tone = notable ? "notable" : "plain", link } = step;
  const group = html`
    <g class="${tone}" transform="translate(${corner})">
      <title>${shown(title)}</title>
      ${shapes}
    </g>
  `;
  return link ? html`<a href="${link}" data-detail>${group}</a>` : group;
}

export function arrow(path: string, isInferred = false): Markup {
  const kind = isInferred ? "edge inferred" : "edge";
  return html`<path class="${kind}" d="${path}" marker-end="url(#arrow)" />`;
}

export function picture(steps: GraphStep[], frame: Rectangle, shapes: Markup): Markup {
  const { left, top, width, height } = frame;
  // A screen reader does not look into an image, and so would not find the links.
  const role = steps.some(({ link }) => link) ? "group" : "img";
  const view = [left, top, width, height].join(" ");
  return html`
    <svg class="graph" viewBox="${view}" role="${role}" aria-label="The order of the steps"
      width="${width}" height="${height}">
      <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
        <path d="M0 0L8 4L0 8z" />
      </marker>
      ${shapes}
    </svg>
  `;
}
