/** The first page: how much there is of everything, and what happened last. */
import { html } from "hono/html";
import { listAdapters } from "../../adapters/adapter.ts";
import { statsOf } from "../../lifecycle/stats.ts";
import { listPlays } from "../../plays/library/names.ts";
import { section } from "../../views/layout.ts";
import { workspaceNames } from "../../workspace/locate.ts";
import { amount, heading } from "./parts.ts";
import { liveRuns } from "./run_list.ts";
import { totalSaved } from "./savings_page.ts";
import type { PageContent, PageRequest } from "./page.ts";
import { workspacesView } from "./workspace_pages.ts";

const LATEST = 6;

export async function overviewPage(request: PageRequest): Promise<PageContent> {
  const { home } = request;
  const counts: [page: string, label: string, count: number][] = [
    ["workspaces", "Workspaces", workspaceNames(home).length],
    ["plays", "Plays", (await listPlays(home)).length],
    ["adapters", "Adapters", listAdapters(home).length],
    ["savings", "Tokens saved, by estimate", totalSaved(statsOf(home))],
  ];
  const tiles = counts.map(([page, label, count]) =>
    html`<a href="${page}"><strong>${amount(count)}</strong> ${label}</a>`
  );
  const body = html`
    ${heading("Overview")}
    <div class="counts">${tiles}</div>
    ${section("Latest runs", liveRuns(request, { limit: LATEST }))}
    ${section("Latest workspaces", workspacesView(request, LATEST))}
  `;
  return { title: "Overview", body };
}
