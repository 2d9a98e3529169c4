/** The list of workspaces, and one of them as a graph. */
import { html } from "hono/html";
import { byteSize } from "../../base/format.ts";
import { compareText } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { type Health, healthError, type HealthFinding, healthOf } from "../../compiler/health.ts";
import { playsMadeFrom } from "../../lifecycle/compile/discovery_cost.ts";
import { readRecording } from "../../lifecycle/compile/recording.ts";
import {
  badge,
  bullets,
  code,
  htmlTable,
  type Markup,
  quiet,
  section,
  shown,
} from "../../views/layout.ts";
import { openWorkspace, summarizeWorkspaces } from "../../workspace/locate.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { link, type PageContent, type PageRequest, wordIn } from "./page.ts";
import {
  ago,
  anchor,
  detailAnchor,
  emptyState,
  graphFigure,
  heading,
  orProblem,
  withPanel,
} from "./parts.ts";
import { responseContent } from "./response_page.ts";
import { isDeadEnd, responseLink, TRACE_LEGEND, traceSteps } from "./trace_graph.ts";

/** The check reads every value of every response, which takes about a second for this many. */
const CHECKED_BYTES = 5e6;

export function workspacesPage(request: PageRequest): PageContent {
  return { title: "Workspaces", body: html`${heading("Workspaces")}${workspacesView(request)}` };
}

/** Those that were used last come first. */
export function workspacesView({ home }: PageRequest, most = Infinity): Markup {
  const all = summarizeWorkspaces(home)
    .sort((a, b) => compareText(b.last_used ?? "", a.last_used ?? ""));
  if (all.length === 0) {
    const sentence = "A workspace keeps each response of one task. To start one:";
    return emptyState(sentence, "rote init NAME");
  }
  const playAnchor = (name: string) => anchor(link("play", { name }), name);
  return htmlTable(["Workspace", "Responses", "Size", "Compiled into", "Last used"], all, (one) => [
    anchor(link("workspace", { name: one.name }), one.name),
    String(one.responses),
    byteSize(one.bytes),
    html`<div class="inline">${playsMadeFrom({ home, name: one.name }).map(playAnchor)}</div>`,
    one.last_used ? ago(one.last_used) : "",
  ], most);
}

export async function workspacePage(request: PageRequest): Promise<PageContent> {
  const workspace = await openWorkspace(request.home, wordIn(request, "name"));
  const { name } = workspace;
  const trace = workspace.trace();
  const last = trace.responses.findLast((one) => !isDeadEnd(one)) ?? trace.responses.at(-1);
  if (!last) {
    const sentence = "Nothing is recorded yet. To find a call to make:";
    const empty = emptyState(sentence, 'rote explore "WORDS"');
    const body = html`${heading(name)}${empty}${variablesView(request, workspace)}`;
    return { title: name, body };
  }
  const { responses, bytes } = workspace.summary();
  let health: Health | undefined;
  const healthSection = await orProblem(() => {
    if (bytes > CHECKED_BYTES && !request.query.health) return uncheckedView(name, bytes);
    health = healthOf(readRecording(workspace));
    return healthView(name, health);
  });
  const deadEnds = trace.responses.filter(isDeadEnd).length;
  const facts = [plural(responses, "response"), plural(deadEnds, "dead end"), byteSize(bytes)];
  const main = html`
    ${graphFigure(traceSteps(request, trace, health?.findings ?? []), TRACE_LEGEND)}
    ${section("Health", healthSection)} ${variablesView(request, workspace)}
  `;
  const body = html`
    ${heading(name, health && healthBadge(health), quiet(facts.join(" · ")))}
    ${withPanel(main, (await responseContent(request, trace, last)).body)}
  `;
  return { title: name, body };
}

function healthBadge({ findings }: Health): Markup {
  const isDirty = findings.some(({ blocks }) => blocks);
  return badge(healthError(findings), isDirty ? "bad" : findings.length > 0 ? "notable" : "good");
}

function uncheckedView(name: string, bytes: number): Markup {
  const check = anchor(link("workspace", { name, health: 1 }), "Check it now");
  return html`<p>Not checked, since ${byteSize(bytes)} of responses take a while. ${check}</p>`;
}

function healthView(workspace: string, { score, findings }: Health): Markup {
  const worstFirst = findings.toSorted((a, b) => Number(b.blocks) - Number(a.blocks));
  const list = bullets(worstFirst, (one) => findingView(workspace, one));
  return html`
    <p class="quiet">${score} of 100, where 0 is best: ${healthError(findings)}.</p>
    ${findings.length > 0 && html`<div class="findings">${list}</div>`}
  `;
}

function findingView(workspace: string, { kind, ids, message, way_out, blocks }: HealthFinding) {
  const words = shown(message).split(/(@\d+)/).map((word) =>
    ids.some((id) => word === `@${id}`) ? detailAnchor(responseLink(workspace, word), word) : word
  );
  return html`
    ${badge(kind, blocks ? "bad" : "notable")}
    <div>${words}<div class="quiet">Way out: ${shown(way_out)}</div></div>
  `;
}

function variablesView({ redact }: PageRequest, workspace: Workspace): Markup | false {
  const bindings = workspace.bindings();
  const rows = htmlTable(["Name", "Value", "Set"], bindings, ({ name, value, query }) => [
    code(`$${name}`),
    code(redact(value), 200),
    query === null ? "by hand" : "by a query",
  ]);
  return bindings.length > 0 && section("Variables", rows);
}
