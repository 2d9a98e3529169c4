/** The parts of a run that open beside its timeline: a node with its responses, and an agent's session. */
import { html } from "hono/html";
import { detailOf, placeOf, type RecordedNote, speakerOf } from "../../agents/stage/note_text.ts";
import { RoteError } from "../../base/errors.ts";
import { own } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import type { NodeFailure } from "../../engine/play_scope.ts";
import { findRun, type PastRun } from "../../engine/runs/history.ts";
import { stepReport } from "../../engine/runs/step_reports.ts";
import { badge, code, type Markup, shown } from "../../views/layout.ts";
import { mayChange, nodeStatus } from "./node_rows.ts";
import { link, numberIn, type PageContent, type PageRequest, wordIn } from "./page.ts";
import { detailAnchor, detailContent, livePart, problemView, prose, statusBadge } from "./parts.ts";
import { payloadView } from "./payloads.ts";

const NOTES_AT_ONCE = 100;
const LONGEST_MESSAGE = 20_000;

type RunResponse = ReturnType<PastRun["responses"]>[number];

/** Shows a node of a run by its `path`, or one response by its `id`. */
export async function nodePage(request: PageRequest): Promise<PageContent> {
  const run = findRun(request.home, wordIn(request, "run"));
  const id = numberIn(request, "id");
  if (id !== undefined) {
    const answer = run.responses().find((one) => one.id === id);
    if (answer) return detailContent(`@${id}`, await responseView(request, run, answer));
    throw new RoteError("not_found", `${run.row.id} has no @${id}`);
  }
  const path = wordIn(request, "path");
  const answers = run.responses().filter(({ node }) => node === path);
  const earlier = answers.slice(0, -1)
    .map(({ id }) => detailAnchor(link("node", { run: run.row.id, id }), `@${id}`));
  const body = html`
    ${statusView(run, path)}
    ${earlier.length > 0 && html`<div class="inline">Earlier responses: ${earlier}</div>`}
    ${answers.length > 0 && await responseView(request, run, answers.at(-1)!)}
  `;
  return detailContent(path.slice(1), followingPart(request, run, "node", body));
}

/** A part of a page that is kept up to date for as long as the run goes on. */
export function followingPart({ query }: PageRequest, run: PastRun, page: string, body: Markup) {
  return livePart(page, body, mayChange(run) && link(page, query));
}

function statusView(run: PastRun, path: string): Markup {
  const state = run.state();
  const node = own(state.nodes, path);
  if (!node) throw new RoteError("not_found", `${run.row.id} has no step ${path.slice(1)}`);
  const { message, degraded } = stepReport(node, state);
  const remark = message ?? degraded;
  return html`
    <p class="badges">
      ${statusBadge(nodeStatus(node, state, run.status === "running"))}
      ${node.attempt > 1 && badge(plural(node.attempt, "attempt"))}
    </p>
    ${node.status === "failed" ? problemView(node.handle as NodeFailure) : remark && prose(remark)}
  `;
}

async function responseView(request: PageRequest, { row }: PastRun, answer: RunResponse) {
  const { id, adapter, operation, argv, write, outcomeUnknown } = answer;
  const address = { run: row.id, id };
  const sent = (argv ?? answer.arguments) &&
    await payloadView(request, { ...address, of: "request" });
  return html`
    <p class="badges">
      ${operation && code(`${adapter ?? answer.kind} ${operation}`)}
      ${write && badge(outcomeUnknown ? "write, outcome unknown" : "write", "notable")}
    </p>
    ${sent && html`<h3>Request</h3>${sent}`}
    <h3>Response</h3>
    ${await payloadView(request, address)}
  `;
}

export function sessionPage(request: PageRequest): PageContent {
  const run = findRun(request.home, wordIn(request, "run"));
  const place = wordIn(request, "place");
  const notes = run.notes().filter((note) => placeOf(note) === place && note.type !== "turn");
  if (notes.length === 0) {
    throw new RoteError("not_found", `${run.row.id} has no session of ${place}`);
  }
  const from = numberIn(request, "from") ?? 0;
  const next = from + NOTES_AT_ONCE;
  const rest = link("session", { run: run.row.id, place, from: next });
  const later = next < notes.length && detailAnchor(rest, `${notes.length - next} more`);
  const entries = notes.slice(from, next).map((note) => noteView(request, note));
  return detailContent(place, followingPart(request, run, "session", html`${entries}${later}`));
}

function noteView({ redact }: PageRequest, note: RecordedNote): Markup {
  if (note.type !== "message") {
    return html`<p class="quiet">${badge(note.type)} ${code(redact(detailOf(note)), 2000)}</p>`;
  }
  const text = redact(String(note.text));
  const isCut = text.length > LONGEST_MESSAGE;
  return html`
    <details class="message" ${note.role !== "system" && "open"}>
      <summary>${shown(speakerOf(note))}</summary>
      ${prose(text, LONGEST_MESSAGE)}
      ${isCut && html`<p class="quiet">${code("rote run session")} prints all of it.</p>`}
    </details>
  `;
}
