/** The pieces that several pages are made of. */
import { html } from "hono/html";
import { RoteError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { graphView } from "../../views/graph.ts";
import type { GraphStep } from "../../views/graph_step.ts";
import { badge, type Markup, shown, type Tone } from "../../views/layout.ts";
import type { PageContent } from "./page.ts";

const TONES: [Tone, string[]][] = [
  ["good", ["succeeded", "completed", "restored", "accepted", "ok"]],
  ["bad", ["failed", "rejected", "drifted", "broken", "breaking"]],
  ["running", ["running", "verifying"]],
  ["notable", [
    "partial",
    "stopped",
    "paused",
    "interrupted",
    "blocked",
    "degraded",
    "unverified",
    "warning",
  ]],
  ["accent", ["released", "compatible"]],
];

const UNITS = [["day", 86_400_000], ["hour", 3_600_000], ["minute", 60_000]] as const;

export function toneOf(status: string): Tone {
  return TONES.find(([, statuses]) => statuses.includes(status))?.[0] ?? "plain";
}

export function statusBadge(status: string): Markup {
  return badge(status, toneOf(status));
}

export function heading(title: string, ...beside: (Markup | false | undefined)[]): Markup {
  return html`<div class="heading"><h1>${shown(title, 200)}</h1>${beside}</div>`;
}

export function anchor(address: string, text: string): Markup {
  return html`<a href="${address}">${shown(text, 200)}</a>`;
}

/** A link whose page opens in the panel, where there is one. */
export function detailAnchor(address: string, text: string): Markup {
  return html`<a href="${address}" data-detail>${shown(text, 200)}</a>`;
}

/** A page that can also be shown in the panel of another. */
export function detailContent(title: string, body: Markup): PageContent {
  const article = html`<article class="detail"><h2>${shown(title, 200)}</h2>${body}</article>`;
  return { title, body: article };
}

export function withPanel(main: Markup, panel: Markup): Markup {
  return html`
    <div class="split">
      <div>${main}</div>
      <aside id="panel" tabindex="-1" aria-label="Details">${panel}</aside>
    </div>
  `;
}

/** client.js polls the page at `source`, if there is one, and replaces this part with the new one. */
export function livePart(name: string, body: Markup, source: string | false): Markup {
  return html`<div data-part="${name}" data-source="${source || ""}">${body}</div>`;
}

export function graphFigure(steps: GraphStep[], legend: [Tone, string][] = []): Markup {
  const keys = legend.map(([tone, meaning]) => html`<span class="key ${tone}">${meaning}</span>`);
  return html`
    <figure class="canvas" data-arrows>${graphView(steps)}</figure>
    <p class="legend">${keys}<span>Arrow keys move, Enter opens, Esc comes back</span></p>
  `;
}

export function emptyState(sentence: string, command?: string): Markup {
  return html`<div class="empty"><p>${sentence}</p>${command && commandView(command)}</div>`;
}

export function commandView(command: string): Markup {
  return html`<pre class="command">${shown(command, 2000)}</pre>`;
}

export function prose(text: string, length = 5000): Markup {
  return html`<div class="prose">${shown(text.trim(), length)}</div>`;
}

export function problemView({ message, hint }: { message: string; hint?: string | null }): Markup {
  return html`<div class="notice bad">${prose(message)}${hint && prose(`hint: ${hint}`)}</div>`;
}

/** Shows an error in place of one part of a page, so that the other parts are still shown. */
export async function orProblem(view: () => Markup | Promise<Markup>): Promise<Markup> {
  try {
    return await view();
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    return problemView(error);
  }
}

export function ago(moment: string | number): Markup {
  const date = new Date(moment);
  const age = Date.now() - date.getTime();
  const [unit, length] = UNITS.find(([, length]) => age >= length) ?? [];
  const words = unit ? `${plural(Math.floor(age / length!), unit)} ago` : "just now";
  return html`<time datetime="${date.toISOString()}" title="${date.toISOString()}">${words}</time>`;
}

export function amount(count: number): string {
  return count.toLocaleString("en");
}
