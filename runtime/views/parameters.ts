/** A Play's parameters as a table. */
import { html } from "hono/html";
import { type Json, stringifyJson } from "../base/json.ts";
import type { PlayParameter } from "../plays/format/play.ts";
import { badge, htmlTable, type Markup, shown } from "./layout.ts";

export function parametersView(parameters: PlayParameter[]): Markup {
  const code = (value: Json) => html`<code>${shown(stringifyJson(value))}</code>`;
  return htmlTable(["Name", "Type", "Default", "Description"], parameters, (one) => [
    html`<code>${shown(one.name)}</code>`,
    one.items ? `list of ${one.items}` : one.type,
    one.default !== undefined ? code(one.default) : one.required ? badge("required", "accent") : "",
    html`${shown(one.description)} ${one.choices && html`<div>One of ${code(one.choices)}</div>`}`,
  ]);
}
