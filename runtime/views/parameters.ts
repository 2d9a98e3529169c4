/** A Play's parameters as a table. */
import { html } from "hono/html";
import { type Json, stringifyJson } from "../base/json.ts";
import type { PlayParameter } from "../plays/format/play.ts";
import { badge, code, htmlTable, type Markup, shown } from "./layout.ts";

export function parametersView(parameters: PlayParameter[]): Markup {
  const json = (value: Json) => code(stringifyJson(value));
  return htmlTable(["Name", "Type", "Default", "Description"], parameters, (one) => [
    code(one.name),
    one.items ? `list of ${one.items}` : one.type,
    one.default !== undefined ? json(one.default) : one.required ? badge("required", "accent") : "",
    html`${shown(one.description)} ${one.choices && html`<div>One of ${json(one.choices)}</div>`}`,
  ]);
}
