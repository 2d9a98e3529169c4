/** One run as a timeline, which follows it for as long as it goes on. */
import { html } from "hono/html";
import { placeOf, type RecordedNote } from "../../agents/stage/note_text.ts";
import { plural } from "../../base/text.ts";
import { findRun, type PastRun, requestIn, runsStartedBy } from "../../engine/runs/history.ts";
import { listPlays } from "../../plays/library/names.ts";
import {
  badge,
  code,
  codes,
  htmlTable,
  type Markup,
  quiet,
  section,
  shown,
  terms,
} from "../../views/layout.ts";
import { timelineView, timeText } from "../../views/timeline.ts";
import { mayChange, nodeTimeline, type Timeline } from "./node_rows.ts";
import { link, numberIn, type PageContent, type PageRequest, wordIn } from "./page.ts";
import {
  ago,
  amount,
  anchor,
  detailAnchor,
  detailContent,
  emptyState,
  graphFigure,
  heading,
  livePart,
  problemView,
  prose,
  statusBadge,
  toneOf,
  withPanel,
} from "./parts.ts";
import { payloadView } from "./payloads.ts";
import { PlanRecord } from "./plan_rows.ts";
import { runsView } from "./run_list.ts";

const ROWS_AT_ONCE = 2000;

export async function runPage(request: PageRequest): Promise<PageContent> {
  const run = findRun(request.home, wordIn(request, "id"));
  const { status, row } = run;
  const plan = row.kind === "plan" ? new PlanRecord(request.home, run) : undefined;
  const timeline = plan?.timeline() ?? nodeTimeline(run);
  const children = runsStartedBy(request.home, run);
  const facts = quiet(html`${ago(row.started_at)} · ${timeText(timeline.length)}`);
  const badges = [statusBadge(status), badge(row.kind), row.rehearsal === 1 && badge("rehearsal")];
  const main = html`
    ${timelineFigure(request, run, timeline)}
    ${plan && plan.tasks.size > 0 && section("Tasks", graphFigure(plan.steps()))}
    ${!plan && agentsView(run)} ${timeline.rows.length === 0 && callsView(run)}
    ${!plan && children.length > 0 && section("Runs that it started", runsView(children))}
  `;
  // The address may have said "latest", which will come to mean another run.
  const source = mayChange(run) && link("run", { ...request.query, id: row.id });
  const part = (name: string, body: Markup) => livePart(name, body, source);
  const body = html`
    ${part("heading", heading(row.play, ...badges, facts))}
    ${withPanel(part("progress", main), part("outcome", await outcomeView(request, run)))}
  `;
  return { title: row.play, body };
}

function timelineFigure(request: PageRequest, { row }: PastRun, { rows, length }: Timeline) {
  if (rows.length === 0) return emptyState("No step of it is on record.");
  const { status } = request.query;
  const from = numberIn(request, "from") ?? 0;
  const steps = rows.filter(({ isDetail }) => isDetail);
  const chosen = status === undefined ? rows : steps.filter((one) => one.status === status);
  const next = from + ROWS_AT_ONCE;
  const rest = link("run", { id: row.id, status, from: next });
  const later = next < chosen.length && anchor(rest, plural(chosen.length - next, "more row"));
  const filter = (text: string, wanted: string) =>
    html`
      <a class="key ${toneOf(wanted)}" href="${link("run", { id: row.id, status: wanted })}"
        aria-current="${wanted === status}">${text}</a>
    `;
  const filters = [...Map.groupBy(steps, (one) => one.status)]
    .map(([name, some]) => filter(`${some.length} ${name}`, name));
  return html`
    <figure class="canvas">${timelineView(chosen.slice(from, next), length)}</figure>
    <p class="legend">${filters}${later}${anchor(link("run", { id: row.id }), "The whole run")}</p>
  `;
}

async function outcomeView(request: PageRequest, run: PastRun): Promise<Markup> {
  const { id, parameters } = run.row;
  const { output, error, withheld = [] } = run.ending();
  const body = html`
    ${error && problemView(error)} ${await factsView(request, run)}
    ${parameters !== "{}" &&
      html`<h3>Parameters</h3>${await payloadView(request, { run: id, of: "parameters" })}`}
    ${withheld.length > 0 &&
      html`<h3>Withheld writes</h3>${codes(withheld.map(({ request }) => request))}`}
    ${output && html`<h3>Result</h3>${await payloadView(request, { run: id, of: "result" })}`}
  `;
  return detailContent("This run", body).body;
}

async function factsView({ home }: PageRequest, { row, given }: PastRun): Promise<Markup> {
  const { parent, ...labels } = given.labels ?? {};
  const isInstalled = row.kind === "play" &&
    (await listPlays(home)).some(({ name }) => name === row.play);
  const notice = html`This is a copy, which ${code(`rote run show ${row.id}`)} brings up to date.`;
  return terms({
    Id: code(row.id),
    ...isInstalled && { Play: anchor(link("play", { name: row.play }), row.play) },
    ...parent && { "Started by": anchor(link("run", { id: parent }), parent) },
    ...given.temporal && row.status === null && { Temporal: notice },
    ...row.tokens > 0 && { Tokens: html`${amount(row.tokens)}` },
    ...Object.keys(labels).length > 0 &&
      { Labels: codes(Object.entries(labels).map((pair) => pair.join(" = "))) },
  });
}

function agentsView(run: PastRun): Markup | false {
  const sessions = [...Map.groupBy(run.notes().filter(({ stage }) => stage), placeOf)];
  const heads = ["Session", "Ended", "Tokens", "Workspace"];
  const rows = htmlTable(heads, sessions, ([place, notes]) => [
    detailAnchor(link("session", { run: run.row.id, place }), place),
    ...endCells(notes.findLast(({ type }) => type === "stage_end")),
  ], Infinity);
  return sessions.length > 0 && section("Agents", rows);
}

function endCells(end: RecordedNote | undefined): (Markup | string)[] {
  if (!end) return ["", "", ""];
  const { cause, play, tokens, workspace } = end;
  const name = String(workspace);
  const by = play ? shown(`by the Play ${play}`) : "";
  return [
    html`${badge(String(cause), cause === "success" ? "good" : "bad")} ${by}`,
    tokens ? amount(Number(tokens)) : "",
    workspace ? anchor(link("workspace", { name }), name) : "",
  ];
}

/** A script Play has no steps, and its calls are all that there is to show. */
function callsView(run: PastRun): Markup | false {
  const calls = run.responses().filter(({ argv, operation }) => argv ?? operation);
  const rows = htmlTable(["Response", "Request", "Outcome"], calls, (note) => [
    detailAnchor(link("node", { run: run.row.id, id: note.id }), `@${note.id}`),
    code(requestIn(note), 200),
    note.problem ? prose(note.problem, 200) : statusBadge("completed"),
  ], ROWS_AT_ONCE);
  return calls.length > 0 && section("Calls", rows);
}
