/** The frame of a page, and the parts that pages share. `html` escapes all that is put into it. */
import { html, raw } from "hono/html";
import { createHash } from "node:crypto";
import { clip } from "../base/text.ts";
import { STYLES } from "./styles.ts";

const MAX_ROWS = 200;
/** Control codes, and the marks that make text read in another order than it runs. */
const HIDDEN = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

export type Markup = ReturnType<typeof html>;

export type Tone = "plain" | "accent" | "notable" | "good" | "bad" | "running" | "faded";

/** All that a page has besides its markup. */
export interface Assets {
  styles: string;
  script?: string;
}

const PLAIN: Assets = { styles: STYLES };

export const CONTENT_POLICY = policyFor(PLAIN);

/** Nothing loads and nothing runs but these, and a script may ask only its own server. */
export function policyFor({ styles, script }: Assets): string {
  const hashOf = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  return [
    "default-src 'none'",
    `style-src ${hashOf(styles)}`,
    ...script ? [`script-src ${hashOf(script)}`, "connect-src 'self'"] : [],
    "form-action 'self'",
    "base-uri 'none'",
  ].join("; ");
}

/** The policy is in the page too, for a server that sends no headers of ours. */
export function page(
  { title, header, body }: { title: string; header: Markup; body: Markup },
  assets = PLAIN,
): string {
  return String(html`
    <!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policyFor(assets)}">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title}</title>
        ${raw(`<style>${assets.styles}</style>`)}
        ${assets.script && raw(`<script type="module">${assets.script}</script>`)}
      </head>
      <body>
        <a class="skip" href="#main">Skip to the content</a>
        <header>${header}</header>
        <main id="main">${body}</main>
      </body>
    </html>
  `).trimStart();
}

/** Someone's text, cut to a length, with what would be invisible in it spelled out. */
export function shown(text: string, length = 500): string {
  return clip(text, length).replace(/\r\n?/g, "\n")
    .replace(HIDDEN, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function section(title: string, body: Markup): Markup {
  return html`<section><h2>${title}</h2>${body}</section>`;
}

export function badge(text: string, tone: Tone = "plain"): Markup {
  return html`<span class="badge ${tone}">${shown(text, 40)}</span>`;
}

export function quiet(content: Markup | string): Markup {
  return html`<span class="quiet">${content}</span>`;
}

export function terms(rows: Record<string, Markup>): Markup {
  const pairs = Object.entries(rows).map(([term, body]) =>
    html`
      <dt>${term}</dt>
      <dd>${body}</dd>
    `
  );
  return html`<dl>${pairs}</dl>`;
}

export function bullets<T>(items: T[], view: (item: T) => Markup): Markup {
  if (items.length === 0) return quiet("none");
  const rows = items.slice(0, MAX_ROWS).map((item) => html`<li>${view(item)}</li>`);
  return html`<ul>${rows}</ul>${restOf(items)}`;
}

export function code(text: string, length?: number): Markup {
  return html`<code>${shown(text, length)}</code>`;
}

export function codes(items: string[]): Markup {
  return bullets(items, (item) => code(item));
}

export function htmlTable<T>(
  heads: string[],
  items: T[],
  view: (item: T) => (Markup | string)[],
  most = MAX_ROWS,
) {
  const rowOf = (item: T) => html`<tr>${view(item).map((cell) => html`<td>${cell}</td>`)}</tr>`;
  return html`
    <table>
      <thead>
        <tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr>
      </thead>
      <tbody>${items.slice(0, most).map(rowOf)}</tbody>
    </table>
    ${restOf(items, most)}
  `;
}

function restOf({ length }: unknown[], most = MAX_ROWS): Markup | false {
  return length > most && html`<p class="quiet">and ${length - most} more</p>`;
}
