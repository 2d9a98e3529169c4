/** Runs as a table. */
import { html } from "hono/html";
import { listRuns, type PastRun } from "../../engine/runs/history.ts";
import { endOf } from "../../engine/runs/times.ts";
import { badge, code, htmlTable, type Markup, quiet } from "../../views/layout.ts";
import { timeText } from "../../views/timeline.ts";
import { link, numberIn, type PageContent, type PageRequest } from "./page.ts";
import { ago, anchor, emptyState, heading, livePart, statusBadge } from "./parts.ts";

const RUNS_AT_ONCE = 50;

export function runsPage(request: PageRequest): PageContent {
  const { play } = request.query;
  const title = play === undefined ? "Runs" : `Runs of ${play}`;
  const choice = { play, before: numberIn(request, "before"), limit: numberIn(request, "limit") };
  return { title, body: html`${heading(title)}${liveRuns(request, choice)}` };
}

/** The newest first. New ones join them as they start. */
export function liveRuns(
  { home }: PageRequest,
  choice: { play?: string; before?: number; limit?: number },
): Markup {
  const limit = choice.limit || RUNS_AT_ONCE;
  const found = listRuns(home, { ...choice, limit: limit + 1 });
  const runs = found.slice(0, limit);
  const older = found.length > limit &&
    anchor(link("runs", { play: choice.play, before: runs.at(-1)!.row.key }), "Older runs");
  return livePart("runs", html`${runsView(runs)}<p>${older}</p>`, link("runs", choice));
}

export function runsView(runs: PastRun[]): Markup {
  if (runs.length === 0) {
    const sentence = "Runs of Plays, assemblies and plans show here as they happen. Try one:";
    return emptyState(sentence, "rote play run hello");
  }
  return htmlTable(["Name", "Status", "Kind", "Started", "Took", "Run"], runs, (run) => [
    anchor(link("run", { id: run.row.id }), run.row.play),
    html`${statusBadge(run.status)} ${run.row.rehearsal === 1 && badge("rehearsal")}`,
    run.row.kind,
    ago(run.row.started_at),
    timeTaken(run),
    quiet(code(run.row.id)),
  ], Infinity);
}

function timeTaken(run: PastRun): string {
  const end = endOf(run, Date.now());
  return end === undefined ? "" : timeText(end - Date.parse(run.row.started_at));
}
