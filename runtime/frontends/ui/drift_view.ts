/** How a Play's pins compare with the specs as they were last indexed. */
import { html } from "hono/html";
import { plural } from "../../base/text.ts";
import type { Diagnosis } from "../../lifecycle/drift/play_doctor.ts";
import { badge, code, htmlTable, type Markup, shown } from "../../views/layout.ts";
import { problemView, statusBadge, toneOf } from "./parts.ts";

const WORDS: Record<Diagnosis["status"], string> = {
  ok: "no drift",
  compatible: "compatible drift",
  drifted: "stopped by drift",
  broken: "cannot run",
  unverified: "not checked",
};

export function driftBadge({ status }: Diagnosis): Markup {
  return badge(WORDS[status], toneOf(status));
}

export function driftView({ status, changes, problems, hints, unpinned }: Diagnosis): Markup {
  const rows = htmlTable(["Operation", "Level", "Change"], changes, (change) => [
    code(`${change.adapter} ${change.operation}`),
    statusBadge(change.level),
    shown(change.message),
  ]);
  const doctor = code("rote play doctor");
  return html`
    ${status === "ok" && html`<p>No pinned operation has changed.</p>`}
    ${changes.length > 0 && rows}
    ${problems.map((message) => problemView({ message }))}
    ${hints.map((hint) => html`<p>${shown(`Way out: ${hint}`, 2000)}</p>`)}
    ${unpinned > 0 && html`<p>${plural(unpinned, "operation")} not pinned yet.</p>`}
    <p class="quiet">By the specs as last indexed. ${doctor} fetches them anew.</p>
  `;
}
