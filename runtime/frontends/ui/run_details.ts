/** The parts of a run that open beside its timeline: a node with its responses, and an agent's session. */
import { html } from "hono/html";
import { detailOf, placeOf, type RecordedNote, speakerOf } from "../../agents/stage/note_text.ts";
import { RoteError } from "../../base/errors.ts";
import { own } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import type { Failure } from "../../engine/play_scope.ts";
import { stepReport } from "../../engine/runs/step_reports.ts";
import { findRun, type PastRun } from "../../engine/runs/history.ts";
import { badge, code, type Markup, shown } from "../../views/layout.ts";
import { mayChange, nodeStatus } from "./node_rows.ts";
import { detailAnchor, detailContent, livePart, problemView, prose, statusBadge } from "./parts.ts";
import { payloadView } from "./payloads.ts";
import { link, numberIn, type PageContent, type PageRequest, wordIn } from "./page.ts";

const NOTES_AT_ONCE = 100;
const LONGEST_MESSAGE = 20_000;

type Answer = ReturnType<PastRun["responses"]>[number];

/** By its path, or one response by its number. */
export async function nodePage(pageRequest: PageRequest): Promise<PageContent> {
  const run = findRun(pageRequest.home, wordIn(pageRequest, "run"));
  const id = numberIn(pageRequest, "id");
  if (id !== undefined) {
    const answer = run.responses().find((one) => one.id === id);
    if (answer) return detailContent(`@${id}`, await answerView(pageRequest, run, answer));
    throw new RoteError("not_found", `${run.row.id} has no @${id}`);
  }
  const path = wordIn(pageRequest, "path");
  const answers = run.responses().filter(({ node }) => node === path);
  const earlier = answers.slice(0, -1)
    .map(({ id }) => detailAnchor(link("node", { run: run.row.id, id }), `@${id}`));
  const body = html`
    ${standingView(run, path)}
    ${earlier.length > 0 && html`<div class="inline">Earlier responses: ${earlier}</div>`}
    ${answers.length > 0 && await answerView(pageRequest, run, answers.at(-1)!)}
  `;
  return detailContent(path.slice(1), followingPart(pageRequest, run, { page: "node", body }));
}

/** Is kept up to date for as long as the run goes on. */
export function followingPart(
  { query }: PageRequest,
  run: PastRun,
  { page, body }: { page: string; body: Markup },
): Markup {
  return livePart(page, body, mayChange(run) && link(page, query));
}

function standingView(run: PastRun, path: string): Markup {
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
    ${node.status === "failed" ? problemView(node.handle as Failure) : remark && prose(remark)}
  `;
}

async function answerView(
  pageRequest: PageRequest,
  { row }: PastRun,
  answer: Answer,
): Promise<Markup> {
  const { id, adapter, operation, argv, write, outcomeUnknown } = answer;
  const address = { run: row.id, id };
  const request = (argv ?? answer.arguments) &&
    await payloadView(pageRequest, { ...address, of: "request" });
  return html`
    <p class="badges">
      ${operation && code(`${adapter ?? answer.kind} ${operation}`)}
      ${write && badge(outcomeUnknown ? "write, outcome unknown" : "write", "notable")}
    </p>
    ${request && html`<h3>Request</h3>${request}`}
    <h3>Response</h3>
    ${await payloadView(pageRequest, address)}
  `;
}

export function sessionPage(pageRequest: PageRequest): PageContent {
  const run = findRun(pageRequest.home, wordIn(pageRequest, "run"));
  const place = wordIn(pageRequest, "place");
  const notes = run.notes().filter((note) => placeOf(note) === place && note.type !== "turn");
  if (notes.length === 0) {
    throw new RoteError("not_found", `${run.row.id} has no session of ${place}`);
  }
  const from = numberIn(pageRequest, "from") ?? 0;
  const next = from + NOTES_AT_ONCE;
  const later = next < notes.length &&
    detailAnchor(
      link("session", { run: run.row.id, place, from: next }),
      `${notes.length - next} more`,
    );
  const entries = notes.slice(from, next).map((note) => noteView(pageRequest, note));
  return detailContent(
    place,
    followingPart(pageRequest, run, { page: "session", body: html`${entries}${later}` }),
  );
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
